"""An instruction's characters, before any of them is read."""

import unicodedata

MAX_CHARACTERS = 20_000

_PLAIN = str.maketrans(
    dict.fromkeys("‘’‚", "'")
    | dict.fromkeys("“”„«»", '"')
    | dict.fromkeys("‐‑−", "-")
    | dict.fromkeys("\ufeff\u200b\u200c\u200d\u2060\u00ad", "")
    | {"\r": "\n"}
)


def tidy(instruction: str) -> str:
    """The text with one kind of quote, hyphen, space and line end, and nothing invisible."""
    return unicodedata.normalize("NFKC", instruction.replace("\r\n", "\n")).translate(_PLAIN).strip()
