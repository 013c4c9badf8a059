"""Enumerating the features of objects and of states, the cheapest first.

A feature is dropped if a cheaper one agrees with it on all the sample states. Each constructor has
a quota at each cost, so that no one of them crowds out the rest.
"""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from rrl import engine
from rrl.features.candidates import Language
from rrl.features.derived import constructors as make
from rrl.features.derived import points, sources
from rrl.features.derived.feature import STATE, Feature
from rrl.features.derived.sheet import Sheet, Sorts
from rrl.world import State

QUOTAS = {2: 300, 3: 200, 4: 110, 5: 70, 6: 50}
"""The features that each constructor may try, by their cost."""
SOURCE_QUOTA = 12
"""The same for each kind of source beyond the declared ones, since sources are slow to read."""
FAR = 4
"""In a local grammar, what it costs more to ask about all of a state's objects."""


class Grammar:
    def __init__(
        self,
        language: Language,
        states: Sequence[State],
        most: int = max(QUOTAS),
        *,
        is_local: bool = False,
    ) -> None:
        """Find the features that cost up to `most`. The sheet that it leaves open has `states`.

        If it `is_local`, looking at the one object of its kind is free, and at all objects dear.
        """
        self._is_local = is_local
        self.sorts = sorts = Sorts(language)
        self._all = {sorts.numbers[t]: make.everything(t) for t in sorts.objects}
        self._members = {sorts.numbers[t]: make.members(t) for t in sorts.objects}
        self._homes = {sorts.numbers[t]: make.home(t) for t in sorts.objects}
        fixed = [*self._all.values(), *self._members.values(), *self._homes.values()]
        self.legal = [
            sources.legal(root, v)
            for root in language.roots
            for v in root.head.variables
            if root.types[v] in sorts.numbers
        ]
        """With the free sources, these find the objects."""
        first = [
            *sources.declared(language.bias, FAR * is_local),
            *self.legal,
            sources.legal_count(),
        ]
        first += [f for type_ in sorts.objects for f in sources.inside(type_)]
        self._begin(Sheet(language, sorts, fixed + first, states))
        self._keep(first)
        self.finders = [
            f
            for f in first
            if f.is_free and f in self._widths and not f.is_number and f.types != (STATE,)
        ]
        several = [f for f in first if f.is_number and len(f.types) == 1 and self._widths[f] > 1]
        second = [
            f
            for group in self._more_sources(language, several)
            for f in itertools.islice(group, SOURCE_QUOTA)
        ]
        read = sorted([*self.features, *second], key=lambda f: f.cost)
        self._begin(Sheet(language, sorts, fixed + self.finders + read, states))
        for cost in range(1, most + 1):
            self._keep([f for f in read if f.cost == cost])
            if cost == 1:
                self._singles = self._singletons()
                self._anchors = _moving(self._singles, language, states) if is_local else []
            self._keep(
                [
                    f
                    for group in self._derived(cost)
                    for f in itertools.islice(group, QUOTAS.get(cost, 100))
                ]
            )

    def _begin(self, sheet: Sheet) -> None:
        self.sheet, self._widths = sheet, sheet.widths
        self.features: list[Feature] = []
        self._kept: dict[tuple[int, bool, int], list[Feature]] = defaultdict(list)
        every = list(self._all.values())
        self._seen = {
            (self.sorts.of(f), False, digest)
            for f, (digest, _) in zip(every, sheet.summaries(every), strict=True)
        }

    def _keep(self, features: Sequence[Feature]) -> None:
        for f, (digest, values) in zip(features, self.sheet.summaries(features), strict=True):
            key, is_relation = (self.sorts.of(f), f.is_number, digest), len(f.types) == 2
            is_function = is_relation or not f.is_number or self._widths.get(f, 1) == 1
            if (
                values > (f.is_number and not is_relation and f.cost > 1)
                and is_function
                and key not in self._seen
            ):
                self._seen.add(key)
                self.features.append(f)
                self._kept[len(f.types), f.is_number, f.cost].append(f)

    def _singletons(self) -> list[Feature]:
        """Return the declared concepts that never have two members."""
        concepts = [c for c in self._concepts(1) if c.is_free and c.types != (STATE,)]
        counts = self.sheet.values([make.count(self._members[self._sort(c)], c) for c in concepts])
        return [c for c, column in zip(concepts, counts, strict=True) if column.max() == 1]

    def _sort(self, feature: Feature, place: int = 0) -> int:
        return self.sorts.numbers[feature.types[place]]

    def _concepts(self, cost: int, sort: int = 0) -> list[Feature]:
        found = self._kept[1, False, cost] if cost else list(self._all.values())
        return [c for c in found if sort in (0, self._sort(c))]

    def _numbers(self, cost: int, sort: int = 0) -> list[Feature]:
        return [f for f in self._kept[1, True, cost] if sort in (0, self._sort(f))]

    def _relations(self, most: int, *, weighted: bool = False) -> list[Feature]:
        return [r for cost in range(1, most + 1) for r in self._kept[2, weighted, cost]]

    def _links(self, most: int, *, weighted: bool = False) -> list[Feature]:
        return [
            r for r in self._relations(most, weighted=weighted) if self._sort(r) == self._sort(r, 1)
        ]

    def _more_sources(self, language: Language, several: list[Feature]) -> list[Iterable[Feature]]:
        """Return those that are made of declared features."""
        relations, links = self._relations(1), self._links(1)
        forward = [r for r in relations if r.is_free and not r.reverses]
        free = [c for c in self._concepts(1) if c.is_free and c.types != (STATE,)]
        numbers = [f for f in self._numbers(1) if f.types != (STATE,)]
        alike = [
            (r, s)
            for r, s in itertools.permutations(relations, 2)
            if self.sorts.of(r) == self.sorts.of(s) and r.name != s.name
        ]
        siblings = [sources.siblings(r) for r in forward if self._widths[r] == 1 and r not in links]
        return [
            (g for f in several for g in sources.summaries(f)),
            (
                x
                for r, s in alike
                if r in forward and not s.reverses
                for x in sources.combined(r, s)
            ),
            (
                sources.agreement(r, s)
                for r, s in alike
                if r in links and bool(r.reverses) == bool(s.reverses)
            ),
            (
                sources.longest(r, f)
                for r in links
                for f in numbers
                if self._sort(r) == self._sort(f)
            ),
            (
                sources.cheapest(c, r)
                for r in self._links(1, weighted=True)
                for c in free
                if self._sort(r) == self._sort(c)
            ),
            siblings,
            (
                x
                for r in [*siblings, *(r for r in links if r in forward)]
                for f in numbers
                if self._sort(r) == self._sort(f)
                for x in sources.rising(r, f)
            ),
            (x for f in numbers if f.is_free for x in sources.following(f)),
            self._grid_distances(language, free),
            (r for c in self._singletons() for r in sources.anchored(language.bias, c)),
        ]

    def _grid_distances(self, language: Language, concepts: list[Feature]) -> Iterator[Feature]:
        found = list(points.declared_points(language.bias))
        of_state = [point for point in found if point.type == STATE]
        for point, other in itertools.combinations(of_state, 2):
            yield points.grid_distance(point, other, 2)
        inside = [f for f in self._numbers(2) if f.types != (STATE,)]
        found += [
            points.compound_point(x, y) for x, y in itertools.pairwise(inside) if x.types == y.types
        ]
        for point in (point for point in found if point.type != STATE):
            own = (
                points.among(point, c)
                for c in concepts
                if self._sort(c) == self.sorts.numbers[point.type]
            )
            yield from (points.grid_distance(point, other, 4) for other in (*of_state, *own))

    def _derived(self, cost: int) -> Iterator[Iterable[Feature]]:
        """Yield, for each constructor, the features of just this cost."""
        concepts, numbers, sort = self._concepts, self._numbers, self._sort
        relations, members = self._relations(cost), self._members
        functions = [r for r in relations if self._widths[r] == 1]
        others = [r for r in relations if self._widths[r] > 1]

        def pairs(total: int) -> Iterator[tuple[Feature, Feature]]:
            for first in range(1, total // 2 + 1):
                for index, c in enumerate(concepts(first)):
                    rest = concepts(total - first, sort(c))
                    yield from (
                        (c, d)
                        for d in rest
                        if 2 * first < total or d in concepts(first)[index + 1 :]
                    )

        def of_state(features: Iterable[Feature]) -> Iterator[tuple[Feature, Feature]]:
            return ((members[sort(f)], f) for f in features if f.is_free and sort(f) in members)

        def along(
            ways: list[Feature], ends: Callable[[int, int], list[Feature]], total: int
        ) -> Iterator[tuple[Feature, Feature]]:
            found = ((r, f) for r in ways for f in ends(total - r.cost, sort(r, 1)))
            return ((r, f) for r, f in found if not self._comes_back(r, f))

        for r, f in of_state(numbers(cost - 2)) if cost <= 4 and not self._is_local else ():
            lifted = (
                make.some(self._homes[sort(f)], make.aggregate(kind, r, f)) for kind in _KINDS[1:]
            )
            yield (make.extreme(f, best) for best in lifted)
        yield itertools.starmap(make.some, along(relations, concepts, cost))
        yield itertools.starmap(make.some, along(functions, numbers, cost))
        yield itertools.starmap(make.count, along(others, concepts, cost - 1))
        yield (
            make.aggregate(k, *each) for each in along(others, numbers, cost - 1) for k in _KINDS
        )
        yield (make.within(c, d) for c, d in pairs(cost) if sort(c) > 1)
        yield (make.either(c, d) for c, d in pairs(cost - 1) if sort(c) > 1)
        yield (make.complement(c) for c in concepts(cost - 1) if 1 < cost <= 4 and sort(c) > 1)
        yield (
            make.within(f, c)
            for f in numbers(1)
            if sort(f) > 1 and cost > 1
            for c in concepts(cost - 1, sort(f))
        )
        yield self._weights(cost)
        yield from self._paths(cost)
        distances = [(r, f) for r, f in along(functions, numbers, cost) if _is_distance(f)]
        yield itertools.starmap(make.some, distances)
        yield self._comparisons(cost)
        whole = cost - 1 - FAR * self._is_local
        yield (replace(make.some(*each), cost=cost - 1) for each in of_state(concepts(whole)))
        yield (replace(make.count(*each), cost=cost) for each in of_state(concepts(whole)))
        yield (
            make.some(members[sort(c)], make.within(f, c))
            for c in self._singles
            for f in numbers(cost - 1, sort(c))
        )
        totals = (make.aggregate(k, *each) for each in of_state(numbers(whole)) for k in _KINDS)
        yield (replace(f, cost=cost) for f in totals)
        yield (
            replace(make.some(members[sort(c)], make.within(c, d)), cost=cost)
            for c in (self._anchors if cost > 1 else ())
            for d in (*concepts(cost - 1, sort(c)), *concepts(cost, sort(c)))
            if d is not c
        )

    def _comes_back(self, r: Feature, f: Feature) -> bool:
        """Whether `f` begins with the one way back along `r`, so that nothing is gained."""
        back = f.recipe[1][0] if f.recipe and f.recipe[0] == "first" else r
        is_inverse = back.name == r.name and bool(back.reverses) != bool(r.reverses)
        return is_inverse and self._widths[back] == 1

    def _weights(self, cost: int) -> Iterator[Feature]:
        for r in self._relations(1, weighted=True):
            for c in self._singles if cost == 2 else ():
                yield from [make.weights("least", r, c, 0)] * (self._sort(c) == self._sort(r, 1))
            for c in self._concepts(cost - 2, self._sort(r, 1)):
                yield from (make.weights(kind, r, c) for kind in _KINDS[:2])

    def _paths(self, cost: int) -> Iterator[Iterable[Feature]]:
        def ways(through_costs: Sequence[int]) -> Iterator[tuple[Feature, Feature, Feature]]:
            for r, through_cost in itertools.product(self._links(2), through_costs):
                sort, left = self._sort(r), cost - r.cost - through_cost - 1
                for c, through in itertools.product(
                    self._concepts(left, sort) if left > 0 else (),
                    self._concepts(through_cost, sort),
                ):
                    if c.is_free and c is not through:
                        yield c, r, through

        # Avoiding a declared concept costs as much as going through one.
        yield (
            replace(make.steps(c, r, make.complement(d)), cost=cost)
            for r in (self._links(1) if cost == 4 else ())
            for c, d in itertools.permutations(self._concepts(1, self._sort(r)), 2)
            if c.is_free
        )
        for costs in [0], [1, 2]:
            yield (make.steps(*way) for way in ways(costs))
            yield (
                make.closure(*way, strict=strict) for way in ways(costs) for strict in (False, True)
            )

    def _comparisons(self, cost: int) -> Iterator[Feature]:
        for sort, home in self._homes.items():
            own = self._numbers(1, sort)
            yield from map(make.positive, self._numbers(cost - 1, sort) if cost <= 4 else ())
            lifted = [make.some(home, f) for f in self._numbers(cost - 2, 1)]
            for f, g in itertools.product(
                own, [*self._numbers(cost - 2, sort), *lifted] if cost <= 4 else ()
            ):
                if f is not g:
                    yield from (
                        make.compared("less", f, g),
                        make.compared("less", g, f),
                        make.compared("equal", f, g),
                    )


def _is_distance(f: Feature) -> bool:
    return bool(f.recipe and f.recipe[0] == "steps")


def _moving(singles: list[Feature], language: Language, states: Sequence[State]) -> list[Feature]:
    """Return the concepts whose one member is there to be seen, and varies about the most."""
    named = [c for c in singles if c.predicate]
    cases = [[state.parameters, state.facts] for state in states]
    counts = engine.ask(
        "derived/sources:members", language.module, cases, [str(c.predicate) for c in named]
    )
    most = max((distinct for _, distinct in counts), default=0)
    pairs = zip(named, counts, strict=True)
    return [
        c for c, (seen, distinct) in pairs if 2 * seen > len(states) and distinct > max(most / 2, 3)
    ]


_KINDS = "total", "least", "greatest"
