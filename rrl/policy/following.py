"""Following a policy through a PDDL problem, without listing the legal actions."""

from collections.abc import Sequence
from typing import NamedTuple

from rrl import engine
from rrl.induction.rules import Rule
from rrl.policy.base import Policy
from rrl.policy.rules import RulePolicy
from rrl.world import Action, World

_STEPS_A_CALL = 50
_walkers = engine.NamePool()


class Walk(NamedTuple):
    actions: list[Action]
    unmet: int
    """How many goals are unmet at its end."""
    slips: int
    """Steps at which the policy proposed nothing, or first proposed a way back."""


class Follower:
    """Takes the policy's first proposal that leads to a new state, and never backtracks."""

    def __init__(self, world: World) -> None:
        self.world = world
        self._walker = f"rrl_walker_{_walkers.take(self)}"
        self._compiled: dict[Rule, int] = {}

    def sources(self, policy: Policy | Sequence[Rule]) -> list[int]:
        """Return a policy in the form that `follow` takes."""
        module = self.world.domain.module
        if isinstance(policy, RulePolicy):
            policy = policy.rules
        if isinstance(policy, Policy):
            return [int(engine.call("search/following:adopt", module, policy.program.module))]
        for rule in policy:
            if rule not in self._compiled:
                self._compiled[rule] = int(
                    engine.call("search/following:compile", module, rule.clause(1))
                )
        return [self._compiled[rule] for rule in policy]

    def follow(self, sources: list[int], facts: str, max_steps: int) -> Walk:
        """Walk until the goal, the limit, or a state from which every action leads back."""
        where = self._walker, self.world.domain.module
        engine.call("search/following:begin", *where, facts)
        actions: list[Action] = []
        slips = 0
        while True:
            steps = min(_STEPS_A_CALL, max_steps - len(actions))
            reply = engine.lines("search/following:follow", *where, sources, steps)
            unmet, slipped, tried, *taken = reply
            self.world.steps += int(tried)
            actions += taken
            slips += int(slipped)
            if len(taken) < _STEPS_A_CALL:
                return Walk(actions, int(unmet), slips)

    @property
    def facts(self) -> str:
        """The state where the last walk ended."""
        return engine.call("search/following:facts", self._walker)
