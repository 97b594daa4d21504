"""What a resolver can answer."""

from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class One:
    """Exactly this record is meant."""

    id: str


@dataclass(frozen=True, slots=True)
class Many:
    """The words are understood, and fit each of these records."""

    ids: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class NoMatch:
    """The words are understood, and fit nothing."""

    checked: str | None = None
    """The product that was named, when only a claim about it is false."""


@dataclass(frozen=True, slots=True)
class Unsure:
    """The words are not understood well enough to answer. The candidates may be none."""

    ids: tuple[str, ...]
    leaning: One | NoMatch | None = field(default=None, compare=False)
    """The answer if the doubtful words are passed over.

    Such words can only narrow. So a `NoMatch` settles whether the product exists, and a `One` settles which is
    meant for someone who knows that it does.
    """


Resolution = One | Many | NoMatch | Unsure


def found(ids: Iterable[str]) -> Resolution:
    """One, Many or NoMatch, by how many ids there are."""
    unique = tuple(sorted(set(ids)))
    if not unique:
        return NoMatch()
    return One(unique[0]) if len(unique) == 1 else Many(unique)


def unsure(ids: Iterable[str], leaning: Resolution | None = None) -> Unsure:
    """A doubt among these ids, in a stable order. Several variants are no leaning: the doubtful words may choose."""
    return Unsure(tuple(sorted(set(ids))), leaning if isinstance(leaning, One | NoMatch) else None)


def ids_of(resolution: Resolution) -> tuple[str, ...]:
    """The ids that an answer holds."""
    if isinstance(resolution, NoMatch):
        return ()
    return (resolution.id,) if isinstance(resolution, One) else resolution.ids
