"""Whether a description points at a family at all, and how plainly."""

from bitgn_agent.shop.resolver.description import Description
from bitgn_agent.shop.resolver.family import Family
from bitgn_agent.shop.resolver.knowledge import knowledge


def identifies(description: Description, family: Family) -> bool:
    """Whether some word points at this family at all, beyond "the big kit"."""
    telling = [term for term in description.mentioned if not knowledge().is_slight(term)]
    return any(v.support(term) or term in v.background for term in telling for v in family.variants)


def names_line(description: Description, family: Family) -> bool:
    """Whether two of the words that open the family's names are said, as a brand and a model are."""
    name = family.variants[0].name
    proper = {term for term in name if isinstance(term, str) and term not in knowledge().vocabulary}
    opening = (set(name[:4]) - knowledge().goods - family.kind) | proper.intersection(
        *(v.name for v in family.variants)
    )
    return len(opening.intersection(description.mentioned)) > 1
