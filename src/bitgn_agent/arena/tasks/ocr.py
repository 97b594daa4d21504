"""What a poor scanner does to a page."""

import re
from random import Random

_CONFUSED = dict(zip("0O1I5S", "O0I1S5", strict=True))
_STAMPS = ("SCANNED", "OCR REVIEW", "ARCHIVE COPY", "." * 24)


def scanned(rng: Random, lines: list[str], misread: float = 0.0) -> str:
    """A page with stamps, capitals and perhaps squeezed spaces; a share of look-alike characters are swapped."""
    squeeze, page = rng.random() < 0.5, []
    for line in lines:
        line = "".join(_CONFUSED[c] if c in _CONFUSED and rng.random() < misread else c for c in line)
        line = line.upper() if rng.random() < 0.12 else line
        page.append(re.sub(" +", " ", line).strip() if squeeze else line)
        if rng.random() < 0.08:
            page.append(rng.choice(_STAMPS))
    return "\n".join(page) + "\n"
