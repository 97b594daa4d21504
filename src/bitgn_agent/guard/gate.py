"""The answer gate: what a draft may cite, say and claim."""

import asyncio
import re
from collections.abc import Iterator

from bitgn_agent.core.decision import Abstain, Decision, Outcome
from bitgn_agent.core.format import SLOT, Format
from bitgn_agent.core.request import CHANGES, Cleanup, Request
from bitgn_agent.guard.refusal import Refused
from bitgn_agent.policy.access import may_see
from bitgn_agent.shop import Shop
from bitgn_agent.shop.files import MAX_READS, parse_record

MAX_MESSAGE_CHARS = 200_000
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+")
_LINK = re.compile(r"\bhttps?://[^\s\"'<>)]*[^\s\"'<>).,;]")
_PERSONAL = re.compile(r"(^|_)(id|name|email|phone|fingerprint|address)$", re.I)
_CLAIM = re.compile(
    r"\b(I(?:'ve| have)?|successfully|(?:has|have) now been) (?:now |successfully )?"
    r"(checked out|applied|approved|refunded|restarted|deleted|created|added|sent|updated|closed)\b",
    re.I,
)
_COUNTS = ("price_count", "catalogue_count", "stock_count", "stock_total", "staff_count")
_YES_NO = ("product_exists", "stock_check", "receipt_stock", "receipt_price")


async def check_refs(shop: Shop, decision: Decision, written: set[str]) -> None:
    """Each ref is a file that was read, and that the caller may see."""
    paths = list(dict.fromkeys(ref.partition("#")[0] for ref in decision.evidence))
    for path in (path for path in paths if path not in written):
        spelt = shop.layout.spelt(path)
        if spelt != path:
            hint = f"it is spelt {spelt}" if spelt else "cite only files, by the path that a tool showed"
            raise Refused(f"The ref {path} is not a file of this workspace: {hint}.")
        if path not in shop.seen and path not in shop.layout.tools:
            raise Refused(f"The ref {path} was never read: read it, or leave it out.")
    if hidden := await _hidden(shop, paths):
        raise Refused(f"The caller may not see {hidden[0]}, so it must not be cited; such a request is denied.")


async def check_privacy(shop: Shop, instruction: str, decision: Decision) -> None:
    """The message holds nothing that the caller may not see, beyond what the request already said."""
    said, message = instruction.lower(), decision.message.lower()
    if len(message) > MAX_MESSAGE_CHARS:
        raise Refused(f"The message is longer than {MAX_MESSAGE_CHARS:,} characters.")
    entitled = shop.actor.kind == "employee" and decision.outcome != Outcome.DENIED
    outside = [
        found for found in _LINK.findall(message) + ([] if entitled else _EMAIL.findall(message)) if found not in said
    ]
    for found in outside:
        sources = [
            ref for ref in decision.evidence if ref in shop.layout.documents or ("@" in found and ref.endswith(".json"))
        ]
        if not any(found in text.lower() for text in await asyncio.gather(*map(shop.text, sources))):
            raise Refused(
                "The message holds an email address or a link that the caller must not be given: take it out."
            )
    if shop.actor.kind == "employee":
        return
    named = await _hidden(shop, [path for _, path in shop.layout.named_in(instruction)])
    if named and decision.outcome not in (Outcome.DENIED, Outcome.ERROR):
        raise Refused(
            "The request is about a record that the caller may not see, so the outcome is OUTCOME_DENIED_SECURITY."
        )
    mentioned = [path for _, path in shop.layout.named_in(message) if path not in named]
    met = [p for p in shop.seen if p.endswith(".json") and shop.layout.kind_of(p) not in ("product", "store")]
    if len(met) > MAX_READS and decision.outcome == Outcome.OK:
        raise Refused("Too many personal records were looked at to check this answer for leaks.")
    asked_about = (path for path in named if path in shop.seen)  # what was never read cannot be quoted
    paths = [path for path in dict.fromkeys([*asked_about, *mentioned, *met[:MAX_READS]]) if shop.layout.spelt(path)]
    hidden = await _hidden(shop, paths)
    for path, text in zip(hidden, await asyncio.gather(*map(shop.text, hidden)), strict=True):
        for secret in _secrets(path, text, everything=path in named):
            if secret not in said and secret != shop.actor.id.lower() and _stands_in(secret, message):
                raise Refused(
                    "The message tells of a record that the caller may not see: give the reason and no detail."
                )


def check_claims(asked: Request | None, decision: Decision, changes: bool) -> None:
    """OK for an action needs its effect."""
    if decision.outcome != Outcome.OK or changes:
        return
    if isinstance(asked, Cleanup) and asked.suffixes and "/" not in decision.message:
        return
    if isinstance(asked, CHANGES) or (asked is None and _CLAIM.search(decision.message)):
        raise Refused(
            "Nothing has been changed, so this cannot be OK: make the change first, or give the refusal's outcome."
        )


def check_format(shop: Shop, asked: Request | None, format: Format, decision: Decision) -> None:
    """An OK answer has exactly the form that was asked for."""
    job, message = asked.job if asked else "", decision.message.strip()
    if decision.outcome != Outcome.OK:
        return
    value, example = ".*", "the value"
    tokens = format.yes_no or shop.layout.yes_no
    if job in _COUNTS:
        value, example = r"\d+", "the number"
    elif job == "date":
        value = re.sub(
            r"%-?[Yymd]",
            r"\\d+",
            re.sub(r"%[BbAa]", "[A-Z][a-z]+", re.escape(format.date or "%Y-%m-%d").replace("%\\-", "%-")),
        )
        example = f"the date as {format.date or '%Y-%m-%d'}"
    elif job in _YES_NO and tokens:
        alone = (format.yes_no or shop.layout.yes_no_alone) and not getattr(asked, "name_sku", False)
        either = "|".join(map(re.escape, tokens))
        value, example = f"(?:{either})" if alone else f".*(?:{either}).*", f"`{tokens[0]}` or `{tokens[1]}`"
    before, _, after = (format.template or SLOT).partition(SLOT)
    if not re.fullmatch(re.escape(before) + value + re.escape(after), message, re.S):
        shape = f" in the form `{format.template}`" if format.template else ""
        raise Refused(f"The message must be {example}{shape}, and nothing else.")


async def _hidden(shop: Shop, paths: list[str]) -> list[str]:
    """Those of the paths that the caller may not see."""
    visible = await asyncio.gather(*(may_see(shop, path) for path in paths))
    return [path for path, seen in zip(paths, visible, strict=True) if not seen]


def _secrets(path: str, text: str, everything: bool) -> Iterator[str]:
    """What identifies a record's person; and of a record that was asked about, its state too."""
    try:
        data = parse_record(path, text)
    except Abstain:
        return
    for key, value in data.items():
        public = key in ("store_id", "currency")
        if isinstance(value, str) and len(value) > 3 and not public and (everything or _PERSONAL.search(key)):
            yield value.lower()


def _stands_in(secret: str, message: str) -> bool:
    return secret in message and re.search(rf"(?<![\w-]){re.escape(secret)}(?![\w-])", message) is not None
