"""From documents to typed rules."""

from bitgn_agent.policy.conditions import FACTS, Check, Condition
from bitgn_agent.policy.documents import Document, cite, document, upload_root
from bitgn_agent.policy.library import describe, settle
from bitgn_agent.policy.rulebook import Rulebook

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
    "upload_root",
]
