"""`replay`: on blocks, on NLRL's tasks, on the example worlds, and beside the others."""

import itertools
from typing import Any

from rrl import engine
from rrl.experiments import markdown, select
from rrl.experiments.jobs import Row
from rrl.experiments.studies import Study
from rrl.experiments.tables import groups
from rrl.policy import Policy, evaluate
from rrl.world import World
from rrl.world.loading import load_world

_FIRST_SEED = 1000  # the learner was tuned on seeds below this
EPISODES = {"on": 200, "stack": 50, "unstack": 50}

# The first start of each task is the one trained from. Returns are NLRL's, then the optimum.
NLRL = {
    "unstack": {
        "abcd": (0.937, 0.94),
        "abdc": (0.936, 0.94),
        "ba_cd": (0.958, 0.96),
        "abcde": (0.915, 0.92),
        "abcdef": (0.891, 0.90),
        "abcdefg": (0.868, 0.88),
    },
    "stack": {
        "a_b_c_d": (0.910, 0.94),
        "a_b_d_c": (0.913, 0.94),
        "ba_cd": (0.897, 0.96),
        "a_b_c_d_e": (0.891, 0.92),
        "a_b_c_d_e_f": (0.856, 0.90),
        "a_b_c_d_e_f_g": (0.828, 0.88),
    },
    "on": {
        "abcd": (0.915, 0.92),
        "abdc": (0.912, 0.92),
        "acbd": (0.914, 0.92),
        "abcde": (0.890, 0.90),
        "abcdef": (0.865, 0.88),
        "abcdefg": (0.844, 0.86),
    },
}

TEN_TIMES: dict[str, dict[str, Any]] = {
    "sorting": {"crates": 50},
    "keys": {"rooms": 70},
    "lift": {"people": 30, "floors": 40, "stick": 0},
}


def _costs(rows: list[Row]) -> list[str]:
    def span(column: str, digits: int = 0) -> str:
        values = sorted(row[column] for row in rows)
        return f"{values[len(values) // 2]:,.{digits}f} ({values[-1]:,.{digits}f})"

    return [span("size"), span("episodes"), span("steps"), span("cpu_seconds", 1)]


_COSTS = ["rules", "episodes", "steps", "CPU seconds"]
_SPANS = "Costs are the median, and in brackets the most, over seeds."


def replay_blocks(study: Study) -> str:
    """Replay on 3-5 blocks, tested on 10 and on 50."""
    seeds, starts = study.size(5, 50), 30
    result = study.compare(
        "blocks",
        "replay",
        blocks=range(3, 6),
        variants={goal: {"goal": goal, "episodes": n} for goal, n in EPISODES.items()},
        test_on={"blocks": [10, 50]},
        seeds=range(_FIRST_SEED, _FIRST_SEED + seeds),
        test_episodes=starts,
        test_max_steps=60,
    )
    lines = []
    for (goal,), rows in groups(result.final, "variant").items():
        runs = groups(rows, "seed").values()
        exact = sum(all(row["optimal"] == 1 for row in run) for run in runs)
        lines.append(
            [goal, EPISODES[goal], f"{exact} of {seeds}", *_costs([run[0] for run in runs])]
        )
    head = ["goal", "budget", f"seeds optimal on all {starts} starts at each size", *_COSTS]
    return f"{markdown(head, lines)}\n\n{_SPANS}"


def nlrl(study: Study) -> str:
    """NLRL's three tasks, each trained from its one start."""
    seeds, lines = study.size(2, 10), []
    for goal, cells in NLRL.items():
        rows = study.compare(
            "nlrl",
            "replay",
            part=goal,
            goal=goal,
            towers=next(iter(cells)),
            test_on={"towers": list(cells)},
            seeds=range(_FIRST_SEED, _FIRST_SEED + seeds),
            test_episodes=1,
            test_max_steps=49,
        ).final
        for towers, (theirs, optimum) in cells.items():
            worst = min(row["mean_return"] for row in select(rows, test_towers=towers))
            lines.append([goal, towers, theirs, optimum, round(worst, 3)])
    return markdown(["task", "start", "NLRL", "optimum", f"replay, worst of {seeds} seeds"], lines)


def _scaled(policy: Policy, world: World) -> Row:
    name = world.domain.name
    oracle = load_world(
        engine.PROLOG_FOLDER / "worlds" / "oracles" / f"{name}.pl", **TEN_TIMES[name]
    )
    return {"scaled": evaluate(policy, oracle, episodes=10).optimal}


def examples(study: Study) -> str:
    """Replay on default settings in the example worlds, tested with ten times the objects."""
    seeds, lines = study.size(2, 10), []
    for name, size in TEN_TIMES.items():
        rows = study.compare(
            name,
            "replay",
            part=name,
            seeds=range(_FIRST_SEED, _FIRST_SEED + seeds),
            test_episodes=1,
            measure=_scaled,
        ).final
        exact = sum(row["scaled"] == 1 for row in rows)
        tested = ", ".join(f"{parameter}={value}" for parameter, value in size.items())
        lines.append([name, tested, f"{exact} of {seeds}", *_costs(rows)])
    head = ["world", "tested with", "seeds that wasted no action in 10 episodes", *_COSTS]
    return f"{markdown(head, lines)}\n\n{_SPANS}"


def learners(study: Study) -> str:
    """The learners side by side, trained on 3-5 blocks and tested on 5, 10 and 50."""
    budgets = {"table": 3000, "tilde": 100, "tg": 3000, "model": 400, "replay": 200, "auto": 200}
    seeds = study.size(1, 3)
    lines = []
    for key in itertools.product(EPISODES, budgets):
        goal, name = key
        # Lookahead among 2,500 moves takes minutes for each seed.
        sizes = [5, 10] if key == ("unstack", "model") else [5, 10, 50]
        group = study.compare(
            "blocks",
            blocks=range(3, 6),
            variants={name: {"learner": name, "episodes": budgets[name]}},
            vary={"goal": [goal]},
            test_on={"blocks": sizes},
            seeds=range(_FIRST_SEED, _FIRST_SEED + seeds),
            test_episodes=study.size(10, 20),
            test_max_steps=50,
        ).final
        shares = [
            sum(row["optimal"] for row in size) / seeds
            for size in groups(group, "test_blocks").values()
        ]
        means = [
            sum(row[c] for row in group) / len(group)
            for c in ("episodes", "steps", "cpu_seconds", "size")
        ]
        costs = [f"{mean:,.{digits}f}" for mean, digits in zip(means, (0, 0, 1, 0), strict=True)]
        lines.append([*key, *costs, *(f"{share:.2f}" for share in shares)])
        lines[-1] += ["not run"] * (3 - len(sizes))
    head = [
        "goal",
        "learner",
        "episodes",
        "steps",
        "CPU seconds",
        "size",
        "optimal at 5",
        "10",
        "50",
    ]
    return f"Means of {seeds} seeds.\n\n{markdown(head, lines)}"


STUDIES = {"replay-blocks": replay_blocks, "nlrl": nlrl, "examples": examples, "learners": learners}
