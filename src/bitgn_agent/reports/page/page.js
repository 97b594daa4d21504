"use strict";
// A trial's text is hostile, so it reaches the page only as text nodes.
const grid = document.getElementById("grid");
const panel = document.getElementById("trial");
const rows = [...grid.tBodies[0].rows];
const heads = [...grid.tHead.rows[0].cells];
const packs = document.querySelectorAll('script[type="application/gzip"]');
const unpacked = new Map();
let chosen = null;

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

function trialsOf(column) {
  if (!unpacked.has(column)) {
    const bytes = Uint8Array.from(atob(packs[column - 1].textContent), (char) => char.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    unpacked.set(column, new Response(stream).json());
  }
  return unpacked.get(column);
}

function facts(trial) {
  const list = element("dl", "");
  for (const [label, text] of trial.rows) {
    const value = element("dd", "", text);
    value.dataset.label = label;
    list.append(element("dt", "", label), value);
  }
  return list;
}

function timeline({ spans, calls }) {
  if (!calls) return [];
  const total = Math.max(0.1, ...spans.map(([start, length]) => start + length));
  const lines = spans.map(([start, length, op, what, error]) => {
    const bar = element("div", "");
    bar.style.cssText = `margin-left: ${(99 * start) / total}%; width: ${(99 * length) / total}%`;
    const label = `${error ? `[${error}] ` : ""}${op} ${what}`;
    const kind = error ? "failed" : ["exec", "write", "delete"].includes(op) ? "change" : "";
    const time = element("div", "", `${length.toFixed(length < 10 ? 1 : 0)} ms`);
    const line = element("div", `span ${kind}`, element("div", "", label), element("div", "track", bar), time);
    return Object.assign(line, { title: `at ${start} ms: ${label}` });
  });
  const shown = spans.length < calls ? `the first ${spans.length} of ${calls}` : calls;
  return [element("h3", "", "Calls ", element("span", "quiet", `${shown} in ${total.toFixed(0)} ms`)), ...lines];
}

function show(task, trial) {
  panel.scrollTop = 0;
  panel.dataset.standing = trial?.standing ?? "";
  if (!trial) return panel.replaceChildren(element("p", "quiet", `This run had no task ${task}.`));
  panel.replaceChildren(
    element("h2", "", task, element("span", trial.standing.replace(" ", "-"), trial.verdict)),
    element("p", "quiet", trial.about),
    facts(trial),
    ...trial.commands.map((command) => element("code", "", command)),
    ...timeline(trial),
  );
}

async function choose(cell, byUser) {
  chosen?.removeAttribute("aria-selected");
  chosen?.removeAttribute("tabindex");
  chosen = cell;
  cell.setAttribute("aria-selected", "true");
  cell.tabIndex = 0;
  const task = cell.parentElement.dataset.task;
  if (byUser) {
    cell.focus({ preventScroll: true });
    cell.scrollIntoView({ block: "nearest", inline: "nearest" });
    history.replaceState(null, "", `#${new URLSearchParams({ run: heads[cell.cellIndex].dataset.run, task })}`);
  }
  const trials = await trialsOf(cell.cellIndex);
  if (cell === chosen) show(task, trials.findLast((trial) => trial.task === task));
}

function step(key) {
  const visible = rows.filter((row) => row.offsetParent);
  const [y, x] = [visible.indexOf(chosen.parentElement), chosen.cellIndex];
  const to = {
    ArrowUp: [y - 1, x], ArrowDown: [y + 1, x], ArrowLeft: [y, x - 1], ArrowRight: [y, x + 1],
    PageUp: [y - 10, x], PageDown: [y + 10, x], Home: [y, 1], End: [y, heads.length],
  }[key];
  const within = (value, low, high) => Math.max(low, Math.min(value, high));
  return to && visible[within(to[0], 0, visible.length - 1)].cells[within(to[1], 1, heads.length - 1)];
}

// The cell that the address names, else the latest run's first loss, a new one if there is any.
function firstCell() {
  const address = new URLSearchParams(location.hash.slice(1));
  const column = heads.findLastIndex((head) => head.dataset.run === address.get("run"));
  const named = rows.find((row) => row.dataset.task === address.get("task"))?.cells[column];
  const choices = [".won + .lost", ".lost", ".partial", "[class]"].map((kind) => grid.querySelector(`tbody ${kind}:last-child`));
  return [named, ...choices].find(Boolean);
}

grid.tBodies[0].addEventListener("click", ({ target }) => target.matches("td") && choose(target, true));
grid.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "Enter") return panel.focus();
  const next = step(event.key);
  if (!next) return;
  event.preventDefault();
  choose(next, true);
});
panel.addEventListener("keydown", ({ key }) => key === "Escape" && chosen?.focus());
document.getElementById("losses").addEventListener("change", () => {
  const loss = grid.querySelector("tbody :is(.lost, .partial)");
  if (loss && !chosen.offsetParent) choose(loss, false);
});
document.getElementById("theme").addEventListener("click", () => {
  const style = document.documentElement.style;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
});

const frame = grid.parentElement;
frame.style.cssText = `--head: ${heads[0].offsetHeight}px; --side: ${heads[0].offsetWidth}px`;
const first = firstCell();
if (first) {
  frame.scrollTo(first.offsetLeft - frame.clientWidth / 2, first.offsetTop - frame.clientHeight / 2);
  choose(first, false);
}
