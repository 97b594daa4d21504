"""How a command speaks of trouble, and how outside text is made safe for a terminal."""

import contextlib
import sys
from typing import NoReturn

USAGE = 2


def plain(text: str, limit: int = 600) -> str:
    """One line of at most `limit` characters, with nothing in it that a terminal would obey."""
    line = " ".join(text[: limit * 4].split())
    shown = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)
    return shown if len(shown) <= limit else shown[: limit - 3] + "..."


def say(text: str) -> None:
    """One line on standard error. A closed pipe or a full disk there must not stop the work."""
    with contextlib.suppress(OSError):
        print(plain(text), file=sys.stderr, flush=True)


def fail(sentence: str, code: int = USAGE) -> NoReturn:
    """End the command with one sentence and no traceback."""
    say(f"bitgn-agent: {sentence}")
    raise SystemExit(code)
