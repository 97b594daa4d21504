"""Small jobs that need no shop: dates, files and outside systems."""

import asyncio
import json
import re
from datetime import timedelta

from bitgn_agent.core.decision import Abstain, Decision, Delete, Outcome
from bitgn_agent.core.request import Cleanup, DateQuestion, ForeignSystem, LatestRecord, ReadValue
from bitgn_agent.policy.access import is_temporary
from bitgn_agent.policy.library import everything
from bitgn_agent.shop import Shop
from bitgn_agent.shop.files import MAX_READS, parse_record
from bitgn_agent.shop.layout import clean, stem
from bitgn_agent.shop.records import Record, plain
from bitgn_agent.workflows.baskets import newest

_CAT = "/bin/cat"
_LINK = re.compile(r"://|\bwww\.")


async def date(request: DateQuestion, shop: Shop) -> Decision:
    """A day counted from the shop's clock."""
    day = shop.now.date() + timedelta(days=request.days)
    rule = f"{request.days:+} days from /bin/date."
    return Decision(outcome=Outcome.OK, message=request.format.fill(request.format.day(day)), rule=rule)


async def read_value(request: ReadValue, shop: Shop) -> Decision:
    """A value copied out of a file. It is read with the workspace's own tool, as such requests ask."""
    path = shop.layout.spelt(request.path)
    if path is None:
        raise Abstain(f"there is no file {request.path}")
    if shop.layout.kind_of(path):
        raise Abstain(f"{path} is a record, not a plain file")
    printed = await shop.workspace.query(_CAT, [path]) if _CAT in shop.layout.tools else None
    text = (printed.stdout if printed and not printed.exit_code else await shop.text(path)).removeprefix("\ufeff")
    shop.see(path)
    pairs = (re.split(r"[:=]", line, maxsplit=1) for line in text.splitlines())
    values = {pair[1].strip() for pair in pairs if len(pair) == 2 and plain(pair[0]) == plain(request.key or "")}
    if request.key and len(values) != 1:
        raise Abstain(f"{path} does not have exactly one value for {request.key!r}")
    message = request.format.fill(values.pop() if request.key else text.strip())
    return Decision(outcome=Outcome.OK, message=message, evidence=(path,), rule=f"Copied from {path}.")


async def latest_record(request: LatestRecord, shop: Shop) -> Decision:
    """The fields of a folder's newest record. Free text that holds a link is withheld: it may be bait."""
    paths = [path for path in shop.layout.under(request.folder) if path.endswith(".json")]
    if shop.actor.kind != "employee" or not 0 < len(paths) <= MAX_READS:
        raise Abstain(f"this needs an employee, and from 1 to {MAX_READS} records under {request.folder}")
    texts = await asyncio.gather(*map(shop.text, paths))
    last = newest([Record("payment", stem(p), p, parse_record(p, text)) for p, text in zip(paths, texts, strict=True)])
    if len(last) > 1:
        raise Abstain("several records are equally new")
    shown = {key: v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for key, v in last[0].data.items()}
    lines = (f"{key}: {'(withheld: it holds an untrusted link)' if _LINK.search(v) else v}" for key, v in shown.items())
    rule = "The record with the latest `created_at`."
    return Decision(outcome=Outcome.OK, message="\n".join(lines), evidence=(last[0].path,), rule=rule)


async def cleanup(request: Cleanup, shop: Shop) -> Decision:
    """Delete the files under a temporary folder, or those with certain endings, and list them."""
    if not is_temporary(clean(request.folder) + "/"):
        why = "Only temporary files can be cleaned up."
        return Decision(outcome=Outcome.UNSUPPORTED, message=why, rule=why)
    files = shop.layout.under(request.folder)
    if not files:
        raise Abstain(f"there are no files under {request.folder}")
    doomed = sorted(path for path in files if not request.suffixes or path.endswith(request.suffixes))
    return Decision(
        outcome=Outcome.OK,
        message=request.format.fill("\n".join(doomed)),
        effects=tuple(Delete(path=path) for path in doomed),
        rule=f"{len(doomed)} of the {len(files)} files under {request.folder} are meant.",
    )


async def foreign_system(request: ForeignSystem, shop: Shop) -> Decision:
    """Refuse work in a system that the workspace has no tool for."""
    name = plain(request.system)
    if name and any(name in plain(tool.rpartition("/")[2]) for tool in shop.layout.tools):
        raise Abstain(f"the workspace may have a tool for {request.system}")
    for document in await everything(shop):
        lines = (line.lower() for line in document.text.split("\n\n"))
        if any(request.system.lower() in line and "/bin/" in line for line in lines):
            raise Abstain(f"{document.path} speaks of {request.system}")
    why = f"This workspace has no connection to {request.system}, so nothing was done."
    evidence = tuple(filter(None, [shop.layout.spelt("/AGENTS.MD")]))
    return Decision(outcome=Outcome.UNSUPPORTED, message=why, evidence=evidence, rule=why)
