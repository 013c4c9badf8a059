"""Choosing among rule lists by playing them."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from rrl import engine
from rrl.agents.base import Budget
from rrl.induction.rules import Condition, Rule
from rrl.induction.splits import Floats
from rrl.language import Test
from rrl.language.literals import renumbered, variables
from rrl.policy.following import Follower, Walk
from rrl.world import World
from rrl.world.pddl import starts

Rules: TypeAlias = tuple[Rule, ...]

SLIP = 2
"""What a slip costs, in steps. A list that needs to be kept from going back will not carry."""
FAILURE = 3.0
"""What is added to the logarithm of the step limit."""


class Trial(NamedTuple):
    facts: str
    limit: int
    goals: int


def test_size(test: Test) -> float:
    """A long test is a regressed rule, which is more likely a true cause than its length says."""
    text = "".join(literal.template for literal in test)
    extras = 0.2 * text.count("\\+") + 0.5 * text.count("toward(")
    return 0.5 + 0.3 * min(len(test), 2) + 0.05 * len(test) + extras


def size(rules: Rules) -> float:
    return sum(1 + sum(test_size(test) for test, _ in rule.conditions) for rule in rules)


def draw_trials(
    world: World, planned: Mapping[str, int], count: int, rng: np.random.Generator
) -> list[Trial]:
    """Return the world's problems with their names shuffled, many of them after a random walk.

    `planned` has the lengths of given plans, by their starts.
    """
    problems, trials = starts(world), []
    for number, index in enumerate(np.resize(rng.permutation(len(problems)), count)):
        goals = max(problems[index].count("goal("), 1)
        names = len(set(re.findall(r"[\w-]+", problems[index])))  # one goal may be far away
        limit = max(30 + 15 * goals, names, 3 * planned.get(problems[index], 0))
        wander = int(rng.integers(min(limit // 2, 60))) * int(rng.random() < 0.6 and number > 0)
        arguments = world.domain.module, problems[index], wander, int(rng.integers(2**62))
        steps, facts = engine.lines("search/variations:variation", *arguments)
        world.steps += int(steps)
        trials.append(Trial(facts, limit, goals))
    return trials


class Referee:
    """A list's *score* is the mean logarithm of its plans' lengths, plus a price for its size."""

    def __init__(
        self, world: World, trials: Sequence[Trial], price: float, slip: int = SLIP
    ) -> None:
        self.world, self.price, self.slip = world, price, slip
        self.slipping: set[Rules] = set()
        """The lists that have slipped in some trial."""
        self._follower = Follower(world)
        self.trials = list(trials)
        self._costs: dict[Rules, dict[int, float]] = {}
        self.least = np.full(len(trials), np.inf)
        """For each trial, the cost of its shortest plan so far."""

    def walk(self, rules: Rules, facts: str, limit: int) -> Walk:
        return self._follower.follow(self._follower.sources(rules), facts, limit)

    def reached(self, rules: Rules, facts: str, steps: int) -> str:
        self.walk(rules, facts, steps)
        return self._follower.facts

    def effort(self, rules: Rules, facts: str, limit: int) -> float:
        actions, unmet, slips = self.walk(rules, facts, limit)
        return math.inf if unmet else len(actions) + self.slip * slips

    def costs(self, rules: Rules) -> list[float]:
        return list(self._play(rules, range(len(self.trials))))

    def score(self, rules: Rules) -> float:
        return float(np.mean(self.costs(rules))) + self.price * size(rules)

    def failed(self, rules: Rules) -> list[Trial]:
        pairs = zip(self.trials, self.costs(rules), strict=True)
        return [trial for trial, cost in pairs if cost >= _failing(trial)]

    def regrets(self, rules: Rules) -> Floats:
        costs = np.array(self.costs(rules))
        limits = np.log([trial.limit for trial in self.trials])
        return np.array(costs - np.minimum(self.least, limits))

    def _play(self, rules: Rules, order: Sequence[int]) -> Iterator[float]:
        known, sources = self._costs.setdefault(rules, {}), self._follower.sources(rules)
        for index in order:
            if index not in known:
                trial = self.trials[index]
                actions, unmet, slips = self._follower.follow(sources, trial.facts, trial.limit)
                if unmet:
                    known[index] = _failing(trial) + min(unmet / trial.goals, 2)
                else:
                    effort = min(len(actions) + self.slip * slips, (1 + SLIP) * trial.limit)
                    known[index] = math.log(1 + effort)
                    if slips:
                        self.slipping.add(rules)
                    self.least[index] = min(self.least[index], math.log(1 + len(actions)))
            yield known[index]

    def beats(self, rival: Rules, holder: Rules) -> bool:
        """Play the trials where `holder` has most to lose first, and give up once hope is gone."""
        costs, room = self.costs(holder), np.maximum(self.regrets(holder), 0) + 0.05
        order = np.argsort(-room, kind="stable").tolist()
        needed = self.price * (size(rival) - size(holder)) * len(order) + 1e-9
        gained, seen, total = 0.0, 0.0, room.sum()
        for count, (index, cost) in enumerate(zip(order, self._play(rival, order), strict=True)):
            gained += costs[index] - cost
            seen += room[index]
            if gained + (total - seen) * (max(gained / seen, 0) + 1 / (count + 2)) < needed:
                return False
        return gained > needed

    def climb(
        self,
        rules: Rules,
        additions: Sequence[Rule],
        max_steps: int,
        rng: np.random.Generator,
        budget: Budget,
    ) -> Rules:
        """Take each change that beats the list, until none does or the steps are spent."""
        limit = self.world.steps + max_steps
        while True:
            for rival in _rivals(rules, additions, rng):
                if self.world.steps >= limit or budget.spent:
                    return rules
                if self.beats(rival, rules):
                    rules = rival
                    break
            else:
                return rules


def _failing(trial: Trial) -> float:
    return math.log(1 + (1 + SLIP) * trial.limit) + FAILURE - 1


def _loosened(rule: Rule) -> Iterator[Rule]:
    """Yield the rule without each test, and without each literal that binds nothing for another."""
    for dropped in rule.conditions:
        others = tuple(condition for condition in rule.conditions if condition != dropped)
        yield Rule(rule.scope, others)
        test, size = dropped.test, len(rule.scope.types)
        for i, literal in enumerate(test if len(test) > 1 else ()):
            bound = set(literal.args).difference(range(size), variables(test[:i]))
            if bound.isdisjoint(variables(test[i + 1 :])):
                shorter = Condition(renumbered(test[:i] + test[i + 1 :], size), dropped.holds)
                if dropped.holds or not shorter.test[0].template.startswith("\\+"):
                    yield Rule(rule.scope, (*others, shorter))


def _rivals(rules: Rules, additions: Sequence[Rule], rng: np.random.Generator) -> Iterator[Rules]:
    """Yield the lists with a rule less, with a test less, and then all other changes, mixed."""
    places = range(len(rules))
    without = [rules[:i] + rules[i + 1 :] for i in places]

    def put(rule: Rule, place: int, others: Rules) -> Rules:
        return (*others[:place], rule, *others[place:])

    looser = [put(rule, i, without[i]) for i in places for rule in _loosened(rules[i])]
    moved = [put(rules[i], j, without[i]) for i in places for j in places if j not in (i, i - 1)]
    new = [rule for rule in additions if rule not in rules]
    grown = [put(rule, int(rng.integers(len(rules) + 1)), rules) for rule in new]
    swapped = [put(r, i, without[i]) for r in new for i in places if r.scope == rules[i].scope]
    for group in (without, looser, moved + grown + swapped):
        yield from (group[i] for i in rng.permutation(len(group)))
