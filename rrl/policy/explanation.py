"""What a policy makes of each legal action in a state. See `prolog/runtime/explanation.pl`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rrl.logic.terms import Compound, Term, show
from rrl.world import Action


@dataclass(frozen=True)
class Verdict:
    action: Action
    rule: int | None
    """The first that proposes it, if any does."""
    tests: list[str]
    """Those of that rule, or on the way through a tree, with bindings and features' values."""
    lost: str | None
    """Why it lost; nothing for the chosen action."""

    def __str__(self) -> str:
        source = f"rule {self.rule}" if self.rule else "tests" if self.tests else ""
        proof = ": ".join(filter(None, [source, ", ".join(self.tests)]))
        verdict = f"loses, since {self.lost}" if self.lost else "chosen"
        return f"{self.action}: {verdict}" + f"\n    {proof}" * bool(proof)


@dataclass(frozen=True)
class Explanation:
    verdicts: list[Verdict]
    """The chosen action, the runner-up, and so on."""

    @classmethod
    def of(cls, terms: Sequence[Any], *, has_rules: bool) -> "Explanation":
        verdicts: list[Verdict] = []
        for action, reasons, cause in terms:
            rule = reasons.pop(0).args[0] if has_rules and reasons else None
            tests = [text for reason in reasons for text in _texts(reason)]
            undecided = has_rules and not (verdicts[0].rule if verdicts else rule)
            verdicts.append(Verdict(action.text, rule, tests, _cause(cause, undecided=undecided)))
        return cls(verdicts)

    def __str__(self) -> str:
        return "\n".join(map(str, self.verdicts))


def _texts(reason: Any) -> list[str]:
    if isinstance(reason, Compound) and reason.name == "ranked_by":
        keys: Any = reason.args[0]
        if isinstance(keys, list):
            return [f"by {key.name} {_shown(key.args[0])}" for key in keys]
    return [_shown(reason)]


def _cause(cause: Term, *, undecided: bool) -> str | None:
    match cause:
        case Compound("other_kind", (rule,)):
            return f"rule {rule} is for other actions"
        case Compound("fails", (rule, test)):
            return f"rule {rule} needs {_shown(test)}"
        case Compound("key", (rule, number, own, best)):
            return f"key {number} of rule {rule} is {own:.12g}, against {best:.12g}"
        case Compound("value", (own, best)):
            return f"its value is {own:.12g}, against {best:.12g}"
        case "tie":
            return f"{'no rule fires' if undecided else 'they tie'}, and it comes later in order"
    return None


def _shown(term: Term) -> str:
    return show(term, lambda _: "_", negation="not")
