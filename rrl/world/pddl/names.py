"""What a PDDL domain's predicates, types and facts are called in Prolog."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import Any

from rrl.formats.pddl import OBJECT, Atom, PDDLDomain, Problem, Type
from rrl.logic.terms import Compound, show

_RESERVED_TYPES = "number", "term", "any"


def term(name: str, args: Iterable[str]) -> str:
    """Write a term whose arguments are written already."""
    inside = ", ".join(args)
    return f"{show(name)}({inside})" if inside else show(name)


class Names:
    """Names stay as they are, quoted if need be. One that is `taken` gains a `_`.

    A type is also a fluent, which holds for each object of that type.
    """

    def __init__(self, domain: PDDLDomain, taken: Collection[str]) -> None:
        self.domain, self.taken = domain, sorted(taken)
        used = set(domain.predicates)

        def free(name: str, clashes: bool) -> str:
            while clashes:
                name += "_"
                clashes = name in used
            used.add(name)
            return name

        self.predicates = {name: free(name, name in taken) for name in domain.predicates}
        self.types = {
            type_: free(name, name in taken or name in used)
            for type_ in types_of(domain)
            for name in ["_or_".join(type_)]
        }

    def fact(self, atom: Atom) -> str:
        text = term(self.predicates[atom.name], map(show, atom.args))
        return text if atom.holds else f"not({text})"

    def atom(self, fact: Any) -> Atom:
        """Return the atom that `fact` wrote, given as a term."""
        if isinstance(fact, Compound) and fact.name == "not":
            return self.atom(fact.args[0])._replace(holds=False)
        name, args = (fact.name, fact.args) if isinstance(fact, Compound) else (fact, ())
        own = {prolog: pddl for pddl, prolog in self.predicates.items()}
        return Atom(own[name], tuple(map(str, args)))

    def facts(self, problem: Problem) -> list[str]:
        """Return a problem's start, with its types and its goal."""
        types = [
            term(name, [show(thing)])
            for type_, name in self.types.items()
            for thing, own in problem.objects.items()
            if self.domain.within(own, type_)
        ]
        goals = (f"goal({self.fact(atom)})" for atom in problem.goal)
        return [*types, *map(self.fact, problem.init), *goals]


def types_of(domain: PDDLDomain) -> list[Type]:
    """Return the types that become fluents. `object` does only if a parameter needs it."""
    named = [(name,) for name in domain.parents if name != "object"]
    needed = [type_ for action in domain.actions for _, type_ in unchecked(domain, action)]
    return list(dict.fromkeys([*named, *needed]))


def unchecked(domain: PDDLDomain, action: str) -> list[tuple[str, Type]]:
    """Return the parameters that need a test of type: any one precondition may bind them first."""
    ill_typed = {
        atom.name
        for schema in domain.actions.values()
        for atom in schema.effect
        for arg, type_ in zip(atom.args, domain.predicates[atom.name], strict=True)
        if not domain.within((domain.constants | schema.parameters)[arg], type_)
    }
    parameters, precondition, _ = domain.actions[action]
    sure: dict[str, list[bool]] = {name: [] for name in parameters}
    for atom in precondition:
        if atom.holds and atom.name != "=":
            for arg, type_ in zip(atom.args, domain.predicates[atom.name], strict=True):
                if arg in parameters:
                    sure[arg].append(
                        atom.name not in ill_typed and domain.within(type_, parameters[arg])
                    )
    return [
        (name, type_) for name, type_ in parameters.items() if not (sure[name] and all(sure[name]))
    ]


class Sorts:
    """The type that the language of tests gives to each argument of a predicate or action.

    In a domain with no types, arguments that ever share a parameter or an object are of one sort.
    """

    def __init__(self, domain: PDDLDomain, problems: Sequence[Problem]) -> None:
        self._domain = domain
        self._leaders: dict[Hashable, Hashable] = {}
        self._names: dict[Hashable, str] = {}
        self.inferred = len(domain.parents) == 1
        if self.inferred:
            self._infer(problems)

    def of_predicate(self, name: str) -> list[str]:
        return [self._sort(t, (name, i)) for i, t in enumerate(self._domain.predicates[name])]

    def of_action(self, name: str) -> list[str]:
        parameters = self._domain.actions[name].parameters
        return [self._sort(type_, (name, variable)) for variable, type_ in parameters.items()]

    def of_constant(self, name: str) -> str:
        return self._sort(self._domain.constants[name], name)

    def of_type(self, type_: Type) -> str:
        name = (type_ if len(type_) == 1 else OBJECT)[0]
        return f"{name}_" if name in _RESERVED_TYPES else name

    def subtypes(self) -> list[tuple[str, str]]:
        if self.inferred:
            return [(name, "object") for name in self._names.values()]
        return [
            (self.of_type((name,)), self.of_type((parent,)))
            for name, parents in self._domain.parents.items()
            for parent in sorted(parents or OBJECT)
            if name != parent
        ]

    def _sort(self, type_: Type, place: Hashable) -> str:
        if not self.inferred:
            return self.of_type(type_)
        return self._names.get(self._leader(place), "object")

    def _leader(self, place: Hashable) -> Hashable:
        while (above := self._leaders.setdefault(place, place)) != place:
            self._leaders[place] = place = self._leaders[above]
        return place

    def _infer(self, problems: Sequence[Problem]) -> None:
        domain = self._domain
        owned: list[tuple[Hashable, Atom]] = [
            (name, atom)
            for name, (_, precondition, effect) in domain.actions.items()
            for atom in precondition + effect
            if atom.name != "="
        ]
        owned += [(i, atom) for i, each in enumerate(problems) for atom in each.init + each.goal]
        for owner, atom in owned:
            for i, arg in enumerate(atom.args):
                thing = arg if arg in domain.constants else (owner, arg)
                self._leaders[self._leader(thing)] = self._leader((atom.name, i))
        # A sort is named after the parameter that most often stands for it.
        spellings: dict[Hashable, list[str]] = {}
        for name, schema in domain.actions.items():
            for variable in schema.parameters:
                spellings.setdefault(self._leader((name, variable)), []).append(variable[1:])
        for leader, words in spellings.items():
            word = max(words, key=words.count)
            while word in (*self._names.values(), *_RESERVED_TYPES, "object"):
                word += "_"
            self._names[leader] = word
