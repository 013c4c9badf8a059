"""The rollout learner on the two games, and on worlds whose rewards are sparse."""

from functools import partial
from typing import Any

from rrl.experiments import Comparison, table
from rrl.experiments.studies import Study
from rrl.policy import Policy, evaluate
from rrl.world import World

COST = ["size", "steps", "cpu_seconds"]
ALONE: dict[str, Any] = {"workers": 1}
"""The seeds share the cores already, and so `cpu_seconds` counts all the work."""


def tetris(study: Study) -> str:
    """Lines a game, for policies trained on a 10x10 board with no preview."""
    long = partial(
        long_games,
        tall_lines=study.size(2000, 100_000),
        preview_lines=study.size(500, 20_000),
    )
    result = study.compare(
        "tetris",
        "rollout",
        height=10,
        preview=0,
        episodes=study.size(16, 32),
        seeds=study.size(2, 3),
        test_episodes=study.size(5, 25),
        test_max_steps=1_000_000,
        measure=long,
        **ALONE,
    )
    shown = ["mean_return", "lines_10x20", "lines_with_preview", *COST]
    return _findings(result, shown, ["learner"])


def long_games(
    policy: Policy, world: World, *, tall_lines: int, preview_lines: int
) -> dict[str, float]:
    """Play one game on a 10x20 board, and one on the policy's own with the next piece in sight."""

    if policy.record["seed"]:  # they take minutes, so only the first seed plays them
        return {}

    def lines(most: int, **changes: int) -> float:
        steps = most * 10 // 4  # a line is 10 cells, a piece 4
        other = world.with_parameters(**changes)
        return evaluate(policy, other, episodes=1, max_steps=steps).mean_return

    return {
        "lines_10x20": lines(tall_lines, height=20),
        "lines_with_preview": lines(preview_lines, preview=1),
    }


def digger(study: Study) -> str:
    """Points and levels finished in Digger, by rollouts and by TG."""
    games: dict[str, Any] = {"test_on": {"level": range(1, 9)}, "test_max_steps": 500}
    games["test_episodes"] = study.size(5, 27)
    result = study.compare(
        "digger", "rollout", episodes=study.size(4, 12), seeds=study.size(2, 3), **games, **ALONE
    )
    tg = study.compare("digger", "tg", episodes=study.size(50, 300), seeds=1, part="tg", **games)
    shown = ["mean_return", "solved", *COST]
    return f"{table(tg.rows, shown, by='learner')}\n\n{_findings(result, shown, ['learner'])}"


def sparse(study: Study) -> str:
    """The rollout learner, with its default settings, on unstack and logistics."""
    common = ALONE | {"episodes": study.size(8, 16), "seeds": study.size(2, 3)}
    common |= {"test_episodes": 50, "test_max_steps": 100}
    blocks = study.compare(
        "blocks", "rollout", goal="unstack", test_on={"blocks": [5, 20]}, part="unstack", **common
    )
    boxes = study.compare(
        "logistics", "rollout", test_on={"boxes": [2, 10]}, part="logistics", **common
    )
    return "\n\n".join(
        [
            _findings(blocks, ["solved", "optimal", *COST], ["test_blocks"]),
            _findings(boxes, ["solved", "mean_steps", *COST], ["test_boxes"]),
        ]
    )


def _findings(result: Comparison, columns: list[str], by: list[str]) -> str:
    tables = [table(result.rows, columns, by=each) for each in (by, [*by, "seed"])]
    policy = f"The policy of the first seed:\n\n```\n{result.runs[0]['policy']}\n```"
    return "\n\n".join([*tables, policy])


STUDIES = {"tetris": tetris, "digger": digger, "rollout-sparse": sparse}
