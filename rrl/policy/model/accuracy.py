"""How often a model is right about transitions that it has not learned from."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from rrl.world.episodes import Transition

STATE, REWARD, END = "next state", "reward", "end"
_RECENT = 10
"""Roughly how many of the latest cases make up recent accuracy."""


class Finding(NamedTuple):
    """What a model made of one predicate in one transition."""

    name: str
    right: bool
    sure: bool
    sayable: bool
    """Whether the new facts name only objects that were there before."""


class Verdict(NamedTuple):
    """What a model expected of a transition, beside what happened."""

    transition: Transition
    acts: float
    reward: float
    end: float
    findings: list[Finding]
    """If the action changed anything: each predicate that changed, or that the model suspected."""
    expects_change: bool
    shapes: list[str]
    """The kinds of change that the model had never seen."""

    @property
    def acted(self) -> bool:
        return self.transition.after.facts != self.transition.state.facts

    @property
    def state_right(self) -> bool:
        """Whether the likeliest next state was the real one."""
        return self.expects_change == self.acted and all(x.right for x in self.findings)

    @property
    def reward_right(self) -> bool:
        return math.isclose(self.reward, self.transition.reward, rel_tol=0.05, abs_tol=1e-9)

    @property
    def end_right(self) -> bool:
        return (self.end > 0.5) == self.transition.after.terminal


class Tally(NamedTuple):
    right: int = 0
    cases: int = 0
    recent: float = 0.0

    @property
    def share(self) -> float:
        return self.right / self.cases

    def plus(self, right: bool) -> "Tally":
        rate = 1 / min(self.cases + 1, _RECENT)
        return Tally(self.right + right, self.cases + 1, self.recent + rate * (right - self.recent))


@dataclass
class Accuracy:
    """A score for the whole next state, each predicate, the reward and the end.

    But for the first, a case is a transition in which something happened or was expected to.
    Otherwise a model that never foresaw a rare reward would seem almost perfect.
    """

    scores: dict[str, Tally] = field(default_factory=dict)

    def add(self, verdict: Verdict) -> None:
        cases = {STATE: verdict.state_right} | {x.name: x.right for x in verdict.findings}
        if verdict.reward or verdict.transition.reward:
            cases[REWARD] = verdict.reward_right
        if verdict.end > 0.5 or verdict.transition.after.terminal:
            cases[END] = verdict.end_right
        for name, right in cases.items():
            self.scores[name] = self.scores.get(name, Tally()).plus(right)

    @property
    def recent(self) -> float:
        """The chance that every part is right, of late; 0 until a reward has been seen.

        Whether an action acts may be pure chance, which is no fault of the model, so the score of
        the whole state is left out.
        """
        parts = {REWARD: Tally()} | self.scores
        return math.prod(score.recent for name, score in parts.items() if name != STATE)

    def __str__(self) -> str:
        width = max(map(len, self.scores), default=0)
        return "\n".join(
            f"{name:<{width}}  {score.share:6.1%} of {score.cases:,}; lately {score.recent:.0%}"
            for name, score in self.scores.items()
        )
