"""The types of a PDDL domain, as the language of tests has them."""

from collections.abc import Hashable, Sequence

from rrl.formats.pddl_model import OBJECT, Atom, PDDLDomain, Problem, Type, atoms

_RESERVED_TYPES = "number", "term", "any"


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
        types = self._domain.predicates.get(name, self._domain.functions.get(name, ()))
        return [self._sort(type_, (name, i)) for i, type_ in enumerate(types)]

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
            for name, schema in domain.actions.items()
            for atom in atoms(schema.condition, *schema.effects)
        ]
        for name, rules in domain.derived.items():
            for rule in rules:
                own = [Atom(name, tuple(rule.parameters)), *atoms(rule.condition)]
                owned += [((name, id(rule)), atom) for atom in own]
        for number, each in enumerate(problems):
            owned += [(number, atom) for atom in (*each.init, *each.values, *atoms(each.goal))]
        for owner, atom in (x for x in owned if x[1].name != "="):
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
