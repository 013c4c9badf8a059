"""What a PDDL domain's predicates, types and facts are called in Prolog."""

from collections.abc import Collection
from functools import partial
from typing import Any

from rrl.formats.pddl_model import (
    Atom,
    Comparison,
    Conditional,
    Expression,
    Formula,
    Junction,
    Operation,
    PDDLDomain,
    Problem,
    Quantified,
    Type,
    Update,
    atoms,
    binds,
    conjuncts,
    leaves,
    pieces,
)
from rrl.logic.terms import Compound, show
from rrl.world.compiling import free_name, term
from rrl.world.pddl.needs import Needs, weights


class Names:
    """Names stay as they are, quoted if need be. One that is `taken` gains a `_`.

    A type is also a fluent, which holds for each object of that type. So is a function, with
    its value as one more argument.
    """

    def __init__(self, domain: PDDLDomain, taken: Collection[str], needs: Needs) -> None:
        self.domain, self.taken, self.needs = domain, sorted(taken), needs
        used = {*domain.predicates, *needs.kept}
        free = partial(free_name, used=used)
        self.predicates = {name: free(name, name in taken) for name in domain.predicates}
        for name in domain.functions:
            self.predicates[name] = free(name, name in taken) if name in needs.kept else name
        self.types = {
            type_: free(name, name in taken or name in used)
            for type_ in types_of(domain)
            for name in ["_or_".join(type_)]
        }

    def fact(self, atom: Atom, *value: float) -> str:
        text = term(self.predicates[atom.name], [*map(show, atom.args), *map(show, value)])
        return text if atom.holds else f"not({text})"

    def formula(self, whole: Formula | Expression) -> str:
        """Write a ground goal as `prolog/templates/pddl_formulas.pl` reads it."""
        if isinstance(whole, Atom):
            return (
                f"value({self.fact(whole)})"
                if whole.name in self.domain.functions
                else self.fact(whole)
            )
        if isinstance(whole, Junction):
            return (
                f"{'and' if whole.is_and else 'or'}([{', '.join(map(self.formula, whole.parts))}])"
            )
        if isinstance(whole, Comparison | Operation):
            return term(whole[0], map(self.formula, whole.parts))
        assert not isinstance(whole, Quantified)
        return show(whole)

    def source(self, goal: Any) -> str:
        """Return in PDDL the goal that `formula` wrote, given as a term."""
        if not isinstance(goal, Compound | str):
            return str(goal)
        name, args = (goal.name, goal.args) if isinstance(goal, Compound) else (goal, ())
        own = {prolog: pddl for pddl, prolog in self.predicates.items()}
        if name in own and all(isinstance(arg, str) for arg in args):
            return str(Atom(own[name], tuple(map(str, args))))
        if name == "value":
            return self.source(args[0])
        parts: Any = args[0] if name in ("and", "or") else args
        return str(Atom({"=<": "<=", "=:=": "="}.get(name, name), tuple(map(self.source, parts))))

    def facts(self, problem: Problem, goals: list[Formula]) -> list[str]:
        """Return a problem's start, with its types, its ground goals, and what it pays for."""
        domain, needs = self.domain, self.needs
        needs.must_suit(problem, domain, goals)
        facts = [
            term(name, [show(thing)])
            for type_, name in self.types.items()
            for thing, own in problem.objects.items()
            if domain.is_a(own, type_)
        ]
        facts += map(self.fact, problem.init)
        values = {
            Atom(x): 0.0 for x in ("total-cost", "reward") if x in domain.functions
        } | problem.values
        facts += [
            self.fact(x, _whole(value)) for x, value in values.items() if x.name in needs.kept
        ]
        facts += [f"goal({self.formula(goal)})" for goal in goals]
        if needs.pay == "metric":
            prices = weights(problem, domain).items()
            facts += [f"price({self.fact(x)}, {show(_whole(price))})" for x, price in prices]
            facts += [f"goal_reward({show(problem.goal_reward)})"] * bool(problem.goal_reward)
        return facts


def _whole(number: float) -> float:
    return int(number) if number == int(number) else number


def types_of(domain: PDDLDomain) -> list[Type]:
    """Return the types that become fluents. `object` does only if a variable needs it."""
    named = [(name,) for name in domain.parents if name != "object"]
    needed = [
        domain.actions[name].parameters[x] for name, own in unchecked(domain).items() for x in own
    ]
    needed += [
        t for rules in domain.derived.values() for rule in rules for t in rule.parameters.values()
    ]
    wholes = (x for schema in domain.schemas for x in (schema.condition, *schema.effects))
    scopes = (
        x for whole in wholes for x in pieces(whole) if isinstance(x, Quantified | Conditional)
    )
    needed += [type_ for each in scopes for type_ in each.variables.values()]
    return list(dict.fromkeys([*named, *needed]))


def unchecked(domain: PDDLDomain) -> dict[str, list[str]]:
    """Return each action's parameters that need a test of type: any precondition may bind them."""
    signatures, found = domain.predicates | domain.functions, {}
    ill_typed = set(domain.derived)
    for schema in domain.actions.values():
        for change, scope in leaves(schema.effects, domain.constants | schema.parameters):
            if isinstance(change, Atom):
                places = zip(change.args, signatures[change.name], strict=True)
                ill_typed.update(change.name for x, t in places if not domain.within(scope[x], t))
    for name, (parameters, condition, effects, _) in domain.actions.items():
        binders = list(filter(binds, conjuncts(condition)))
        bound = {arg for atom in binders for arg in atom.args}
        for atom in binders + atoms(*(x for x in effects if isinstance(x, Update))):
            for arg, type_ in zip(atom.args, signatures[atom.name], strict=True):
                if arg in parameters and (
                    atom.name in ill_typed or not domain.within(type_, parameters[arg])
                ):
                    bound.discard(arg)
        found[name] = [parameter for parameter in parameters if parameter not in bound]
    return found
