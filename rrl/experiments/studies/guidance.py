"""G-RRL: Figures 7 to 10 of the overview."""

import statistics
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from rrl.experiments import curves, table
from rrl.experiments.studies import Study
from rrl.policy import Policy, evaluate
from rrl.runs.recording import record
from rrl.runs.train import train
from rrl.world import Episode, World
from rrl.world.loading import load_world

# Neither game's far future can be foreseen. Digger sets its own temperature, to suit its rewards.
DIGGER = {"discount": 0.8, "significance": 0.001}
TETRIS = {"discount": 0.7, "significance": 0.001, "min_examples": 400, "min_rate": 0.01}
TETRIS |= {"temperature": 0.003, "final_temperature": 0.003}
GAME_STEPS = 300
TEST_SEED = TEACHER_SEED = 1000


def traces(world: World, seed: int, *, count: int, **player: Any) -> list[Episode]:
    return record(world, episodes=count, seed=seed, max_steps=GAME_STEPS, **player)


def variants(first: Sequence[int], replayed: Sequence[int], **player: Any) -> dict[str, Any]:
    """No guidance; so many traces at the start, as in Table 5; so many replayed, the default."""

    def guide(count: int) -> dict[str, Callable[[World, int], list[Episode]]]:
        return {"guide": partial(traces, count=count, **player)}

    return (
        {"no traces": {}}
        | {f"{n} at the start": guide(n) | {"guide_every": 0} for n in first}
        | {f"{n} replayed": guide(n) for n in replayed}
    )


def blocks(study: Study, goals: list[str], at: list[int]) -> str:
    seeds, starts = study.size(2, 10), study.size(100, 200)
    result = study.compare(
        "blocks",
        "tg",
        blocks=10,
        paper_limit=True,
        vary={"goal": goals},
        variants=variants([5, 20, 100], [20]),
        at=at,
        seeds=seeds,
        test_episodes=starts,
    )
    study.save(curves(result.rows, "optimal", by="variant", panels="goal"))
    rows = sorted(result.rows, key=lambda row: goals.index(row["goal"]))
    return (
        f"Share of {starts} starts solved in the fewest moves, by the learner's own episodes "
        f"(mean of {seeds} seeds, with its 95% interval):\n\n"
        f"{table(rows, 'optimal', by=['goal', 'variant'], across='at')}"
    )


def figure_7(study: Study) -> str:
    """TG stacking and unstacking 10 blocks, with and without optimal traces."""
    return blocks(study, ["stack", "unstack"], [50, 100, 175, 250])


def figure_8(study: Study) -> str:
    """TG and replay on on(A,B) at 10 blocks, with and without optimal traces."""
    findings = blocks(study, ["on"], [100, 250, 500, 750, 1000])
    seeds, starts, episodes = study.size(2, 10), study.size(100, 300), study.size(300, 1000)
    result = study.compare(
        "blocks",
        "replay",
        part="replay",
        blocks=10,
        paper_limit=True,
        variants={"20 traces": {"guide": partial(traces, count=20)}},
        episodes=episodes,
        seeds=seeds,
        test_episodes=starts,
    )
    return (
        f"{findings}\n\n`replay`, within {episodes} episodes ({starts} starts, {seeds} seeds):\n\n"
        f"{table(result.final, ['optimal', 'size', 'steps'], by='variant')}"
    )


def final_test(
    policy: Policy, world: World, *, after: int, parts: list[dict[str, int]], games: int
) -> dict[str, float]:
    """Score a run's last policy on all the test games, which are shared evenly among `parts`."""
    if policy.record["episodes"] < after:
        return {}
    size: dict[str, Any] = {"episodes": games // len(parts), "max_steps": GAME_STEPS}
    scores = (
        evaluate(policy, world.with_parameters(**part), seed=TEST_SEED + number, **size)
        for number, part in enumerate(parts)
    )
    return {"score": statistics.fmean(score.mean_return for score in scores)}


def game(
    study: Study,
    world: World,
    at: list[int],
    parts: list[dict[str, int]],
    games: int,
    **options: Any,
) -> str:
    seeds, glance = study.size(2, 3), 24
    result = study.compare(
        world,
        "tg",
        at=at,
        seeds=seeds,
        max_steps=GAME_STEPS,
        test_episodes=glance,
        test_max_steps=GAME_STEPS,
        measure=partial(final_test, after=at[-1], parts=parts, games=games),
        **options,
    )
    chance = statistics.fmean(
        episode.total_reward
        for seed, part in enumerate(parts, TEST_SEED)
        for episode in traces(
            world.with_parameters(**part), seed, count=games // len(parts), random_moves=1
        )
    )
    figure = curves(result.rows, "mean_return", by="variant")
    (axes,) = figure.axes
    axes.axhline(chance, color="gray", linestyle="--")
    axes.annotate("random play", (at[-1], chance), color="gray", ha="right", va="bottom")
    study.save(figure)
    return (
        f"Mean return of the last policy over {games} test games of up to {GAME_STEPS} steps "
        f"(mean of {seeds} seeds, with its 95% interval). Random play scores {chance:.3g}.\n\n"
        f"{table(result.final, ['score', 'size', 'steps'], by='variant')}\n\n"
        f"Along the way, over {glance} games for each seed:\n\n"
        f"{table(result.rows, 'mean_return', by='variant', across='at')}"
    )


def figure_9(study: Study) -> str:
    """TG on Digger, alone and guided by a policy that it learned earlier."""
    world, levels = load_world("digger"), [{"level": level} for level in range(1, 9)]
    at, games = study.size([10, 25, 50], [10, 25, 50, 75, 100]), study.size(80, 640)
    settings: dict[str, Any] = {"max_steps": GAME_STEPS, **DIGGER}
    teacher = train(world, "tg", episodes=at[-1], seed=TEACHER_SEED, **settings).policy
    taught = final_test(teacher, world, after=0, parts=levels, games=games)["score"]
    guided = variants([20], [20], policy=teacher)
    findings = game(study, world, at, levels, games, variants=guided, **DIGGER)
    return (
        f"The traces are of TG after {at[-1]} episodes, which scores {taught:,.0f}.\n\n{findings}"
    )


def figure_10(study: Study) -> str:
    """TG on Tetris, alone and with traces of imperfect play."""
    at, games = study.size([25, 50, 100], [50, 100, 200, 400]), study.size(50, 500)
    guided = variants([5, 20], [20], random_moves=0.2)
    findings = game(
        study, load_world("tetris", preview=0), at, [{}], games, variants=guided, **TETRIS
    )
    return f"The traces are of the expert, with one move in five at random.\n\n{findings}"


STUDIES = {"figure-7": figure_7, "figure-8": figure_8, "figure-9": figure_9, "figure-10": figure_10}
