"""From documents to typed rules."""

from bitgn_agent.policy.conditions import FACTS, Check, Condition
from bitgn_agent.policy.documents import Document, cite, document, upload_root
from bitgn_agent.policy.library import describe
from bitgn_agent.policy.rulebook import Rulebook
from bitgn_agent.policy.settling import settle, settle_as_elsewhere, settle_as_repeated

__all__ = [
    "FACTS",
    "Check",
    "Condition",
    "Document",
    "Rulebook",
    "cite",
    "describe",
    "document",
    "settle",
    "settle_as_elsewhere",
    "settle_as_repeated",
    "upload_root",
]
