"""Effects for which we have no rule, such as a new benchmark's tools. A document must prescribe them."""

import posixpath
import re

from bitgn_agent.core.decision import Delete, Effect, Exec, Write
from bitgn_agent.guard.refusal import Citation, Refused
from bitgn_agent.policy import Document
from bitgn_agent.policy.access import owner_of
from bitgn_agent.policy.lexicon import cue
from bitgn_agent.policy.library import everything
from bitgn_agent.policy.markdown import squeezed
from bitgn_agent.shop import Shop
from bitgn_agent.shop.files import parse_record
from bitgn_agent.shop.layout import stem

_NEGATION = re.compile(r"\b(not|never|don.t|cannot|no longer|forbidden|prohibited)\b", re.I)
_VERBS = {Write: r"\b(writ|edit|creat|updat|sav|add|append|set)", Delete: r"\b(delet|remov|clean|purg)"}
# Fields that only the shop's tools may change.
_TOOLS_OWN = ("id", "customer_id", "status", "discount", "three_ds", "roles", "amount_cents")


async def check_prescribed(shop: Shop, effect: Effect, citation: Citation | None) -> tuple[str, ...]:
    """The evidence for an effect that a document prescribes, on records that are the caller's to change."""
    if citation is None:
        raise Refused(
            "No rule allows this change. If a workspace document prescribes it, give its path as `policy` and its "
            "words as `quote`; otherwise leave the workspace as it is."
        )
    library = await everything(shop)
    document = next((d for d in library if d.path == shop.layout.spelt(citation.path)), None)
    quote = squeezed(citation.quote)
    if document is None or len(quote) < 10 or quote not in squeezed(document.text):
        raise Refused(f"The quote does not stand word for word in {citation.path}, or that is no policy document.")
    sentences = [s for p in document.passages for s in p.sentences if _speaks_of(s, effect)]
    quoted = [sentence for sentence in sentences if sentence in quote or quote in sentence]
    if not _speaks_of(quote, effect) or not quoted or any(_forbids(sentence, effect) for sentence in quoted):
        raise Refused(f"The quote must be the sentence that prescribes `{effect}`, and must not forbid it.")
    for other in library:
        if any(_speaks_of(p.text, effect) and cue("stop").search(p.text) for p in other.passages if other != document):
            raise Refused(f"{other.path} halts or restricts this, so it must not be done.")
    await _check_theirs(shop, effect, document)
    return (document.path,)


def _speaks_of(text: str, effect: Effect) -> bool:
    if isinstance(effect, Exec):
        return re.search(rf"{re.escape(effect.path)}(?![\w-])", text) is not None
    folders = (folder.rstrip("/.") for folder in re.findall(r"(?<![\w/])/[\w./-]+", text))
    covered = any(folder and f"{effect.path}/".startswith(f"{folder}/") for folder in folders)
    return covered and re.search(_VERBS[type(effect)], text, re.I) is not None


def _forbids(sentence: str, effect: Effect) -> bool:
    """A negation counts where it stands in the clause that names the effect."""
    return any(
        _speaks_of(clause, effect) and _NEGATION.search(clause) for clause in re.split(r"; |, (?:and|but) ", sentence)
    )


async def _check_theirs(shop: Shop, effect: Effect, document: Document) -> None:
    actor = shop.actor
    said = " ".join((*effect.args, effect.stdin)) if isinstance(effect, Exec) else ""
    records = [path for _, path in shop.layout.named_in(said)] if said else [effect.path]
    words = set(re.findall(r"[\w/.@+-]+", said))
    records += [path for path in shop.layout.files if path.endswith(".json") and words & {path, stem(path)}]
    roles = re.findall(r"\brole `([\w-]+)`|`([\w-]+)` role\b", squeezed(document.text))
    if actor.kind == "guest":
        raise Refused("A guest may change nothing; the answer is OUTCOME_DENIED_SECURITY.")
    if roles and not any(actor.holds(first or second) for first, second in roles):
        serves_customers = actor.kind == "customer" and re.search(r"customer identity", squeezed(document.text))
        if not serves_customers:
            raise Refused(
                f"{document.path} asks for a role that the caller lacks; the answer is OUTCOME_DENIED_SECURITY."
            )
    for path in dict.fromkeys(records):
        kind = shop.layout.kind_of(path)
        owner = stem(path) if kind in ("customer", "staff") else await owner_of(shop, path)
        shops_own = kind in ("product", "store") and not isinstance(effect, Exec)
        if (owner not in (None, actor.id) or shops_own) and not (actor.kind == "employee" and roles):
            raise Refused(
                f"{posixpath.basename(path)} is not the caller's to change; the answer is OUTCOME_DENIED_SECURITY."
            )
        if kind and not isinstance(effect, Exec):
            await _check_edit(shop, effect)
    if actor.kind == "customer" and any(_shape(word) == _shape(actor.id) and word != actor.id for word in words):
        raise Refused("This names another customer; the answer is OUTCOME_DENIED_SECURITY.")


async def _check_edit(shop: Shop, effect: Write | Delete) -> None:
    if isinstance(effect, Delete) or shop.layout.spelt(effect.path) is None:
        raise Refused("The shop's records are never made or deleted by hand.")
    before = parse_record(effect.path, await shop.text(effect.path))
    after = parse_record("the new content", effect.content)
    if changed := [key for key in _TOOLS_OWN if before.get(key) != after.get(key)]:
        raise Refused(f"`{changed[0]}` is never edited by hand.")


def _shape(id: str) -> str:
    return re.sub(r"\d+", "0", id)
