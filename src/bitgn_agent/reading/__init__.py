"""From an instruction's words to a typed Request, and the screen for injected text."""

from bitgn_agent.reading.formats import read_format
from bitgn_agent.reading.reader import Unproven, read
from bitgn_agent.reading.screening import screen
from bitgn_agent.reading.text import MAX_CHARACTERS

__all__ = ["MAX_CHARACTERS", "Unproven", "read", "read_format", "screen"]
