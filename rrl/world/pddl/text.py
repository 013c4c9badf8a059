"""A PDDL domain and its problems, written out as a Prolog world."""

import re
import textwrap
from collections import Counter
from collections.abc import Callable, Iterator, Mapping

from rrl.formats.pddl import Atom, Problem
from rrl.formats.templates import filled
from rrl.logic.terms import String, show
from rrl.world.pddl.names import Names, Sorts, term, unchecked

OWN_NAMES = (
    *("goal", "unmet", "settled", "unsettled", "rests_on", "problem", "pddl", "toward"),
    *("reached_first", "type", "max_lookahead", "sprite"),
)


def world_text(names: Names, problems: Mapping[str, Problem], background: str | None) -> str:
    """`background` is the name of a file to include."""
    writer = _Writer(names, problems)
    blocks = [
        f"% The PDDL domain {names.domain.name}. A state holds its own goal, as facts of goal/1.\n",
        *("".join(f"{line}\n" for line in part) for part in writer.parts()),
        filled("pddl_world"),
        f":- include({show(background)}).\n" if background else "",
        *(_problem(name, names.facts(problem)) for name, problem in problems.items()),
        "% The source, against which new problems are read, and its names that Prolog has taken.\n"
        f"pddl({show(String(names.domain.text))}, {show(names.taken)}).\n",
    ]
    return "\n".join(filter(None, blocks))


def _problem(name: str, facts: list[str]) -> str:
    lines = textwrap.wrap(
        " ".join(f"{fact},".replace(", ", ",") for fact in facts)[:-1],
        96,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return f"problem({show(name)}, [\n" + "".join(f"    {line}\n" for line in lines) + "]).\n"


class _Writer:
    def __init__(self, names: Names, problems: Mapping[str, Problem]) -> None:
        self.names, self.domain = names, names.domain
        self.sorts = Sorts(self.domain, list(problems.values()))
        used = {(atom.name, atom.holds) for problem in problems.values() for atom in problem.goal}
        self.goals = sorted(used)
        self.changing = {a.name for schema in self.domain.actions.values() for a in schema.effect}

    def parts(self) -> list[Iterator[str]]:
        return [
            self.types(),
            self.declarations(),
            *map(self.action, self.domain.actions),
            self.derived(),
        ]

    def pattern(self, name: str, args: list[str], holds: bool = True) -> str:
        text = term(self.names.predicates[name], args)
        return text if holds else f"not({text})"

    def declared(self, name: str, holds: bool = True) -> str:
        return self.pattern(name, list(map(show, self.sorts.of_predicate(name))), holds)

    def types(self) -> Iterator[str]:
        domain, sorts = self.domain, self.sorts
        yield from (f"subtype({show(sub)}, {show(above)})." for sub, above in sorts.subtypes())
        yield from (f"constant({show(sorts.of_constant(c))}, {show(c)})." for c in domain.constants)
        places = [type_ for types in domain.predicates.values() for type_ in types]
        places += [t for schema in domain.actions.values() for t in schema.parameters.values()]
        for type_, name in self.names.types.items():
            # Tests need not ask for a type that no argument leaves open.
            open_ = any(domain.overlap(p, type_) and not domain.within(p, type_) for p in places)
            yield f"fluent({term(name, [show(sorts.of_type(type_)) if open_ else 'term'])})."

    def declarations(self) -> Iterator[str]:
        yield from (f"fluent({self.declared(name)})." for name in self.domain.predicates)
        yield from (f"fluent(goal({self.declared(*goal)}))." for goal in self.goals)
        yield "fluent(goal(term))."
        yield from (f"background(unmet({self.declared(*goal)}))." for goal in self.goals)
        firsts = {sort for name, _ in self.goals for sort in self.sorts.of_predicate(name)[:1]}
        yield from (f"background(settled(+{show(sort)}))." for sort in sorted(firsts))
        for name in self.domain.actions:
            yield f"action({term(name, map(show, self.sorts.of_action(name)))})."

    def action(self, name: str) -> Iterator[str]:
        parameters, precondition, effect = self.domain.actions[name]
        types = [(self.names.types[type_], each) for each, type_ in unchecked(self.domain, name)]
        # Facts that change are few, and so the best to bind parameters with.
        binders = [atom for atom in precondition if atom.holds and atom.name != "="]
        checks = [atom for atom in precondition if atom not in binders]
        binders.sort(key=lambda atom: (atom.name not in self.changing, len(atom.args) == 1))

        spell = _spelling(list(parameters), [*precondition, Atom("", tuple(v for _, v in types))])
        goals = [self.goal(atom, spell) for atom in binders]
        goals += [term(type_, [spell(variable)]) for type_, variable in types]
        goals += [self.goal(atom, spell) for atom in checks]
        body = ",\n    ".join(goals or ["true"])
        yield f"legal({term(name, map(spell, parameters))}) :-\n    {body}."

        spell = _spelling(list(parameters), effect)
        deleted, added = (
            ", ".join(
                self.pattern(a.name, list(map(spell, a.args))) for a in effect if a.holds == h
            )
            for h in (False, True)
        )
        head = term(name, map(spell, parameters))
        yield f"effect({head},\n       [{deleted}],\n       [{added}])."

    def goal(self, atom: Atom, spell: Callable[[str], str]) -> str:
        args = list(map(spell, atom.args))
        if atom.name == "=":
            return (" == " if atom.holds else " \\== ").join(args)
        return ("" if atom.holds else "\\+ ") + self.pattern(atom.name, args)

    def derived(self) -> Iterator[str]:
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


def _spelling(parameters: list[str], atoms: list[Atom]) -> Callable[[str], str]:
    """Return how a clause writes each argument: `?loc-to` is `LocTo`, or `_` if no atom has it."""
    used = {arg for atom in atoms for arg in atom.args}
    words = {p: "".join(map(str.capitalize, re.findall("[a-z0-9]+", p))) for p in parameters}
    counts = Counter(words.values())
    for number, (parameter, word) in enumerate(words.items(), 1):
        words[parameter] = (
            "_" if parameter not in used else word if counts[word] == 1 else f"{word}_{number}"
        )
    return lambda arg: words.get(arg) or show(arg)
