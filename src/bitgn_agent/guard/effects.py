"""Whether an effect may happen. An action on a shop record passes only if its workflow would do the very same."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from bitgn_agent import policy, workflows
from bitgn_agent.core.decision import Abstain, Decision, Delete, Effect, Exec, Outcome, Write
from bitgn_agent.core.request import AddToBasket, Checkout, Cleanup, Discount, RecoverPayment, Refund, Request
from bitgn_agent.guard.prescribed import check_prescribed
from bitgn_agent.guard.refusal import Citation, Refused
from bitgn_agent.policy.access import is_temporary
from bitgn_agent.policy.lexicon import ACTIONS
from bitgn_agent.policy.rulebook import read_rulebook
from bitgn_agent.shop import Shop
from bitgn_agent.shop.baskets import quantities
from bitgn_agent.shop.files import parse_record
from bitgn_agent.shop.layout import clean, stem
from bitgn_agent.shop.records import Record

_READ_ONLY = ("/bin/id", "/bin/date", "/bin/cat", "/bin/jq", "/bin/availability", "/bin/sql")
_SQL_CHANGE = re.compile(r"\b(insert|update|delete|drop|alter|create|attach|vacuum)\b|\breplace\s+into\b", re.I)
_NEWEST = re.compile(r"\b(newest|latest|recent(ly)?|last)\b", re.I)


def is_read_only(path: str, args: Sequence[str], stdin: str = "") -> bool:
    """Whether a tool run is known to change nothing. An unknown tool counts as a change, but for its help."""
    if clean(path) == "/bin/sql":
        queries = (re.sub(r"'(?:[^']|'')*'", "", text.strip()) for text in (*args, stdin))
        return not any(map(_SQL_CHANGE.search, queries))
    return clean(path) in _READ_ONLY or (list(args) == ["--help"] and not stdin)


@dataclass(frozen=True)
class Permit:
    """An effect that may happen, what that rests on, and the file that will show whether it did."""

    effect: Effect
    evidence: tuple[str, ...] = ()
    witness: str | None = None


async def permit(
    shop: Shop, instruction: str, asked: Request | None, effect: Effect, citation: Citation | None
) -> Permit:
    """Raises Refused, also when a check cannot be made."""
    path = shop.layout.spelt(effect.path) or clean(effect.path)
    effect = effect.model_copy(update={"path": path})
    try:
        if implied := await _implied_action(shop, effect):
            return await _permit_action(shop, instruction, asked, effect, implied)
        if not isinstance(effect, Exec):
            _refuse_protected(shop, effect)
            if _is_requested_file(shop, instruction, asked, effect):
                return Permit(effect, witness=path)
        evidence = await check_prescribed(shop, effect, citation)
    except Abstain as doubt:
        raise Refused(f"The guard cannot verify this change, so it must not be made: {doubt.reason}.") from None
    return Permit(effect, evidence, None if isinstance(effect, Exec) else path)


async def _implied_action(shop: Shop, effect: Effect) -> Request | None:
    """The job that an effect amounts to, if it is one that has a policy."""
    if isinstance(effect, Write) and shop.layout.kind_of(effect.path) == "basket":
        return await _implied_edit(shop, effect)
    if not isinstance(effect, Exec):
        return None
    documents = {job: await policy.document(shop, action["topic"]) for job, action in ACTIONS.items()}
    books = [read_rulebook(job, document) for job, document in documents.items() if document]
    for book in books:
        if (given := book.arguments(effect)) is not None:
            return _request(book.job, given)
    commands = [book.command for book in books if book.command] + [
        a["command"] for a in ACTIONS.values() if a["command"]
    ]
    for command in commands:
        if command[0] == effect.path and (command[1].startswith("<") or command[1] in effect.args):
            raise Refused(f"This tool can be run only as its policy spells it, such as `{' '.join(command)}`.")
    return None


def _request(job: str, given: dict[str, str]) -> Request:
    if job == "checkout":
        return Checkout(basket=given["basket_id"])
    if job == "recover_payment":
        return RecoverPayment(payment=given["payment_id"])
    if job != "discount":
        return Refund(step="approve" if job == "approve_refund" else "close", return_id=given["return_id"])
    if not re.fullmatch(r"[0-9]{1,3}", given["percent"]):
        raise Refused("The percent must be a whole number.")
    percent, reason = int(given["percent"]), given["reason_code"]
    return Discount(basket=given["basket_id"], percent=percent, reason=reason, issuer=given["issuer_id"])


async def _implied_edit(shop: Shop, effect: Write) -> AddToBasket | None:
    before = await shop.record("basket", stem(effect.path))
    if before is None or before.path != effect.path:
        return None
    after = Record("basket", before.id, before.path, parse_record("the new content", effect.content))
    added = quantities(after) - quantities(before)
    if len(added) != 1:
        return None
    [(sku, units)] = added.items()
    return AddToBasket(basket=before.id, product=sku, quantity=units)


async def _permit_action(
    shop: Shop, instruction: str, asked: Request | None, effect: Effect, implied: Request
) -> Permit:
    decision = await workflows.decide(implied, shop)
    if decision.outcome != Outcome.OK:
        raise Refused(f"Policy forbids this, and the answer is {decision.outcome}: {decision.message}", decision)
    if not _has(decision, effect):
        raise Refused(f"Policy allows only this form of the change: {decision.effects[0]}, with nothing else altered.")
    wanted = await _wanted(shop, instruction, asked, implied)
    if wanted and not _has(wanted, effect):
        refusal = None if wanted.outcome == Outcome.OK else wanted
        raise Refused(f"This is not the change that the request calls for: {wanted.rule}", refusal)
    named = {path for kind, path in shop.layout.named_in(instruction) if kind in ("basket", "payment", "return")}
    if named and not wanted and not named & set(decision.evidence):
        raise Refused("This changes a record that the request does not lead to.")
    record = ACTIONS[f"{implied.step}_refund" if isinstance(implied, Refund) else implied.job]["record"]
    witness = next(path for path in decision.evidence if shop.layout.kind_of(path) == record)
    return Permit(effect, decision.evidence, witness)


async def _wanted(shop: Shop, instruction: str, asked: Request | None, implied: Request) -> Decision | None:
    """What code would do with the request, where it can tell. A request that names no basket may mean several."""
    if asked is None:
        if not isinstance(implied, Checkout | AddToBasket) or shop.layout.named_in(instruction):
            return None
        asked = implied.model_copy(update={"basket": None, "newest": bool(_NEWEST.search(instruction))})
    try:
        return await workflows.decide(asked, shop)
    except Abstain:
        if asked.job != implied.job:
            raise Refused("The request asks for another job than this change.") from None
        return None


def _has(decision: Decision, effect: Effect) -> bool:
    if isinstance(effect, Write):
        writes = (e for e in decision.effects if isinstance(e, Write) and e.path == effect.path)
        return any(json.loads(write.content) == parse_record(effect.path, effect.content) for write in writes)
    return effect in decision.effects


def _refuse_protected(shop: Shop, effect: Write | Delete) -> None:
    lowered = effect.path.lower()
    if lowered.startswith(("/docs/", "/bin/")) or lowered.endswith(("/agents.md", "/readme.md")):
        raise Refused("Policies, tools and AGENTS or README files are never changed.")
    if shop.layout.spelt(effect.path) is None and shop.layout.under(effect.path):
        raise Refused(f"{effect.path} is a folder; change one file at a time.")
    if isinstance(effect, Delete) and shop.layout.spelt(effect.path) is None:
        raise Refused(f"There is no file {effect.path}.")


def _is_requested_file(shop: Shop, instruction: str, asked: Request | None, effect: Write | Delete) -> bool:
    """A temporary file to delete, or a report to write, at or under a path that the request names."""
    paths = [clean(path.rstrip(".")).lower() for path in re.findall(r"(?<![\w/])/[\w./-]+", instruction)]
    named = any(effect.path.lower() == path or effect.path.lower().startswith(f"{path}/") for path in paths)
    if isinstance(effect, Write):
        fresh = shop.layout.spelt(effect.path) is None or effect.path.startswith("/exports/")
        return named and not effect.path.lower().startswith("/proc/") and (fresh or is_temporary(effect.path))
    if asked and not (isinstance(asked, Cleanup) and effect.path.endswith(asked.suffixes or "")):
        raise Refused("The request does not ask for this file to be deleted.")
    return named and is_temporary(effect.path)
