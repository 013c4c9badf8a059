"""A policy that looks ahead in a learned model (section 3.2 of the poster)."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

from rrl.errors import RRLError
from rrl.formats.files import PathLike
from rrl.formats.templates import filled
from rrl.induction.tree import Tree
from rrl.logic.terms import show
from rrl.policy.loading import load_run
from rrl.policy.model import Model
from rrl.policy.trees import TreePolicy
from rrl.settings import Settings, setting
from rrl.world import World


@dataclass(frozen=True, kw_only=True)
class LookaheadSettings(Settings):
    depth: int = setting(2, "steps to look ahead; 0 for none", high=10)
    rewards: int = setting(10, "M: rewards sampled for each action", low=1, high=1000)
    states: int = setting(3, "N: next states sampled for each reward", low=1, high=100)
    breadth: int = setting(30, "most actions to look ahead from, the best by the Q-tree", low=1)
    width: int = setting(3, "most actions to follow in an imagined state", low=1)
    share: bool = setting(True, "work out equal samples and states once; changes only the speed")
    min_accuracy: float = setting(
        0.8, "the model's recent accuracy below which it is unused", high=1
    )
    max_trust: float = setting(0.9, "most weight of lookahead; the Q-tree has the rest", high=1)


class LookaheadPolicy(TreePolicy):
    """Takes the action with the best `trust * lookahead + (1 - trust) * Q`."""

    kind = "lookahead"
    stored: ClassVar[dict[str, Any]] = {"q_tree": Tree, "discount": float}

    def __init__(
        self, world: World, q_tree: Tree, model: Model, settings: LookaheadSettings, discount: float
    ) -> None:
        super().__init__(world, q_tree)
        self.model, self.settings, self.discount = model, settings, discount
        self.trust = trust(model, settings)

    def __str__(self) -> str:
        if self.trust:
            how = f"Looks ahead to depth {self.settings.depth}, with trust {self.trust:g}, to this"
        else:
            how = "Does not look ahead, and acts by this"
        return f"{how} Q-tree:\n\n{self.q_tree}\n\n{self.model}"

    def clauses(self) -> str:
        if not self.trust:
            return f"{self.q_tree.clauses()}\n{self.model.clauses}"
        options = self._settings() | {"discount": self.discount}
        del options["min_accuracy"], options["max_trust"]
        return (
            filled(
                "model_lookahead",
                options=", ".join(f"{name}({show(value)})" for name, value in options.items()),
                trust=self.trust,
                rest=round(1 - self.trust, 2),
                tree=self.q_tree.clauses("tree_value"),
            )
            + f"\n{self.model.clauses}"
        )

    def _settings(self) -> dict[str, Any]:
        return {name: getattr(self.settings, name) for name in LookaheadSettings.names()}

    def with_settings(self, **settings: Any) -> "LookaheadPolicy":
        """Return the same trees, searched another way, as in `with_settings(depth=3)`."""
        changed = LookaheadSettings.of(self._settings() | settings)
        return LookaheadPolicy(self.world, self.q_tree, self.model, changed, self.discount)

    def to_data(self) -> dict[str, Any]:
        return super().to_data() | {"model": self.model.to_data(), "settings": self._settings()}

    @classmethod
    def from_data(cls, world: World, data: dict[str, Any], **more: Any) -> Self:
        model, settings = (
            Model.from_data(world, data["model"]),
            LookaheadSettings(**data["settings"]),
        )
        return super().from_data(world, data, model=model, settings=settings)


def load_model(path: PathLike) -> Model:
    """Return the model that a run of the `model` learner saved."""
    policy = load_run(path)
    if not isinstance(policy, LookaheadPolicy):
        raise RRLError(f"{path} has no model: train with `--learner model`")
    return policy.model


def trust(model: Model, settings: LookaheadSettings) -> float:
    """Return the weight of lookahead: the chance that the model is right at every step of it.

    The Q-tree keeps a share even then. It sees the action itself, so it breaks the tie where the
    states that two actions lead to look alike to it.
    """
    accuracy = model.accuracy.recent
    usable = settings.depth and accuracy >= settings.min_accuracy
    return round(min(accuracy**settings.depth, settings.max_trust), 2) if usable else 0.0
