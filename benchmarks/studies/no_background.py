"""The default learner on worlds with no background, beside a rule of thumb and random play."""

import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from rrl.experiments import curves, markdown, select
from rrl.experiments.jobs import Row
from rrl.experiments.studies import Study
from rrl.policy import Policy
from rrl.world import Action, State, World, play
from rrl.world.loading import load_world

PROJECT = Path(__file__).resolve().parents[2]
FIRST_SEED = 1000
TIMES = 1, 2, 4, 6, 8, 10
EXAMPLES = {"kilns": ["batches", "kilns"], "cabling": ["houses"], "helpdesk": ["tickets"]}
"""The parameters that grow."""
PLAYERS = "learned", "rule of thumb", "random"


def returns(policy: Policy, world: World, games: int, limit: int | None = None) -> Row:
    """Return the mean of each player, from the same starts. The world's expert is the second."""
    rng = np.random.default_rng(0)

    def at_random(state: State) -> Action:
        return state.actions[rng.integers(len(state.actions))]

    def mean(act: Callable[[State], Action]) -> float:
        return statistics.fmean(play(world, act, limit, n).total_reward for n in range(games))

    return dict(zip(PLAYERS, map(mean, (policy.act, world.expert, at_random)), strict=True))


def _costs(names: list[str], games: int, policy: Policy, world: World) -> Row:
    sizes = {n: {name: n * world.parameters[name] for name in names} for n in TIMES}
    return {
        f"{player} {n}": -earned
        for n, size in sizes.items()
        for player, earned in returns(policy, world.with_parameters(**size), games).items()
    }


def trades(study: Study) -> str:
    """Kilns, cabling and the helpdesk of `examples/`, at up to ten times the training size."""
    seeds, games, lines, policies = study.size(1, 5), study.size(5, 30), [], []
    for name, names in EXAMPLES.items():
        world = load_world(PROJECT / "examples" / f"{name}.pl")
        result = study.compare(
            world,
            part=name,
            seeds=range(FIRST_SEED, FIRST_SEED + seeds),
            test_episodes=1,
            measure=partial(_costs, names, games),
        )
        size, runs = names[0], result.final
        # Every seed plays the same starts, so a band over seeds would say nothing of the noise.
        points = [
            {
                "learner": player,
                size: n * world.parameters[size],
                "cost": _mean(runs, f"{player} {n}"),
            }
            for player in PLAYERS
            for n in TIMES
        ]
        study.save(curves(points, "cost", x=size, title=name), name)
        largest = TIMES[-1] * world.parameters[size]
        costs = (select(points, **{"learner": player, size: largest}) for player in PLAYERS)
        means = [f"{_mean(rows, 'cost'):,.1f}" for rows in costs]
        lines.append([name, f"{size}={largest}", *means, f"{_mean(runs, 'cpu_seconds'):.0f}"])
        policies += [f"{name}, seed {run['seed']}:\n{run['policy']}" for run in result.runs]
    table = markdown(["world", "at", *PLAYERS, "CPU seconds"], lines)
    printed = "\n\n".join(policies)
    return f"Mean cost of {games} games, over {seeds} seeds:\n\n{table}\n\n```\n{printed}\n```"


def _mean(rows: list[Row], column: str) -> float:
    return statistics.fmean(row[column] for row in rows)


STUDIES = {"trades": trades}
