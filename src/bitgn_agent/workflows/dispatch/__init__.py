"""A route and a loading priority for every package of a dispatch wave."""

import asyncio
import json
import posixpath
import re

from bitgn_agent import policy
from bitgn_agent.core.decision import Abstain, Decision, Outcome
from bitgn_agent.core.request import Dispatch
from bitgn_agent.policy.guides import MAX_CHARACTERS, read_guide
from bitgn_agent.shop import Shop
from bitgn_agent.shop.tables import broken, plain_text, quoted
from bitgn_agent.workflows.dispatch.routes import MAX_LEGS, candidate_routes
from bitgn_agent.workflows.dispatch.search import best_plan
from bitgn_agent.workflows.dispatch.wave import Plan, read_lanes, read_packages
from bitgn_agent.workflows.uploads import find_upload

_TABLE = re.compile(r"(?im)^[-* \t]{0,8}(packages?|lanes?)(?: tsv| table| file)?[* ]{0,3}:[* \t]{0,8}(\S.*)$")
_KEYS = {"assignments", "package_id", "route", "priority"}


async def dispatch(request: Dispatch, shop: Shop) -> Decision:
    """Answer with the plan as one JSON object."""
    path = await find_upload(shop, request.path, ".md")
    # The tables nearly always lie beside the wave's file, so reading them now saves a round trip.
    beside = [p for p in shop.layout.under(posixpath.dirname(path)) if p.lower().endswith((".tsv", ".csv"))]
    ahead = asyncio.gather(*map(shop.text, beside if len(beside) == 2 else ()), return_exceptions=True)
    wave, guide, _ = await asyncio.gather(shop.text(path), policy.document(shop, "dispatch"), ahead)
    lowest_first = _lowest_first(guide.text, guide.path) if guide else True
    tables = _tables(wave, path, shop)
    texts = await asyncio.gather(*map(shop.text, tables))
    plan, notes = await asyncio.to_thread(plan_wave, texts[0], tables[0], texts[1], tables[1])
    assignments = [
        {"package_id": package.id, "route": [lane.id for lane in route], "priority": priority}
        for priority, (package, route) in enumerate(plan if lowest_first else plan[::-1], 1)
    ]
    return Decision(
        outcome=Outcome.OK,
        message=json.dumps({"assignments": assignments}, separators=(",", ":")),
        evidence=(*([guide.path] if guide else []), path, *tables),
        notes=tuple(notes),
    )


def plan_wave(packages_text: str, packages_path: str, lanes_text: str, lanes_path: str) -> tuple[Plan, list[str]]:
    """The plan for two tables, and notes on it."""
    lanes, notes = read_lanes(lanes_text, lanes_path)
    routes = candidate_routes(read_packages(packages_text, packages_path), lanes)
    if stuck := next((package for package, some in routes.items() if not some), None):
        cause = f"no route of up to {MAX_LEGS} lanes of {lanes_path} leads from"
        raise broken(packages_path, stuck.line, f"{cause} {quoted(stuck.start)} to {quoted(stuck.end)}")
    plan = best_plan(routes)
    for package, route in plan:
        notes.append(f"{package.id}: {len(route)} lanes, {sum(lane.eta for lane in route)} ticks, due at {package.due}")
    return plan, notes


def _lowest_first(text: str, path: str) -> bool:
    """Whether low priority numbers load first. Abstains unless the guide asks for the plan that code makes."""
    guide = read_guide("dispatch", text, path)
    for rule, examples in guide.literals.items():
        if rule != "answer" or set(re.findall(r'"(\w+)" ?:', " ".join(examples))) != _KEYS:
            raise Abstain(f"{path} shows {quoted(examples[0])}, which is not the plan's format as code knows it.")
    return guide.values["order"].lower().startswith(("low", "small"))


def _tables(text: str, path: str, shop: Shop) -> list[str]:
    """The paths of the package and lane tables. Anything else that the file says about the wave stops the job."""
    text = plain_text(text, path, MAX_CHARACTERS)
    read_guide("wave", _TABLE.sub("", text), path)
    named: dict[str, str] = {}
    for found in _TABLE.finditer(text):
        line, target = text.count("\n", 0, found.start()) + 1, found[2].strip("`'\"<>, \t").rstrip(".`")
        table = shop.layout.spelt(posixpath.join(posixpath.dirname(path), target))
        if table is None:
            raise broken(path, line, f"there is no file {quoted(target)}")
        if named.setdefault(found[1].lower().rstrip("s"), table) != table:
            raise broken(path, line, "this is a second table of its kind")
    if missing := [kind for kind in ("package", "lane") if kind not in named]:
        raise Abstain(f"{path} has no line `{missing[0].title()}s: <path>`.")
    return [named["package"], named["lane"]]
