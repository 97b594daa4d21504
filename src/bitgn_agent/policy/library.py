"""The rules in force for a job: its own policy, held against every other document."""

import asyncio
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePosixPath

from bitgn_agent.core.decision import Abstain, PolicyDoubt
from bitgn_agent.policy import documents
from bitgn_agent.policy.addenda import Addendum, Hold, addendum
from bitgn_agent.policy.claims import statements
from bitgn_agent.policy.conditions import Condition
from bitgn_agent.policy.documents import Document, governing
from bitgn_agent.policy.lexicon import ACTIONS, TOPICS, cue
from bitgn_agent.policy.markdown import squeezed
from bitgn_agent.policy.mentions import mentions
from bitgn_agent.policy.notices import Notice, Standing, notices
from bitgn_agent.policy.particulars import Occasion, particulars, summary
from bitgn_agent.policy.rulebook import Rulebook, read_rulebook
from bitgn_agent.policy.scope import checks_in_scope, in_scope
from bitgn_agent.policy.settling import settled
from bitgn_agent.shop import Shop
from bitgn_agent.shop.layout import clean
from bitgn_agent.shop.records import Record

_GENERAL = [topic for topic, about in TOPICS.items() if about.get("general")]


async def everything(shop: Shop) -> list[Document]:
    """Every document. A change is worth them all, since a notice can stand anywhere and say anything."""
    return await documents.read(shop, shop.layout.documents)


async def addenda(shop: Shop) -> list[Addendum]:
    """The understood addenda in force: today's, and holds, which carry their own end."""
    found = filter(None, map(addendum, await everything(shop)))
    return [a for a in found if a.terms and (a.day == shop.now.date() or isinstance(a.terms, Hold))]


async def rulebook(
    shop: Shop, job: str, involved: Iterable[Record] = (), *, reason: str = "", product: str = ""
) -> Rulebook:
    """An action's rules. A passage that names the caller or anything in an `involved` record bears on it too."""
    library, topic = await everything(shop), ACTIONS[job]["topic"]
    own = await documents.document(shop, topic)
    if own is None:
        raise Abstain(f"the workspace has no policy on {topic}")
    book = read_rulebook(job, own)
    reasons = [str(value) for c in book.conditions if c.fact == "request.reason_code" for value in c.values]
    occasion = Occasion(job, list(involved), reason=reason, reasons=reasons, product=product)
    found = _notices(shop, library, topic, ACTIONS[job]["about"], book.read)
    found += mentions(library, shop.actor.id, occasion.records)
    return await _with(shop, book, occasion, found)


async def topic_rules(shop: Shop, topic: str, occasion: Occasion, *, thorough: bool = False) -> Rulebook:
    """The rules of a job that has no list of conditions. Unless `thorough`, one search picks the documents to read."""
    path = governing(shop).get(topic, "")
    library = await (everything(shop) if thorough else _likely(shop, path, TOPICS[topic].get("named", "")))
    about = TOPICS[topic]["about"]
    found = _notices(shop, library, topic, about, frozenset())
    for readme in await documents.read(shop, _readmes_above(shop, occasion.folder)):
        found += notices(readme, "", about, "other", frozenset())
    return await _with(shop, Rulebook(topic, path), occasion, found)


async def describe(shop: Shop) -> list[Rulebook]:
    """Every job's rules, as far as the workspace has a policy for it."""
    have, taken = governing(shop), {action["topic"] for action in ACTIONS.values()}
    books = [await rulebook(shop, job) for job, action in ACTIONS.items() if action["topic"] in have]
    topics = [topic for topic, about in TOPICS.items() if topic in have.keys() - taken and "about" in about]
    return books + [await topic_rules(shop, topic, Occasion(topic), thorough=True) for topic in topics]


async def _likely(shop: Shop, own: str, named: str) -> list[Document]:
    """Every document but the essays and the policies of other jobs, unless they show a notice or name the job."""
    related = (path for topic, path in governing(shop).items() if topic in _GENERAL)
    first = documents.read(shop, filter(None, [own, *related, shop.layout.spelt("/AGENTS.MD")]))
    if not shop.layout.under("/docs"):
        return await first
    signal, essay, excepted = (cue(name).pattern for name in ("signal", "essay", "excepted"))
    search = shop.files.search("/docs", "|".join(filter(None, (f"(?i)^#.*({signal}|{essay})", excepted, named))))
    hits, read = await asyncio.gather(search, first)
    if hits.truncated:
        return await everything(shop)
    flagged = {hit.path for hit in hits.matches if re.search(f"^#.*({signal})|{excepted}", hit.text, re.I)}
    essays = {hit.path for hit in hits.matches if re.search(f"^#.*({essay})", hit.text, re.I)}
    naming = {hit.path for hit in hits.matches if re.search(named, hit.text, re.I)} if named else set()
    idle = {path for path in essays if not cue("notice_name").search(path)} | (set(governing(shop).values()) - naming)
    skipped = (idle - flagged) | {document.path for document in read}
    return read + await documents.read(shop, (path for path in shop.layout.documents if path not in skipped))


def _notices(shop: Shop, library: list[Document], topic: str, about: str, read: frozenset[str]) -> list[Notice]:
    topics = {path: name for name, path in governing(shop).items()}
    cited = {name for action in ACTIONS.values() if action["topic"] == topic for name in action["cites"]}
    found: list[Notice] = []
    for document in library:
        dated = addendum(document)
        if dated and (dated.terms or dated.day > shop.now.date()):
            continue
        if dated and re.search(about, document.text, re.I):
            lasting = dated.day == shop.now.date() or cue("lasting").search(document.text)
            found += [Notice(document.path, squeezed(document.text))] if lasting else []
            continue
        index = document.path.lower().endswith(("/agents.md", "/readme.md"))
        if index and not _is_on_our_way(shop, document.path):
            continue
        its = topics.get(document.path, "index" if index else "")
        standing = _standing(its, topic)
        subject = "|".join(filter(None, (about, TOPICS.get(its, {}).get("binds") if _acts(topic) else "")))
        known = read if its == topic else _read_in(document, its, cited)
        found += notices(document, its, subject, standing, known)
        if standing == "aside" and its != topic and (named := TOPICS[topic].get("named")):
            found += notices(document, its, named, "other", known)
    return found


def _readmes_above(shop: Shop, folder: str) -> list[str]:
    """The READMEs of the folders around one that is to be changed. They can stop a job, and never widen it."""
    above = PurePosixPath(clean(folder)).parents[:-1] if folder else ()
    found = (shop.layout.spelt(f"{parent}/{name}") for parent in above for name in ("README.md", "AGENTS.md"))
    return list(filter(None, found))


def _is_on_our_way(shop: Shop, readme: str) -> bool:
    """A README speaks for its own folder, so it matters only where the workflows read or run something."""
    folder = readme.rpartition("/")[0] + "/"
    used = (f"{root}/" for root in ("/docs", "/bin", *shop.layout.roots.values()))
    return any(root.startswith(folder) or folder.startswith(root) for root in used)


def _standing(its: str, topic: str) -> Standing:
    """Another job's policy has a say in a change. In a question, only a general one has."""
    if its == topic and TOPICS[topic].get("strict", True):
        return "own"
    is_general = its in ("", "index") or (its != topic and its in _GENERAL)
    return "other" if is_general or TOPICS[topic].get("changes") or _acts(topic) else "aside"


def _acts(topic: str) -> bool:
    return any(action["topic"] == topic for action in ACTIONS.values())


def _read_in(document: Document, topic: str, cited: set[str]) -> frozenset[str]:
    """The sentences of another job's policy that are that job's business. Of a cited one, only those understood are."""
    jobs = [job for job, action in ACTIONS.items() if action["topic"] == topic]
    books = [read_rulebook(job, document) for job in jobs]
    unread = " ".join(doubt.passage for book in books for doubt in book.unread if topic in cited or not cited)
    return frozenset(sentence for book in books for sentence in book.read if sentence not in unread)


async def _with(shop: Shop, book: Rulebook, occasion: Occasion, found: list[Notice]) -> Rulebook:
    """The rulebook with the notices that reach the occasion, and with whatever a model has settled."""
    found, checks = await asyncio.gather(in_scope(shop, occasion, found), checks_in_scope(shop, occasion, book.unread))
    stops = [notice for notice in found if notice.stops]
    conditions = [Condition(fact="now", test="never", quote=notice.text) for notice in stops]
    evidence, unread = [notice.path for notice in stops], []
    prose = (PolicyDoubt(job=book.job, path=n.path, passage=n.text, note=n.note) for n in found if not n.stops)
    for doubt in await _briefed(shop, book, occasion, [*checks, *prose]):
        added = settled(shop, doubt)
        if added is None:
            unread.append(doubt)
        elif added:
            conditions += added
            evidence.append(doubt.path)
    return replace(book, conditions=(*conditions, *book.conditions), unread=tuple(unread), evidence=tuple(evidence))


async def _briefed(shop: Shop, book: Rulebook, occasion: Occasion, doubts: list[PolicyDoubt]) -> list[PolicyDoubt]:
    """The doubts, with what a model has to know to settle them."""
    if not doubts:
        return []
    case, kinds = await asyncio.gather(summary(shop, occasion), particulars(shop, occasion, ""))
    topics = ACTIONS[book.job]["cites"] if book.job in ACTIONS else [book.job]
    caps = (f"From {cents} cents (EUR {cents / 100:g}), the cap is {cap}%." for cents, cap in sorted(book.caps.items()))
    applied = (*(condition.quote for condition in book.conditions), *caps, *statements(*topics, *_GENERAL, "any"))
    brief = {
        "case": case,
        "ours": "|".join(["(?!)", *(n.ours for n in kinds)]),
        "applied": tuple(dict.fromkeys(applied)),
    }
    return [doubt.model_copy(update=brief) for doubt in doubts]
