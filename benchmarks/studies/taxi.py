"""Gymnasium's Taxi, as examples/taxi.py describes it."""

import runpy
from typing import Any

import numpy as np

from rrl import engine
from rrl.experiments import table
from rrl.experiments.studies import Study
from rrl.policy import Policy
from rrl.world.gym_adapter import made


def taxi(study: Study) -> str:
    """The default learner on Gymnasium's Taxi, against the optimal return."""
    example = runpy.run_path(str(engine.PROLOG_FOLDER.parent / "examples" / "taxi.py"))
    seeds = study.size(2, 5)
    result = study.compare(
        example["taxi"](),
        vary={"is_rainy": study.size([False], [False, True])},
        seeds=range(19_601, 19_601 + seeds),
        measure=exact_returns,
    )
    by = ["learner", "is_rainy"]
    shown = ["expected_return", "optimal_return", "within_2%", "size", "steps", "cpu_seconds"]
    return (
        f"Expected return over all starts, worked out from the environment's own transition table "
        f"(mean of {seeds} seeds, with its 95% interval):\n\n"
        f"{table(result.rows, shown, by=by)}\n\n"
        f"The policy of the last run:\n\n```\n{result.runs[-1]['policy']}\n```"
    )


def exact_returns(policy: Policy, world: Any) -> dict[str, float]:
    """Score by dynamic programming. No learner sees the table that this reads."""
    adapter, wrapped = world.adapter, made(world.adapter.env, world.parameters)
    env = wrapped.unwrapped
    size, choices = len(env.P), len(env.P[0])
    rewards, moves = np.zeros((size, choices)), np.zeros((size, choices, size))
    taken = np.zeros(size, int)
    for observation, outcomes in env.P.items():
        state = world.domain.read_state(adapter.text(observation), world.parameters)
        if not state.terminal:
            taken[observation] = adapter.translator(env.action_space)(policy.act(state))
        for action in outcomes:
            for chance, after, reward, ended in outcomes[action]:
                rewards[observation, action] += chance * reward
                moves[observation, action, after] += chance * (not ended)
    own = best = np.zeros(size)
    for _ in range(wrapped.spec.max_episode_steps):
        own = (rewards + moves @ own)[np.arange(size), taken]
        best = (rewards + moves @ best).max(axis=1)
    expected, optimal = (float(env.initial_state_distrib @ values) for values in (own, best))
    near = expected >= optimal - 0.02 * abs(optimal)
    return {"expected_return": expected, "optimal_return": optimal, "within_2%": float(near)}


STUDIES = {"taxi": taxi}
