"""The names by which a notice could speak of the case at hand, and those by which it would speak of another."""

from bitgn_agent.policy.particulars.kinds import particulars
from bitgn_agent.policy.particulars.names import Names
from bitgn_agent.policy.particulars.occasion import Occasion, skus_of, summary

__all__ = ["Names", "Occasion", "particulars", "skus_of", "summary"]
