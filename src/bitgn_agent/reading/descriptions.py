"""A description that runs over several clauses: all that is left of a question once its frame is taken away."""

import re
from itertools import groupby, pairwise
from typing import NamedTuple

from bitgn_agent.reading import places
from bitgn_agent.reading.lexicon import known_words, shared, word_set
from bitgn_agent.reading.patterns import MARKS
from bitgn_agent.reading.sheet import Line, Sheet, Unread
from bitgn_agent.reading.tokens import is_goods
from bitgn_agent.shop import Shop
from bitgn_agent.shop.resolver import Many, One
from bitgn_agent.shop.resolver.story import adds_a_wish, owns

_CLAIM = re.compile(
    r"(?i)^(?:(?:and|but|also|only|one) )*(?:(?:whose|its|the|with its|with the|where the) (?=.* (?:is|are|being|=) )"
    r"|(?:(?:it|that|which|they) )?(?:(?:must|should|has to|needs to|to|also) )*(?:ha(?:s|ve|ving)|with) )(?:an? )?"
)
_COPULA = re.compile(r"(?i) (?:is|are|being|=|of|set to|equal to|equals)(?= )|:(?= )")
_AS_ITS = re.compile(r"(?i)(.+) (?:as|for) (?:its|the) (.+)")
_TRIES = 2
_DENIAL = re.compile(r"(?i)^(?:and |but )?(?:I|we|they) (?:do not|don'?t) (?:mean|want) (?=the )")
_OPEN = ". Some detail was not specified"
"""Stands for any remark that a choice was left open, which names no feature that the product has to have."""
_DANGLES = re.compile(r"(?i) (?:no|not|without|or|nor)$")
_GOES_ON = "(and (up|above|over)|or (?! not|no|is|do|does) _|comes with)"
_MODEL = re.compile(r"[a-zA-Z]-?\d|\d{3}|\d.* [A-Z]\w+ [A-Z]")
_WHOSE = re.compile(r"(?i),? (?:and )?whose ((?:\w+ ){1,4})(?:is|are|holds|equals) ")


class Piece(NamedTuple):
    """What one clause says about the product, and the number of its sentence."""

    tokens: list[int]
    sentence: int


def is_cut_short(sheet: Sheet) -> bool:
    """Whether words that were passed over may belong to the description."""
    at = next((index for index, word in enumerate(sheet.words) if word in ("@product", "@quote")), None)
    if at is None:
        # The product was taken to be a SKU, which may be the one that a description rules out.
        return sheet.words.count("@sku") == 1 and sheet.has("$sku_denied")
    clause, after = sheet.around(at), at + 1 + (sheet.words[at + 1] == ",")
    if after < len(sheet.words) and not sheet.taken[after] and sheet.at(after, "$goes_on_describing"):
        return True
    if _DANGLES.search(sheet.tokens[at].value) or (not sheet.taken[at + 1] and sheet.at(at + 1, _GOES_ON)):
        return True
    left = [index for index in range(len(sheet.words)) if sheet.is_strange(index) or index in sheet.passed]
    if any(sheet.at(index, "$detail_of_goods") or re.search(r"\d", sheet.words[index]) for index in left):
        return True
    if any(not sheet.taken[hit.span.start] for hit in sheet.hits("$leaves_open")):
        return True
    others = {sheet.around(index) for index, word in enumerate(sheet.words) if word not in MARKS} - {clause}
    if any(adds_a_wish(sheet.source(other), " ".join(sheet.words[i] for i in left if i in other)) for other in others):
        return True
    if sheet.words[at] == "@quote":
        return False
    if not sheet.taken[at + 1] and sheet.at(at + 1, "$relative"):
        return True
    for index in left:
        is_name = sheet.is_capital(index) and sheet.words[index - 1] not in MARKS and len(sheet.words[index]) > 2
        is_peak = sheet.words[index] == "most" or sheet.words[index].endswith("est")
        follows = at < index < clause.stop and not any(sheet.words[i][0] == "@" for i in range(at + 1, index))
        if follows or is_name or is_peak or sheet.at(index, "$goods|@n"):
            return True
    # With no model to go by, what the goods are needed for may be what tells them apart.
    stories = [sheet.part(sheet.around(index)) for index in left if index not in clause and index not in sheet.passed]
    has_model = _MODEL.search(sheet.tokens[at].value)
    is_preceded = any(clause.start <= index < at for index in left)
    return not has_model and (is_preceded or any(not story.has("$code_name") for story in stories))


async def whole(sheet: Sheet, shop: Shop) -> str | None:
    """Every clause that may say something of the product, the one that names it first."""
    if "@store" not in sheet.words and await places.store(sheet, shop):
        raise Unread("it names a store")
    if sheet.words.count("@quote") > 1:
        raise Unread("it may name two products")
    if "limit_cents" in sheet.entry.slots and any(sheet.is_strange(hit.span[0]) for hit in sheet.hits("@money")):
        raise Unread("it names a second price")
    for hit in sheet.hits(*shared("question_frame"), *sheet.entry.frames):
        sheet.take(index for index in hit.value if not sheet.tokens[index].quoted)
    pieces = _pieces(sheet)
    names = [each.name.lower().split() for each in await shop.product_names(sheet.text)]
    weights = [_weight(sheet, piece, names) for piece in pieces]
    if not any(weights):
        # Only the resolver knows what else customers call the goods.
        weights = [await _resolves(_text(sheet, piece.tokens), shop) for piece in pieces[-_TRIES:]]
        weights = [0] * (len(pieces) - len(weights)) + weights
    if not any(weights):
        return None
    main = pieces[weights.index(max(weights))]
    # Beside a quotation, a clause with no word on goods is small talk, and is accounted for as such.
    if any(sheet.words[index] == "@quote" for index in main.tokens):
        pieces = [piece for piece in pieces if piece is main or _speaks_of_goods(sheet, piece)]
    for piece in pieces:
        _check(sheet, piece)
        sheet.take(piece.tokens)
        sheet.unexamined += len(piece.tokens)
    return _joined(sheet, main, [piece for piece in pieces if piece is not main])


async def _resolves(text: str, shop: Shop) -> float:
    return isinstance(await shop.resolve(text), One | Many)


def _weight(sheet: Sheet, piece: Piece, names: list[list[str]]) -> float:
    """How surely a piece names the product: by a quotation, a brand, or words of the catalogue and the trade."""
    said = [sheet.tokens[index].typed or sheet.words[index] for index in piece.tokens]
    words = {*said, *(word.removesuffix("s") for word in said), *map("".join, pairwise(said))}
    words -= word_set("$filler $asks $place")
    catalogue = {word for name in names for word in name if len(word) > 3}
    weight = 99 * ("@quote" in words) + 4 * len(words & {name[0] for name in names if name})
    weight += sum(word in catalogue or is_goods(word) for word in words)
    weight += any(each.endswith(word) for word in words - known_words() if len(word) > 4 for each in catalogue)
    clause = sheet.part(sheet.around(piece.tokens[0]))
    return 0 if clause.has("^ and? whose") else weight / 10 if clause.has("$owning") else weight


def _line(sheet: Sheet, piece: Piece) -> Line:
    return sheet.part(range(piece.tokens[0], piece.tokens[-1] + 1))


def _speaks_of_goods(sheet: Sheet, piece: Piece) -> bool:
    line = _line(sheet, piece)
    is_next = "@quote" in sheet.words[piece.tokens[0] - 2 : piece.tokens[0]]
    return is_next or line.has("$detail_of_goods|$goods|@n|$leaves_out|$goes_on_describing")


def _pieces(sheet: Sheet) -> list[Piece]:
    pieces, sentence = [], 0
    for is_mark, run in groupby(range(len(sheet.words)), lambda index: sheet.words[index] in MARKS):
        clause = list(run)
        if is_mark:
            sentence += sheet.words[clause[0]] != ","
        elif tokens := _said(sheet, range(clause[0], clause[-1] + 1)):
            pieces.append(Piece(tokens, sentence))
    return pieces


def _said(sheet: Sheet, clause: range) -> list[int]:
    """A clause without the words that only ask, or nothing if it has no others."""
    free = [index for index in clause if not sheet.taken[index]]
    line = sheet.part(clause)
    if not free and adds_a_wish(sheet.source(clause), ""):
        return list(clause)
    frame = sheet.entry.vocabulary | sheet.entry.cue_words
    is_on_reply = line.has("$about_reply", *shared("reply_remark"))
    is_question = is_on_reply or any(cue.start in clause for cue in sheet.cues()) or len(free) < len(clause)
    frame |= word_set("$reply_words") if is_on_reply else word_set("")
    frame -= word_set("$goods $variant" if is_on_reply else "$goods $variant $descriptive $telling")
    content = [index for index in free if sheet.words[index] not in frame or sheet.tokens[index].quoted]
    content = sorted({*content, *(index for index in free if content and sheet.is_hyphenated(index))})
    if is_question and all(sheet.words[index] in word_set("$descriptive bare") for index in content):
        return []
    if line.has("$leaves_open"):
        return free
    if not content and not line.has("$goes_on_describing"):
        return []
    if is_on_reply and not any(is_goods(sheet.words[index]) or sheet.words[index] == "@quote" for index in content):
        return []
    if quote := next((index for index in free if sheet.words[index] == "@quote"), None):
        return _beside_quote(sheet, free, quote)
    if content and (is_question or (line.has("$shopping", "^ $asking") and not _only_owns(sheet, clause, content))):
        free = [index for index in free if index >= _start(sheet, clause, content)]
    while len(free) > 1 and sheet.words[free[-1]] in word_set("$dangling"):
        free.pop()
    return free


def _only_owns(sheet: Sheet, clause: range, content: list[int]) -> bool:
    """Whether the first goods of a clause are what the customer has, though it goes on to speak of wanting."""
    lead = range(clause.start, content[0])
    return bool(lead) and owns(sheet.source(lead)) and not sheet.part(lead).has("$shopping")


def _beside_quote(sheet: Sheet, free: list[int], quote: int) -> list[int]:
    """A quotation, and the words on either side of it if they describe goods too."""
    details = [index for index in free if sheet.at(index, "$detail_of_goods|$goods|@n|not|no|without|$narrowing")]
    start = free[0] if details and details[0] < quote else quote
    goes_on = (details and details[-1] > quote) or sheet.at(quote + 1, "$goes_on_describing")
    return [index for index in free if index >= start and (goes_on or index <= quote)]


def _start(sheet: Sheet, clause: range, content: list[int]) -> int:
    """Where the description begins: after "my dad wants", if no word for goods comes before that."""
    goods = next((index for index in content if is_goods(sheet.words[index])), clause.start)
    leads = [hit.span.stop for hit in sheet.hits("$wants_goods") if clause.start < hit.span.stop <= goods]
    lead = min(leads, default=0)
    lead = 0 if lead and sheet.part(range(clause.start, lead)).has("$denial", "$detail_of_goods") else lead
    start = next(index for index in content if index >= lead)
    return start - (sheet.words[start - 1] in ("the", "with", "at"))


def _check(sheet: Sheet, piece: Piece) -> None:
    """Raise Unread if a piece asks for more than which product is meant."""
    for hit in sheet.hits(
        *shared("not_a_description"), *(shared("not_in_stock_now") if "@store" in sheet.words else ())
    ):
        if not all(sheet.tokens[index].quoted for index in hit.value) and set(hit.value) & set(piece.tokens):
            clause = sheet.source(sheet.around(hit.value[0]))
            raise Unread(f'"{sheet.source(hit.value)[:60]}" in "{clause[:160]}" is not understood')
    if _line(sheet, piece).has("@quote") and any(set(cue) <= set(piece.tokens) for cue in sheet.cues()):
        raise Unread(f'"{_text(sheet, piece.tokens)[:160]}" is more than a description')
    if _line(sheet, piece).has("$two_products"):
        raise Unread(f'"{_text(sheet, piece.tokens)[:160]}" may be two products')


def _joined(sheet: Sheet, main: Piece, others: list[Piece]) -> str:
    quote = next((index for index in main.tokens if sheet.words[index] == "@quote"), None)
    if quote is not None and quote < main.tokens[-1]:
        at = main.tokens.index(quote) + 1
        main, others = main._replace(tokens=main.tokens[:at]), [main._replace(tokens=main.tokens[at:]), *others]
    text, claims, sentence = _text(sheet, main.tokens).rstrip(". "), "", main.sentence
    others.sort(key=lambda piece: (piece.sentence != main.sentence, piece.tokens[0] < main.tokens[0]))
    is_open = [piece for piece in others if sheet.part(sheet.around(piece.tokens[0])).has("$leaves_open")]
    for piece in (piece for piece in others if piece not in is_open):
        said = _DENIAL.sub("not ", _text(sheet, piece.tokens))
        is_plain = not _line(sheet, piece).has("$leaves_out")
        # A false claim means "no such product", which is no answer to a question on stock.
        runs_on = piece.sentence == main.sentence and "@store" not in sheet.words
        is_added = quote is not None and (runs_on or _CLAIM.match(said))
        is_added = is_added or " = " in said or said.lower().startswith(("whose ", "and whose "))
        if is_plain and is_added and piece.tokens[0] > main.tokens[0]:
            claims += " and has " + _claim(said)
        else:
            is_decimal = re.fullmatch(r"\d,\d", sheet.text[: sheet.tokens[piece.tokens[0]].start + 1][-3:])
            text += ("," if is_decimal else ", " if piece.sentence == sentence else ". ") + said
            sentence = piece.sentence
    return _WHOSE.sub(r" and has \1", text) + (_OPEN if is_open else "") + claims


def _claim(said: str) -> str:
    """A property and its value, as the resolver takes them: "whose kit is body only" is "kit body only"."""
    said = _CLAIM.sub("", said)
    if turned := _AS_ITS.fullmatch(said):
        return f"{turned[2]} {turned[1]}"
    return _COPULA.sub("", said, count=1)


def _text(sheet: Sheet, tokens: list[int]) -> str:
    """The instruction's own text for some tokens, with a quotation's marks left off."""
    parts = []
    for (is_quote, _), run in groupby(enumerate(tokens), lambda t: (sheet.words[t[1]] == "@quote", t[1] - t[0])):
        span = [index for _, index in run]
        parts.append(sheet.tokens[span[0]].value if is_quote else sheet.source(range(span[0], span[-1] + 1)))
    return " ".join(parts)
