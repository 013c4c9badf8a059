"""Conditions and effects, as the goals of a Prolog clause."""

import itertools
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple, TypeAlias

from rrl.formats.pddl_model import (
    OBJECT,
    Atom,
    Chance,
    Comparison,
    Conditional,
    Effect,
    Expression,
    Formula,
    Junction,
    Operation,
    Quantified,
    Type,
    Update,
    Variables,
    binds,
    conjuncts,
    free_variables,
    negated,
    pieces,
)
from rrl.logic.terms import show
from rrl.world.compiling import OneClause, all_of, any_of, term
from rrl.world.pddl.names import Names


class Variable(NamedTuple):
    name: str
    """In Prolog."""
    type: Type


Scope: TypeAlias = Mapping[str, Variable]


class ClauseWriter(OneClause):
    def __init__(self, names: Names) -> None:
        super().__init__("Change", "Changes", "Deleted", "Added", "Reward")
        self.names = names

    def scope(self, variables: Variables, outer: Scope | None = None) -> Scope:
        return {**(outer or {}), **{x: Variable(self.fresh(x), t) for x, t in variables.items()}}

    def fact(self, atom: Atom, scope: Scope, *value: str) -> str:
        return term(self.names.predicates[atom.name], [*self._arguments(atom, scope), *value])

    def query(
        self, parts: Iterable[Formula], scope: Scope, bound: Collection[str], typed: Iterable[str]
    ) -> list[str]:
        """Return goals that bind the free variables of the parts, and each of `typed` to its type.

        They are ordered as a join is: checks as soon as they can run, and then the facts that
        follow from what is bound.
        """
        changing, bound, typed = self.names.domain.changing, set(bound), list(typed)
        pending = [(part, free_variables(part)) for part in parts]
        pending.sort(key=lambda item: _selectivity(item[0], changing))

        def rank(item: tuple[Formula, set[str]]) -> tuple[int, int]:
            part, free = item
            if not (new := len(free - bound)):
                return 0, 0
            if binds(part):
                return (1, new) if new < len(free) else (2, 0)
            is_choice = isinstance(part, Junction) or (
                isinstance(part, Quantified) and not part.is_forall
            )
            return (3, 0) if is_choice else (4, new)

        goals = []
        while pending or typed:
            item = min(pending, key=rank, default=None)
            if checked := [x for x in typed if x in bound]:
                goals += [self._typed(scope[x]) for x in checked if scope[x].type != OBJECT]
                typed = [x for x in typed if x not in bound]
            elif item and rank(item)[0] < 4:
                goals += self._goals(item[0], scope, bound)
                bound |= item[1]
                pending = [each for each in pending if each is not item]
            else:
                goals.append(self._typed(scope[name := min(item[1] - bound) if item else typed[0]]))
                bound.add(name)
                typed = [x for x in typed if x != name]
        return goals

    def amount(self, expression: Expression, scope: Scope, goals: list[str]) -> str:
        """Return an expression in Prolog, and add the goals that read its functions."""
        if isinstance(expression, Atom):
            goals.append(self.fact(expression, scope, value := self.fresh(expression.name)))
            return value
        if isinstance(expression, Operation):
            left, right = (self.amount(part, scope, goals) for part in expression.parts)
            return f"({left} {expression.name} {right})"
        return show(expression)

    def changes(self, effect: Effect, scope: Scope) -> list[str]:
        """Return goals whose solutions bind `Change` to each change of an effect."""
        match effect:
            case Atom():
                return [
                    f"Change = {'add' if effect.holds else 'delete'}({self.fact(effect, scope)})"
                ]
            case Update(operation, function, amount):
                reading: list[str] = []
                value, target = self.amount(amount, scope, reading), self.fact(function, scope)
                kind = operation if function.name in self.names.needs.kept else "count"
                needed = [f"must_have_values({all_of(reading, bracketed=True)})"] * bool(reading)
                return [*needed, f"Change = update({show(kind)}, {target}, {value})"]
            case Chance(outcomes):
                luck, branches = self.fresh("luck"), []
                for upper, (_, own) in zip(
                    itertools.accumulate(p for p, _ in outcomes), outcomes, strict=True
                ):
                    branches.append(
                        f"{luck} < {show(round(upper, 12))} -> {self._each(own, scope)}"
                    )
                return [f"{luck} is random_float", any_of([*branches, "fail"])]
        inner = self.scope(effect.variables, scope)
        bound = scope.keys() - effect.variables.keys()
        goals = self.query(conjuncts(effect.condition), inner, bound, effect.variables)
        if effect.variables and _counts_repeats(effect):
            cases, found = self.fresh("cases"), self.fresh("found")
            names = [inner[x].name for x in effect.variables]
            case, test = f"[{', '.join(names)}]", all_of(goals, bracketed=True)
            goals = [
                f"findall({case}, {test}, {found})",
                f"sort({found}, {cases})",
                f"lists:member({case}, {cases})",
            ]
        return [*goals, self._each(effect.effects, inner)]

    def _each(self, effects: Iterable[Effect], scope: Scope) -> str:
        return any_of([all_of(self.changes(effect, scope)) for effect in effects])

    def _goals(self, formula: Formula, scope: Scope, bound: set[str]) -> list[str]:
        free = free_variables(formula)
        match formula:
            case Atom("=", _, holds):
                return [(" == " if holds else " \\== ").join(self._arguments(formula, scope))]
            case Atom():
                return [("" if formula.holds else "\\+ ") + self.fact(formula, scope)]
            case Comparison(relation, sides):
                goals: list[str] = []
                left, right = (self.amount(side, scope, goals) for side in sides)
                return [*goals, f"{left} {relation} {right}"]
            case Junction(_, parts):
                unbound = sorted(free - bound)
                branches = (
                    self.query(
                        conjuncts(x),
                        scope,
                        bound,
                        [v for v in unbound if v not in free_variables(x)],
                    )
                    for x in parts
                )
                goal = any_of(list(map(all_of, branches)))
            case Quantified(is_forall, variables, body):
                inner, known = self.scope(variables, scope), bound - variables.keys()
                goals = self.query(
                    conjuncts(negated(body) if is_forall else body), inner, known, variables
                )
                if is_forall:
                    return [f"\\+ {all_of(goals, bracketed=True)}"]
                goal = all_of(goals, bracketed=True)
        return [f"once({goal})" if free <= bound else goal]

    def _typed(self, variable: Variable) -> str:
        return term(self.names.types[variable.type], [variable.name])

    def _arguments(self, atom: Atom, scope: Scope) -> list[str]:
        return [scope[arg].name if arg in scope else show(arg) for arg in atom.args]


def _selectivity(formula: Formula, changing: Collection[str]) -> tuple[int, bool]:
    """Facts that change are few, and so the best to begin with."""
    if binds(formula):
        return formula.name not in changing, len(formula.args) == 1
    return 2, False


def _counts_repeats(effect: Conditional) -> bool:
    """Whether it matters how often its condition is met for the same objects."""
    return any(isinstance(piece, Update | Chance) for piece in pieces(effect))
