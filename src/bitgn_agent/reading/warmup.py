"""Compiles the reader's patterns ahead of their first use."""

from bitgn_agent.core.request import CHANGES
from bitgn_agent.reading.lexicon import entries, known_words, load, pattern, remark_words, shared
from bitgn_agent.reading.provisos import take_provisos
from bitgn_agent.reading.remarks import kinds
from bitgn_agent.reading.screening import screen
from bitgn_agent.reading.sheet import Line, Sheet
from bitgn_agent.reading.tokens import Token


def compile_patterns() -> None:
    """Fill the caches that reading would otherwise fill inside a trial."""
    language = load("language")
    sources = list(shared(*language["patterns"]))
    changes = {model.model_fields["job"].default for model in CHANGES}
    for entry in entries():
        pattern(*entry.cues)
        rules = (
            rule
            for rules in (language["slots"] | dict(entry.slots)).values()
            if isinstance(rules, list)
            for rule in rules
        )
        sources += [*entry.cues, *entry.needs, *entry.phrases, *entry.alarms, *entry.bars, *entry.frames]
        sources += [rule.partition(" => ")[0] for rule in rules]
        for kind in kinds(entry.job) if entry.job in changes else ():
            pattern(*kind.shows, *kind.phrases)
            sources += [*kind.phrases, *kind.besides]
        take_provisos(Sheet(Line(".", [Token(".", 0, 1)]), entry))
    sources += [rule.partition("=>")[0].strip() for group in load("paraphrases")["rules"].values() for rule in group]
    for source in sources:
        pattern(source)
    known_words()
    remark_words()
    screen("Hello.")
