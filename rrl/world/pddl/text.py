"""A PDDL domain and its problems, written out as a Prolog world."""

from collections.abc import Iterator, Mapping
from itertools import islice

from rrl.formats.pddl_model import (
    TOTAL_COST,
    Atom,
    Effect,
    Formula,
    Outcome,
    Problem,
    Schema,
    Update,
    atoms,
    conjuncts,
    outcomes_of,
)
from rrl.formats.templates import filled
from rrl.logic.terms import String, show
from rrl.world.compiling import problem_clause, term
from rrl.world.domain import Origin
from rrl.world.pddl.clauses import ClauseWriter, Scope
from rrl.world.pddl.names import Names, unchecked
from rrl.world.pddl.sorts import Sorts

MAX_OUTCOMES = 16
"""Of an action that gets a clause for each."""
OWN_NAMES = (
    *("goal", "unmet", "settled", "unsettled", "rests_on", "problem", "pddl", "toward"),
    *("reached_first", "type", "max_lookahead", "sprite", "pddl_needs"),
)
LATER_NAMES = (
    *("change", "changes_made", "new_value", "updated", "must_have_values", "price", "goal_reward"),
    *("is_formula", "formula_holds", "formula_value"),
)
"""Those that only a world beyond STRIPS has."""


def world_text(
    names: Names,
    problems: Mapping[str, Problem],
    goals: Mapping[str, list[Formula]],
    background: str | None,
) -> tuple[str, list[Origin]]:
    """Also say where each part comes from. `goals` are ground; `background` names a file."""
    writer, domain, needs = _Writer(names, problems, goals), names.domain, names.needs
    title = (
        f"% The PDDL domain {show(domain.name)}. A state holds its own goal, as facts of goal/1."
    )
    blocks = [
        (1, [title, ":- style_check(-singleton)."]),
        (1, [*writer.types()]),
        (1, [*writer.declarations()]),
        *((x.line, writer.action(name, x)) for name, x in domain.actions.items()),
        *(
            (x.line, [writer.rule(name, x)])
            for name, rules in domain.derived.items()
            for x in rules
        ),
        (1, [*writer.unmet()]),
        (1, [filled("pddl_world"), *writer.payment()]),
        (1, [filled("pddl_formulas")] * needs.has_formulas),
        (
            1,
            [":- style_check(+singleton).", f":- include({show(background or '')})."]
            * bool(background),
        ),
    ]
    placed = [(domain.path, line, lines) for line, lines in blocks]
    placed += [
        (x.path, 1, [problem_clause(name, names.facts(x, goals[name]))])
        for name, x in problems.items()
    ]
    source = [
        "% The source, against which new problems are read, and its names that Prolog has taken.",
        f"pddl({show(String(domain.text))}, {show(names.taken)}).",
        f"pddl_needs({show(list(needs))}).",
    ]
    texts, origins, first = [], [], 1
    for path, line, lines in [*placed, (domain.path, 1, source)]:
        if lines:
            texts.append("".join(f"{each.rstrip()}\n" for each in lines) + "\n")
            origins.append(Origin(first, str(path), line))
            first += texts[-1].count("\n")
    return "".join(texts), origins


class _Writer:
    def __init__(
        self, names: Names, problems: Mapping[str, Problem], goals: Mapping[str, list[Formula]]
    ) -> None:
        self.names, self.domain, self.needs = names, names.domain, names.needs
        self.sorts = Sorts(self.domain, list(problems.values()))
        literals = (x for own in goals.values() for x in own if isinstance(x, Atom))
        self.goals = sorted({(goal.name, goal.holds) for goal in literals})
        self.unchecked = unchecked(self.domain)

    def pattern(self, name: str, args: list[str], holds: bool = True) -> str:
        text = term(self.names.predicates[name], args)
        return text if holds else f"not({text})"

    def declared(self, name: str, holds: bool = True) -> str:
        value = ["number"] * (name in self.domain.functions)
        return self.pattern(name, [*map(show, self.sorts.of_predicate(name)), *value], holds)

    def types(self) -> Iterator[str]:
        domain, sorts = self.domain, self.sorts
        yield from (f"subtype({show(sub)}, {show(above)})." for sub, above in sorts.subtypes())
        yield from (f"constant({show(sorts.of_constant(c))}, {show(c)})." for c in domain.constants)
        places = {type_ for types in domain.predicates.values() for type_ in types}
        places |= {t for schema in domain.actions.values() for t in schema.parameters.values()}
        for type_, name in self.names.types.items():
            # Tests need not ask for a type that no argument leaves open.
            open_ = any(domain.overlap(p, type_) and not domain.within(p, type_) for p in places)
            yield f"fluent({term(name, [show(sorts.of_type(type_)) if open_ else 'term'])})."

    def declarations(self) -> Iterator[str]:
        for name in (*self.domain.predicates, *self.needs.kept):
            kind = "background" if name in self.domain.derived else "fluent"
            yield f"{kind}({self.declared(name)})."
        yield from (f"fluent(goal({self.declared(*goal)}))." for goal in self.goals)
        yield "fluent(goal(term))."
        yield from (f"background(unmet({self.declared(*goal)}))." for goal in self.goals)
        firsts = {sort for name, _ in self.goals for sort in self.sorts.of_predicate(name)[:1]}
        yield from (f"background(settled(+{show(sort)}))." for sort in sorted(firsts))
        for name in self.domain.actions:
            yield f"action({term(name, map(show, self.sorts.of_action(name)))})."
        for name in self.domain.derived:
            arity = len(self.domain.predicates[name])
            yield f":- table ({show(self.names.predicates[name])})/{arity}."

    def rule(self, name: str, rule: Schema) -> str:
        writer = ClauseWriter(self.names)
        scope = writer.scope(rule.parameters)
        goals = writer.query(conjuncts(rule.condition), scope, (), rule.parameters)
        return writer.clause(self.pattern(name, [x.name for x in scope.values()]), goals)

    def action(self, name: str, schema: Schema) -> list[str]:
        """Plain effects are plain lists, from which the learner can reason backwards."""
        writer, effects = ClauseWriter(self.names), self._counted(schema.effects)
        scope = writer.scope(schema.parameters)
        head = term(name, (variable.name for variable in scope.values()))
        goals = writer.query(conjuncts(schema.condition), scope, (), self.unchecked[name])
        # An action that would read a function with no value does not apply.
        read = (
            atoms(x.amount if x.operation == "assign" else x)
            for x in effects
            if isinstance(x, Update)
        )
        goals += dict.fromkeys(
            writer.fact(atom, scope, "_")
            for own in read
            for atom in own
            if atom.name in self.needs.kept
        )
        clauses = [writer.clause(f"legal({head})", goals or ["true"])]
        if outcomes := self._plain_outcomes(effects):
            for i, (chance, own) in enumerate(outcomes):
                left = sum(p for p, _ in outcomes[i:])
                draw = [f"random_float < {show(round(chance / left, 12))}", "!"] * (chance < left)
                clauses.append(self._plain_effect(writer, head, own, scope, draw))
            return clauses
        changes = [
            writer.clause(f"change({head}, Change)", writer.changes(x, scope)) for x in effects
        ]
        general = [
            f"findall(Change, change({head}, Change), Changes)",
            "changes_made(Changes, Deleted, Added, Reward)",
        ]
        return [
            *clauses,
            writer.clause(f"effect({head}, Deleted, Added, Reward)", general),
            *changes,
        ]

    def _counted(self, effects: list[Effect]) -> list[Effect]:
        """Leave out what is added to a function that nothing reads or pays for."""
        paid = {"goal": (), "cost": [TOTAL_COST.name], "metric": self.domain.functions}[
            self.needs.pay
        ]
        matter = {*self.needs.kept, *paid}
        return [x for x in effects if not isinstance(x, Update) or x.function.name in matter]

    def _plain_outcomes(self, effects: list[Effect]) -> list[Outcome]:
        """Return each way that chance may fall, if they are few and all are plain."""

        def is_plain(effect: Effect) -> bool:
            if not isinstance(effect, Update):
                return isinstance(effect, Atom)
            is_defined = effect in effects or not any(atoms(effect.amount))
            return is_defined and effect.function.name not in self.needs.kept

        found = [(p, self._counted(x)) for p, x in islice(outcomes_of(effects), MAX_OUTCOMES + 1)]
        are_plain = all(is_plain(x) for _, own in found for x in own)
        return (
            found if are_plain and len(found) <= MAX_OUTCOMES and self.needs.pay != "metric" else []
        )

    def _plain_effect(
        self, writer: ClauseWriter, head: str, effects: list[Effect], scope: Scope, draw: list[str]
    ) -> str:
        facts = [x for x in effects if isinstance(x, Atom)]
        lists = "".join(
            f",\n       [{', '.join(writer.fact(x, scope) for x in facts if x.holds == holds)}]"
            for holds in (False, True)
        )
        if self.needs.pay == "goal":
            return writer.clause(f"effect({head}{lists})", draw)
        goals = list(draw)
        costs = [writer.amount(x.amount, scope, goals) for x in effects if isinstance(x, Update)]
        goals.append(f"Reward is 0 - ({' + '.join(costs) or 0})")
        return writer.clause(f"effect({head}{lists},\n       Reward)", goals)

    def payment(self) -> Iterator[str]:
        if self.needs.pay == "goal":
            yield "reward(_, 1) :- terminal."
        if self.needs.pay == "metric":
            yield "fluent(price(term, term)).\nfluent(goal_reward(term))."
            yield "reward(_, Reward) :- goal_reward(Reward), terminal."
        actions = self.domain.actions.values()
        if not all(self._plain_outcomes(self._counted(x.effects)) for x in actions):
            prices = {"goal": "price(_, _) :- fail.", "cost": "price('total-cost', 1)."}
            yield prices.get(self.needs.pay, "")
            yield filled("pddl_changes")

    def unmet(self) -> Iterator[str]:
        """Any predicate may be in a new problem's goal, but tests know only those seen in one."""
        for holds in (True, False):
            for name, types in self.domain.predicates.items():
                args = [f"X{i + 1}" for i in range(len(types))]
                goal, now = self.pattern(name, args, holds), self.pattern(name, args)
                test = f"\\+ {now}" if holds else now
                yield f"unmet({goal}) :- goal({goal}), {test}."
        yield "\n:- dynamic unsettled/1, rests_on/2."
        for name, holds in self.goals:
            if arity := len(self.domain.predicates[name]):
                goal = self.pattern(name, ["X", *"_" * (arity - 1)], holds)
                yield f"unsettled(X) :- unmet({goal})."
            if arity == 2 and holds:
                yield f"rests_on(X, Y) :- {self.pattern(name, ['X', 'Y'])}."
