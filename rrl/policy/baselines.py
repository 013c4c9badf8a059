"""The policies that others are measured against: a world's own expert, and random play."""

from typing import ClassVar, Self

from rrl import engine
from rrl.errors import RRLError
from rrl.formats.facts import Facts
from rrl.policy.base import Policy
from rrl.policy.explanation import Explanation
from rrl.seeds import derived_seed
from rrl.world import Action, State, World


class Baseline(Policy):
    """Its random numbers are its own, so that it meets the same luck as any other policy."""

    body: ClassVar[str]
    """The Prolog that gives its `Action`."""
    _seed = 0

    @property
    def size(self) -> int:
        return 1

    def clauses(self) -> str:
        return f"policy_rule(1, Action) :- {self.body}.\n\nq_value(_, 0).\n"

    def explain(self, facts: State | Facts) -> Explanation:
        raise RRLError(f"the baseline {self.kind} has no tests to explain")

    def seeded(self, seed: int) -> Self:
        policy = self.with_parameters()
        policy._seed = seed
        return policy

    @engine.exclusively()
    def act(self, state: State) -> Action:
        self._seed = derived_seed(self._seed, "baseline")
        engine.call("worlds:seed", "rrl_baseline", self._seed)
        return super().act(state)


class ExpertPolicy(Baseline):
    kind = "expert"
    body = "context_module(Policy), rrl_world:expert_action(Policy, Action)"

    def __init__(self, world: World) -> None:
        if "expert" not in world.domain.defines:
            raise RRLError(f"the world {world.domain.name} has no expert/1")
        super().__init__(world)

    def __str__(self) -> str:
        return "The world's own expert/1."


class RandomPolicy(Baseline):
    kind = "random"
    body = "setof(Legal, legal(Legal), Actions), random:random_member(Action, Actions)"

    def __str__(self) -> str:
        return "Any legal action, at random."


BASELINES: dict[str, type[Baseline]] = {"expert": ExpertPolicy, "random": RandomPolicy}
