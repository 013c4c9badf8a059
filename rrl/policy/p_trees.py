"""P-trees, which say whether an action is optimal, and not how good it is (section 4.2)."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from rrl.errors import RRLError
from rrl.features import Language
from rrl.formats.diagrams import Box
from rrl.formats.files import PathLike
from rrl.induction.criteria import majority
from rrl.induction.tilde import Tilde, TildeSettings
from rrl.induction.tree import Tree, unified
from rrl.policy.base import Policy, PolicyLike, policy_from_data
from rrl.policy.loading import load_run
from rrl.policy.rules import RulePolicy
from rrl.policy.trees import TreePolicy
from rrl.seeds import derived_seed
from rrl.settings import setting
from rrl.world import Action, State, World
from rrl.world.episodes import play
from rrl.world.loading import Parameters, WorldLike, open_world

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
    stored: ClassVar[dict[str, Any]] = {"p_tree": Tree}

    def __init__(self, world: World, q: Policy, p_tree: Tree) -> None:
        super().__init__(world)
        self.q = q
        """The policy that acts by the Q-values from which the P-tree was drawn."""
        self.p_tree = p_tree

    def __str__(self) -> str:
        return self.p_tree.picture(_verdict)

    def diagram(self) -> list[Box]:
        return self.p_tree.diagram(_verdict)

    @property
    def size(self) -> int:
        return len(self.p_tree.leaves())

    @property
    def is_blank(self) -> bool:
        return self.q.is_blank

    def clauses(self) -> str:
        p_value = self.p_tree.clauses("p_value", lambda counts, _: unified(_chance(counts)))
        return f"{p_value}\n{self.q.clauses()}"

    def to_data(self) -> dict[str, Any]:
        return super().to_data() | {"q": self.q.to_data()}

    @classmethod
    def from_data(cls, world: World, data: dict[str, Any], **more: Any) -> Self:
        return super().from_data(world, data, q=policy_from_data(world, data["q"]))


def q_policy(policy: PolicyLike) -> Policy:
    """Return the policy that acts by this one's Q-values: the Q-tree behind a P-tree or rules."""
    policy = load_run(policy)
    if isinstance(policy, PTreePolicy):
        return policy.q
    if isinstance(policy, RulePolicy) and policy.rules and not any(policy.q_tree.leaves()):
        raise RRLError("these rules have no Q-values")
    return TreePolicy(policy.world, policy.q_tree) if isinstance(policy, RulePolicy) else policy


def draw_p_tree(
    policy: PolicyLike,
    world: WorldLike | None = None,
    *,
    parameters: Parameters = None,
    episodes: int = 100,
    max_steps: int = 30,
    seed: int = 0,
    out: PathLike | None = None,
    overwrite: bool = False,
    **settings: Any,
) -> PTreePolicy:
    """Learn a P-tree from any policy's Q-values, on the states of episodes that those play.

    `world` defaults to the one it was trained in, where its Q-values can be trusted.
    `settings` are those of `PTreeSettings`.
    """
    chosen, policy = PTreeSettings.of(settings), load_run(policy)
    q, (world, _) = q_policy(policy), open_world(world or policy.world, parameters)
    if episodes < 1 or max_steps < 1:
        raise RRLError("a P-tree needs at least one episode, of at least one step")
    seeds = (derived_seed(seed, "p-tree", episode) for episode in range(episodes))
    steps = [step for each in seeds for step in play(world, q.act, max_steps, each).transitions]
    states = dict.fromkeys(step.state for step in steps)
    examples = optimality(states, q.values, chosen.tolerance)
    if all(label == OPTIMAL for _, _, label in examples):
        raise RRLError("these Q-values prefer no action to another, so there is no P-tree to draw")
    drawn = PTreePolicy(q.world, q, Tilde(Language.of(q.world), chosen).classify(examples))
    how = {"episodes": episodes, "steps": len(steps), "seed": seed, "settings": vars(chosen)}
    drawn.record = policy.record | {"p_tree": how}
    if out:
        drawn.save(out, overwrite=overwrite)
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


def _verdict(counts: dict[str, int], _: object) -> str:
    if not counts:
        return "no examples"
    return f"{majority(counts)} [{max(counts.values())}/{sum(counts.values())}]"
