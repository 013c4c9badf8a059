"""How often a policy that learned from logs makes the logged choice."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tabulate import tabulate

from rrl.errors import RRLError
from rrl.intervals import score_interval
from rrl.policy import Policy
from rrl.runs.changes import changes
from rrl.runs.train import Run
from rrl.world import Episode


class Share(NamedTuple):
    """Only decisions with more than one legal action count."""

    episodes: int
    decisions: int
    agreed: float
    interval: tuple[float, float] | None
    """A 95% confidence interval, if the logged choices are independent given their states."""
    by_chance: float

    @classmethod
    def of(cls, policy: Policy, episodes: Sequence[Episode]) -> "Share":
        steps = [step for x in episodes for step in x.transitions if len(step.state.actions) > 1]
        if not steps:
            return cls(len(episodes), 0, 0, None, 0)
        hits = [float(policy.act(step.state) == step.action) for step in steps]
        chance = statistics.fmean(1 / len(step.state.actions) for step in steps)
        return cls(len(episodes), len(hits), statistics.fmean(hits), score_interval(hits), chance)


@dataclass(frozen=True)
class Agreement:
    held_out: Share
    training: Share
    has_unused_rewards: bool
    changes: str
    before: Share | None
    """If training started from rules: what became of them, and their held-out share."""

    @property
    def is_poor(self) -> bool:
        """Whether guessing might agree as often."""
        return not self.held_out.interval or self.held_out.interval[0] <= self.held_out.by_chance

    def __str__(self) -> str:
        rows = []
        parts = {"held out": self.held_out, "learned from": self.training}
        for name, x in (parts | ({"held out, before": self.before} if self.before else {})).items():
            spread = " (95%: {:.1%} to {:.1%})".format(*x.interval) if x.interval else ""
            shares = [f"{x.agreed:.1%}{spread}", f"{x.by_chance:.1%}"] if x.decisions else ["", ""]
            rows.append([name, f"{x.episodes:,}", f"{x.decisions:,}", *shares])
        heads = ["logs", "episodes", "choices", "agreement", "by chance"]
        verdict = ["The held-out choices do not show that this policy agrees with the logs."]
        notes = ["Nothing was played, so this says nothing of the return."]
        if self.has_unused_rewards:
            notes.append("The rewards were not used: to learn from them, say --learner replay.")
        table = tabulate(rows, heads, "plain", disable_numparse=True)
        return "\n\n".join(
            filter(None, [*verdict * self.is_poor, self.changes, table, "\n".join(notes)])
        )


def agreement(run: Run) -> Agreement:
    """Compare the policy's choices with those in the logs that it learned from, and the rest."""
    if not (logs := run.logs):
        raise RRLError("this run did not learn from logs: see rrl.summarize")
    imitates = run.policy.record["learner"] == "imitation"
    shares = Share.of(run.policy, logs.held_out), Share.of(run.policy, logs.training)
    before = Share.of(run.before, logs.held_out) if run.before else None
    return Agreement(*shares, imitates and logs.has_rewards, changes(run), before)
