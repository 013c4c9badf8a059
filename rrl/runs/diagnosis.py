"""Why a run did not learn, as far as the data shows."""

import itertools
from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np

from rrl import engine
from rrl.agents.labellers.exact_labels import Solution
from rrl.agents.policy_iteration import PolicyIteration
from rrl.arrays import Indices
from rrl.errors import RRLError
from rrl.features import FeatureMatrix, Language
from rrl.features.conditions import conditions
from rrl.features.table import Table
from rrl.policy import Policy
from rrl.runs.train import Run
from rrl.search import exact
from rrl.search.simulator import Trial, play_game
from rrl.search.starts import fixed_starts, unmet_goals
from rrl.seeds import derived_seed
from rrl.world import Action, Episode, State, World, play

MAX_STEPS = 15_000
STARTS, LUCKS, MAX_STATES = 30, 40, 1000
CHANCE_MARGIN = 0.5
"""The regret that may be only an error of sampling."""
Best: TypeAlias = dict[State, list[Action]]


@engine.exclusively()
def diagnose(run: Run) -> list[str]:
    """Return a paragraph for each sign that learning failed; none if there is no sign.

    A small world is searched whole, on a copy, to find where the policy goes wrong and whether
    any test could do better.
    """
    policy, world = run.policy, run.policy.world.with_parameters()
    if getattr(run.agent.settings, "skip_visited", False):
        return _unsolved(policy, world)
    rates = {round(point.reward / point.length, 9) for point in run.curve if point.length}
    never_solved = "terminal" in world.domain.defines and not any(p.solved for p in run.curve)
    only_costs = len(rates) == 1 and max(rates) < 0 and never_solved
    # A learner that restarts the world has seen far more than the games of its curve.
    restarts = isinstance(run.agent, PolicyIteration) and run.agent.labeller.needs_restarts
    saw_more = policy.record.get("traces") or (restarts and not policy.is_blank)
    if (rates == {0} or only_costs) and not saw_more:
        return [
            f"No reward was seen in {run.steps:,} steps, so there was nothing to learn from. "
            "See that reward/2 can succeed (rrl check). If it is only rare, train on a smaller "
            "world or with --curriculum, give traces with --guide, or raise max_steps."
        ]
    if not world.capabilities.restartable or not run.curve:
        return []
    try:
        seeds = (derived_seed(0, "diagnosis", number) for number in range(STARTS))
        games = [play(world, policy.act, 100, seed) for seed in seeds]
        if _succeeds(run, games):
            return []
        best = _best_actions(world, games, run.agent.settings.discount)
        return _mistakes(policy, games, best) or _loops(run, games)
    except RRLError as error:  # the run itself is done, and saved
        return [f"A search of the world, to see where the policy goes wrong, stopped: {error}"]


def _succeeds(run: Run, games: list[Episode]) -> bool:
    """Whether the policy always reaches the goal, and is paid there as well as any episode was."""
    lasts = {step.reward for game in games for step in game.transitions[-1:]}
    best = max(game.total_reward for game in games) >= max(point.reward for point in run.curve)
    return best and len(lasts) <= 1 and all(game.end.solved for game in games)


def _loops(run: Run, games: list[Episode]) -> list[str]:
    stuck = [game for game in games if not game.end.terminal and game.total_reward <= 0]
    if not stuck or not any(point.solved for point in run.curve):
        return []
    return [
        f"The policy does not reach the goal in 100 steps from {len(stuck)} of {STARTS} starts, "
        f"such as {stuck[0].start.facts}. Train for longer, or add background."
    ]


def _unsolved(policy: Policy, world: World) -> list[str]:
    trials = [Trial(x, 0, 100 + 30 * len(unmet_goals(world, x))) for x in fixed_starts(world)]
    failed = sum(not play_game(world, policy.clauses(), trial, True).solved for trial in trials)
    return [
        f"The policy fails {failed} of the {len(trials)} training problems. Train for longer "
        "(--episodes), add background predicates (--background), or let solve search."
    ] * bool(failed)


def _best_actions(world: World, games: list[Episode], discount: float) -> Best:
    """Solve all that each start can reach, until a start needs too many steps."""
    best: Best = {}
    limit = world.steps + MAX_STEPS
    for start in (game.start for game in games if game.transitions):
        if start not in best and len(best) < MAX_STATES:
            if not (space := exact.search(world, start, limit - world.steps, 1, LUCKS)):
                break
            solution = Solution(space, min(discount, 0.98))
            is_best = (
                solution.regrets <= CHANCE_MARGIN * solution.regrets.mean() * space.graph.has_chance
            )
            for number, marks in enumerate(np.split(is_best, space.graph.firsts[1:])):
                state = space.state(number)
                best[state] = list(itertools.compress(state.actions, marks))
    return best


def _mistakes(policy: Policy, games: list[Episode], best: Best) -> list[str]:
    met = {x.state: x.action for game in games for x in game.transitions if x.state in best}
    wrong = [state for state, action in met.items() if action not in best[state]]
    if wrong and (confusion := _confusion(Language.of(policy.world), wrong, best)):
        return [confusion]
    if len(wrong) > len(met) / 4:
        return [
            f"The policy passes over a better action in {len(wrong)} of the {len(met)} states that "
            f"it met, such as {wrong[0].facts}, where {best[wrong[0]][0]} is best. "
            "Train for longer, or add background that makes the choice simpler."
        ]
    return []


def _confusion(language: Language, wrong: list[State], best: Best) -> str | None:
    """Find suspects with tests of two literals, and confirm one with tests of three."""
    advice = "Add a background predicate or a constant/2 that does."
    states = list(best)
    table = _table(language, states, 2)
    classes = dict(zip(states, table.state_classes.tolist(), strict=True))
    ends = np.cumsum([len(state.actions) for state in states])
    looks = dict(zip(states, np.split(table.example_classes, ends[:-1]), strict=True))
    wrong = sorted(wrong, key=lambda state: len(state.facts))[:50]
    pairs: Iterator[tuple[State, ...]] = (
        (first, second)
        for first, second in itertools.product(wrong, states)
        if classes[first] == classes[second] and set(best[first]).isdisjoint(best[second])
    )
    groups = itertools.chain(pairs, ((state,) for state in wrong))
    suspects = (g for g in groups if _twins(g, np.concatenate([looks[s] for s in g]), best))
    for group in itertools.islice(suspects, 3):
        twins = _twins(group, _table(language, group, 3).example_classes, best)
        if twins and len(group) == 2:
            lines = "".join(f"  {state.facts}  needs {best[state][0]}\n" for state in group)
            title = "No test tells apart these states, which need different actions:"
            return f"{title}\n{lines}{advice}"
        if twins:
            return (
                f"In this state {twins[0]} is better than {twins[1]}, and no test tells them "
                f"apart:\n  {group[0].facts}\n{advice}"
            )
    return None


def _table(language: Language, states: Sequence[State], depth: int) -> Table:
    return Table.of(FeatureMatrix(language), conditions(language, states, depth), states)


def _twins(states: tuple[State, ...], looks: Indices, best: Best) -> tuple[str, str] | None:
    """If each best action `looks` like a worse one, return two such."""
    examples = [(action, action in best[state]) for state in states for action in state.actions]
    marked = list(zip(looks.tolist(), examples, strict=True))
    worse = {look: action for look, (action, good) in marked if not good}
    better = {look: action for look, (action, good) in marked if good}
    if better.keys() <= worse.keys():
        return next((action, worse[look]) for look, action in better.items())
    return None
