"""P-trees, which say whether an action is optimal, and not how good it is (section 4.2)."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from rrl.errors import RRLError
from rrl.induction.criteria import majority
from rrl.induction.diagrams import Box
from rrl.induction.tilde import Tilde, TildeSettings
from rrl.induction.tree import Tree, unified
from rrl.language import Language
from rrl.policy.base import Policy
from rrl.policy.episodes import play
from rrl.policy.loading import policy_from_data
from rrl.policy.rules import RulePolicy
from rrl.policy.trees import TreePolicy
from rrl.seeds import derived_seed
from rrl.settings import setting
from rrl.world import Action, State, World

OPTIMAL, NONOPTIMAL = "optimal", "nonoptimal"


@dataclass(frozen=True, kw_only=True)
class PTreeSettings(TildeSettings):
    literal_cost: float = setting(0.05, "share of a test's score lost for each literal", high=0.99)
    tolerance: float = setting(
        0.05, "an action is optimal if its Q-value is within this share of the best", high=1
    )


class PTreePolicy(Policy):
    """Takes the action whose leaf has the largest share of optimal examples."""

    kind = "p_tree"

    def __init__(self, q: Policy, p_tree: Tree) -> None:
        super().__init__(q.world)
        self.q = q
        """The policy that acts by the Q-values from which the P-tree was drawn."""
        self.p_tree = p_tree

    def __str__(self) -> str:
        return self.p_tree.picture(_verdict)

    def diagram(self) -> list[Box]:
        return self.p_tree.diagram(_verdict)

    @property
    def size(self) -> int:
        return sum(1 for _ in self.p_tree.leaves())

    @property
    def is_blank(self) -> bool:
        return self.q.is_blank

    def clauses(self) -> str:
        p_value = self.p_tree.clauses("p_value", lambda counts: unified(_chance(counts)))
        return f"{p_value}\n{self.q.clauses()}"

    def to_data(self) -> dict[str, Any]:
        return {"p_tree": self.p_tree.to_data(), "q": {"kind": self.q.kind} | self.q.to_data()}

    @classmethod
    def from_data(cls, world: World, data: dict[str, Any]) -> Self:
        return cls(policy_from_data(world, data["q"]), Tree.from_data(data["p_tree"]))


def q_policy(policy: Policy) -> Policy:
    """Return the policy that acts by this one's Q-values: the Q-tree behind a P-tree or rules."""
    if isinstance(policy, PTreePolicy):
        return policy.q
    return TreePolicy(policy.world, policy.q_tree) if isinstance(policy, RulePolicy) else policy


def draw_p_tree(
    policy: Policy,
    world: World | None = None,
    *,
    episodes: int = 100,
    max_steps: int = 30,
    seed: int = 0,
    **settings: Any,
) -> PTreePolicy:
    """Learn a P-tree from any policy's Q-values, on the states of episodes that those play.

    `world` defaults to the one it was trained in, where its Q-values can be trusted.
    `settings` are those of `PTreeSettings`.
    """
    chosen, q, world = PTreeSettings.of(settings), q_policy(policy), world or policy.world
    if episodes < 1 or max_steps < 1:
        raise RRLError("a P-tree needs at least one episode, of at least one step")
    seeds = (derived_seed(seed, "p-tree", episode) for episode in range(episodes))
    steps = [step for each in seeds for step in play(world, q.act, max_steps, each).transitions]
    states = dict.fromkeys(step.state for step in steps)
    examples = optimality(states, q.values, chosen.tolerance)
    if all(label == OPTIMAL for _, _, label in examples):
        raise RRLError("these Q-values prefer no action to another, so there is no P-tree to draw")
    drawn = PTreePolicy(q, Tilde(Language.of(q.world), chosen).classify(examples))
    how = {"episodes": episodes, "steps": len(steps), "seed": seed, "settings": vars(chosen)}
    drawn.record = policy.record | {"p_tree": how}
    return drawn


def optimality(
    states: Iterable[State], q_values: Callable[[State], Mapping[Action, float]], tolerance: float
) -> list[tuple[State, Action, str]]:
    """Label each legal action of each state as optimal or not, by its Q-value."""
    examples = []
    for state in states:
        values = q_values(state)
        best = max(values.values())
        enough = best - tolerance * abs(best)
        examples += [(state, a, OPTIMAL if q >= enough else NONOPTIMAL) for a, q in values.items()]
    return examples


def _chance(counts: dict[str, int]) -> float:
    """Laplace's estimate, so that of two pure leaves the larger is trusted more."""
    return round((counts.get(OPTIMAL, 0) + 1) / (sum(counts.values()) + 2), 6)


def _verdict(counts: dict[str, int]) -> str:
    if not counts:
        return "no examples"
    return f"{majority(counts)} [{max(counts.values())}/{sum(counts.values())}]"
