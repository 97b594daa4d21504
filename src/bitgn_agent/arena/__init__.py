"""A local platform with shops, tasks and a grader of its own. It shares no decision code with the agent."""

from bitgn_agent.arena.case import Case
from bitgn_agent.arena.grader import Grade
from bitgn_agent.arena.posing import SHOP, SQL, branches, families, pose
from bitgn_agent.arena.sandbox import Sandbox
from bitgn_agent.arena.server import serve
from bitgn_agent.arena.wording import Wording, wordings

__all__ = ["SHOP", "SQL", "Case", "Grade", "Sandbox", "Wording", "branches", "families", "pose", "serve", "wordings"]
