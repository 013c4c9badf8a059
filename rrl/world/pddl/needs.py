"""What a domain and its training problems need of their world, which later problems must suit."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rrl.errors import RRLError
from rrl.formats.pddl_model import (
    REWARD,
    TOTAL_COST,
    TOTAL_TIME,
    Atom,
    Comparison,
    Formula,
    PDDLDomain,
    Problem,
    Update,
    atoms,
    pieces,
)


class Needs(NamedTuple):
    pay: str = "goal"
    """`goal` for a reward of 1 there; `cost` for `total-cost`; `metric` if facts give prices."""
    kept: Sequence[str] = ()
    """The functions whose values are facts. Any other is only ever added to."""
    has_formulas: bool = False
    """Whether a goal may be more than a literal."""

    @classmethod
    def of(
        cls, domain: PDDLDomain, problems: Sequence[Problem], goals: Sequence[Formula]
    ) -> "Needs":
        wholes = [
            *goals,
            *(x for schema in domain.schemas for x in (schema.condition, *schema.effects)),
        ]
        read: list[Atom] = []
        for piece in (piece for whole in wholes for piece in pieces(whole)):
            if isinstance(piece, Comparison):
                read += atoms(piece)
            elif isinstance(piece, Update):
                read += atoms(piece.amount if piece.operation == "increase" else piece)
        kept = sorted({atom.name for atom in read})
        pays = {_pay(problem, domain) for problem in problems}
        is_costed = "cost" in pays and "metric" not in pays and TOTAL_COST.name not in kept
        pay = "goal" if pays == {"goal"} else "cost" if is_costed else "metric"
        return cls(pay, kept, not all(isinstance(goal, Atom) for goal in goals))

    def must_suit(self, problem: Problem, domain: PDDLDomain, goals: Sequence[Formula]) -> None:
        formulas = [goal for goal in goals if not isinstance(goal, Atom)]
        read = {atom.name for atom in atoms(*formulas)} & domain.functions.keys()
        if self.pay != "metric" and _pay(problem, domain) not in ("goal", self.pay):
            novelty = "a metric or a goal reward"
        elif formulas and not self.has_formulas:
            novelty = "a goal with a choice, a number or a part that cannot hold"
        elif missing := read.difference(self.kept):
            novelty = f"a goal about {min(missing)}"
        else:
            return
        raise RRLError(
            f"{problem.path}: it has {novelty}, unlike the problems that were trained on"
        )


def weights(problem: Problem, domain: PDDLDomain) -> Mapping[Atom, float]:
    """With no metric, a problem is judged by its rewards, if it has any, and else by its length."""
    if problem.metric:
        return problem.metric
    return (
        {REWARD: -1} if problem.goal_reward or REWARD.name in domain.changing else {TOTAL_TIME: 1}
    )


def _pay(problem: Problem, domain: PDDLDomain) -> str:
    if (own := weights(problem, domain)) == {TOTAL_TIME: 1} and not problem.goal_reward:
        return "goal"
    return "cost" if own == {TOTAL_COST: 1} and not problem.goal_reward else "metric"
