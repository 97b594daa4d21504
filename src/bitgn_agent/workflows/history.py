"""Facts of the company's history. They come from its table of facts, which outranks the prose around it."""

import asyncio
import re

from bitgn_agent import policy
from bitgn_agent.core.decision import Abstain, Decision, Outcome
from bitgn_agent.core.request import CompanyFact
from bitgn_agent.policy import Document
from bitgn_agent.policy.lexicon import known, synonyms, words
from bitgn_agent.shop import Shop
from bitgn_agent.shop.opening import moment

_ADDRESS = re.compile(r"(?P<street>[^,]+), (?P<zip>\d{4,5}) (?P<city>[^,]+)")
# Facts that only the prose states, under the label that a table would give them.
_IN_PROSE = {
    "First product sold": re.compile(r"\b[Ff]irst (?:sale|product sold)\b[^.]{0,60}? was (?!not)(.{3,120}?)\.(?: |$)"),
    "First receipt number": re.compile(r"\breceipt was numbered ([\w-]+)"),
}


async def company_fact(request: CompanyFact, shop: Shop) -> Decision:
    """The one fact that accounts for every word of the question."""
    asked = synonyms(words(request.question)) - known("question")
    document, _ = await asyncio.gather(
        policy.document(shop, "history"), shop.stores() if "id" in asked else asyncio.sleep(0)
    )
    if document is None:
        raise Abstain("the workspace has no table of company facts")
    asked -= words(" ".join(re.findall(r"\b[A-Z][a-z]+[A-Z]\w*", request.question)))
    label, value = _best(asked, _facts(document), words(document.passages[0].text) - known("lore"), request.question)
    evidence = [document.path]
    if "id" in asked:
        store = await shop.store(value)
        value = store.id
        evidence.append(store.path)
    elif request.format.date and (day := moment(value)):
        value = request.format.day(day.date())
    return Decision(outcome=Outcome.OK, message=request.format.fill(value), evidence=tuple(evidence), rule=label)


def _facts(document: Document) -> dict[str, str]:
    facts = {passage.cells[0]: passage.cells[1] for passage in document.passages if len(passage.cells) == 2}
    prose = " ".join(passage.text for passage in document.passages if passage.kind == "paragraph")
    facts |= {label: found[1] for label, pattern in _IN_PROSE.items() if (found := pattern.search(prose))}
    for label, value in list(facts.items()):
        if "address" in label.lower() and (parts := _ADDRESS.fullmatch(value)):
            facts |= {re.sub("(?i)address", part, label): text for part, text in parts.groupdict().items()}
    return {label: value.strip('"') for label, value in facts.items()}


def _best(asked: set[str], facts: dict[str, str], company: set[str], question: str) -> tuple[str, str]:
    dated, asked = "when" in asked, asked - company - {"when", "id", "first"}
    fitting = []
    for label, value in facts.items():
        own = synonyms(words(label)) - known("question") - company - {"first", "when"}
        is_date = moment(value) is not None and "-" in value
        # A branch is known by its name and by its opening, and what opens is a branch.
        implied = words("store") if "open" in own else words("name open") if own & words("store") else set()
        if is_date == dated and asked & own and asked <= own | implied:
            fitting.append((len(own - asked), label, value))
    fitting.sort()
    if not fitting or (len(fitting) > 1 and fitting[0][0] == fitting[1][0]):
        raise Abstain(f"no single company fact answers {question!r}")
    return fitting[0][1:]
