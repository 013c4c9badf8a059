"""The learners: those of the papers, a file each, and policy iteration with its presets.

"The overview" and "the poster" are the two papers of `docs/papers.md`.
"""

from pkgutil import resolve_name
from typing import TypeAlias

from rrl.agents.base import Agent, AgentSettings, Budget
from rrl.errors import RRLError, unknown

Learner: TypeAlias = str | type[Agent]

DEFAULT_LEARNER = "auto"
LEARNERS = {
    "auto": "rrl.agents.policy_iteration:PolicyIteration",
    "replay": "rrl.agents.presets:Replay",
    "rollout": "rrl.agents.presets:Rollout",
    "pddl": "rrl.agents.presets:Planning",
    "imitation": "rrl.agents.presets:Imitation",
    "table": "rrl.agents.table:TableAgent",
    "tilde": "rrl.agents.tilde:TildeAgent",
    "tg": "rrl.agents.tg:TGAgent",
    "model": "rrl.agents.model:ModelAgent",
}
EXPLORERS = [name for name in LEARNERS if name != "imitation"]
"""Those that need no logs."""

__all__ = [
    "DEFAULT_LEARNER",
    "EXPLORERS",
    "LEARNERS",
    "Agent",
    "AgentSettings",
    "Budget",
    "Learner",
]


def learner_class(learner: Learner) -> type[Agent]:
    if isinstance(learner, type) and issubclass(learner, Agent):
        return learner
    if not isinstance(learner, str):
        raise RRLError(f"a learner is a name, or a subclass of rrl.Agent, not {learner!r}")
    if learner not in LEARNERS:
        raise unknown("learner", learner, LEARNERS)
    agent: type[Agent] = resolve_name(LEARNERS[learner])
    return agent


def learner_name(learner: Learner) -> str:
    return learner if isinstance(learner, str) else learner.__name__
