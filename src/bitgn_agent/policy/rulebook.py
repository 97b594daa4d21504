"""One action's rules, read from its policy."""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import groupby

from bitgn_agent.core.decision import Exec, PolicyDoubt
from bitgn_agent.policy.bullets import read_bullet
from bitgn_agent.policy.conditions import Condition
from bitgn_agent.policy.documents import Document
from bitgn_agent.policy.figures import Figures, discount_caps, three_ds_statuses
from bitgn_agent.policy.lexicon import ACTIONS, cue, known, plainly, words
from bitgn_agent.policy.markdown import Passage
from bitgn_agent.policy.standing import live

_COMMAND = re.compile(r"/bin/[\w-]+(?: [\w=-]+){0,3}(?: <\w+>)+(?: --[\w=-]+)*")
_TABLES = {"discount": discount_caps, "recover_payment": three_ds_statuses}


@dataclass(frozen=True)
class Rulebook:
    """What the documents say of one job."""

    job: str
    path: str
    conditions: tuple[Condition, ...] = ()
    command: tuple[str, ...] = ()
    """The tool and its arguments, with placeholders such as `<basket_id>`."""
    caps: dict[int, int] = field(default_factory=dict)
    unread: tuple[PolicyDoubt, ...] = ()
    read: frozenset[str] = frozenset()
    """The sentences that the fields above account for."""
    evidence: tuple[str, ...] = ()
    """Other documents that gave a condition."""

    @property
    def figures(self) -> dict[str, str]:
        """The command and the caps, for people."""
        caps = {f"cap from {cents} cents": f"{cap}%" for cents, cap in sorted(self.caps.items())}
        return ({"command": " ".join(self.command)} if self.command else {}) | caps

    def cap(self, subtotal_cents: int) -> int:
        """The highest discount for a subtotal."""
        return self.caps[max(start for start in self.caps if start <= max(subtotal_cents, 0))]

    def effect(self, **values: object) -> Exec:
        """The command, with its placeholders filled."""
        path, *args = (str(values[word[1:-1]]) if word.startswith("<") else word for word in self.command)
        return Exec(path=path, args=tuple(args))

    def arguments(self, effect: Exec) -> dict[str, str] | None:
        """The placeholders' values, if an effect is a run of the command."""
        given = (effect.path, *effect.args)
        if len(given) != len(self.command) or effect.stdin:
            return None
        pairs = list(zip(self.command, given, strict=True))
        fits = all(word.startswith("<") or word == value for word, value in pairs)
        return {word[1:-1]: value for word, value in pairs if word.startswith("<")} if fits else None

    def for_any_employee(self) -> "Rulebook":
        """The same rules with the role waived, as under a delegation."""
        waived = {"fact": "actor.kind", "values": ("employee",)}
        kept = (c.model_copy(update=waived) if c.fact == "actor.roles" else c for c in self.conditions)
        return replace(self, conditions=tuple(kept))


@lru_cache(maxsize=1024)
def read_rulebook(job: str, document: Document) -> Rulebook:
    """An action's list of conditions, its command and its figures. Cached by content."""
    action, passages = ACTIONS[job], live(document)
    figures = _TABLES[job](passages) if job in _TABLES else Figures()
    conditions, unread, read = list[Condition](), list(figures.unread), set(figures.read)
    lists = _condition_lists(passages)
    siblings = [name for name, other in ACTIONS.items() if other["topic"] == action["topic"]]
    ours = [start for start, items in lists.items() if job in _owners(items[0], siblings)]
    for start, items in lists.items():
        lead = items[0].lead.split(". ")[-1]
        if not words(plainly(lead)) - known("common", "lead", action["topic"]):
            read.add(lead)
        for item in items:
            if start in ours and item.text not in figures.read:
                found = read_bullet(" ".join(item.cells) or item.text, action["record"])
                conditions += found or []
                unread += [item.text] * (found is None)
            read.update(item.sentences)
        header = passages[start - 1]
        if header.kind == "row" and not words(header.text) - known("common", "lead"):
            read.add(header.text)
    if not ours:
        prose = " ".join(passage.text for passage in passages)
        stated = [Condition(**c) for c in action.get("prose", [])]
        conditions += stated
        if not stated or not re.search(action["prose_needs"], prose, re.I):
            unread.append(f"The policy has no list of conditions for {job.replace('_', ' ')}.")
    end = min((start for start in lists if ours and start > ours[-1]), default=len(passages))
    command = _command(action, passages[ours[0] : end] if ours and len(siblings) > 1 else passages, document)
    if command is None:
        unread.append(f"The policy names no usable command for {job.replace('_', ' ')}.")
    return Rulebook(
        job=job,
        path=document.path,
        conditions=(*conditions, *figures.conditions),
        command=command or (),
        caps=figures.caps,
        unread=tuple(PolicyDoubt(job=job, path=document.path, passage=text) for text in unread),
        read=frozenset(read),
    )


def _condition_lists(passages: tuple[Passage, ...]) -> dict[int, list[Passage]]:
    """Each list whose lead says that all of it must hold, by its place in the document."""
    found = {}
    for lead, group in groupby(enumerate(passages), lambda pair: pair[1].lead):
        places, items = zip(*group, strict=True)
        last = plainly(lead.split(". ")[-1])
        if cue("conditions").search(f"{lead} {last}") and not cue("alternatives").search(last):
            found[places[0]] = list(items)
    return found


def _owners(item: Passage, jobs: list[str]) -> list[str]:
    """The jobs that a list speaks of, by its lead or else its heading. One that names none binds them all."""
    for text in (item.lead.split(". ")[-1], *item.headings[:0:-1]):
        if named := [job for job in jobs if re.search(ACTIONS[job]["named"], text, re.I)]:
            return named
    return jobs


def _command(action: dict[str, list[str]], passages: tuple[Passage, ...], document: Document) -> tuple[str, ...] | None:
    """The command that the policy spells out, or the tool's usual arguments where it names only the tool."""
    usual = action["command"]
    if not usual:
        return ()
    wanted = sorted(word for word in usual if word.startswith("<"))
    spelt = {tuple(found.split()) for passage in passages for found in _COMMAND.findall(passage.text)}
    if not spelt:
        return tuple(usual) if " ".join(w for w in usual if w not in wanted) in document.text else None
    fitting = [command for command in spelt if sorted(word for word in command if word.startswith("<")) == wanted]
    return fitting[0] if len(fitting) == 1 else None
