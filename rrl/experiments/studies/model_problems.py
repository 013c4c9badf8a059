"""The poster's open problems: evaluating the model, sampling from it, and planning in it."""

import random
import statistics
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from rrl import engine
from rrl.experiments import table
from rrl.experiments.studies import Study
from rrl.logic.terms import parse, show
from rrl.policy import Policy, evaluate
from rrl.policy.lookahead import LookaheadPolicy
from rrl.policy.model.accuracy import REWARD, STATE, Accuracy, Tally
from rrl.world import State, Transition, World, play

_ALL = 10**6
_SEARCHES: dict[str, dict[str, Any]] = {
    "depth 1, all 30 samples": {"depth": 1, "share": False},
    "depth 1": {"depth": 1},
} | {
    f"depth {depth}{name}": {"depth": depth} | settings
    for depth in (2, 3)
    for name, settings in {
        ", one sample, no sharing or pruning": {
            "rewards": 1,
            "states": 1,
            "share": False,
            "width": _ALL,
        },
        ", no pruning": {"width": _ALL},
        "": {},
    }.items()
}


def model_accuracy(study: Study) -> str:
    """The learned model, tested on larger worlds and against the true chance of a slip."""
    options: dict[str, Any] = {"seeds": study.size(3, 10), "episodes": 200, "test_episodes": 1}
    larger = study.compare(
        "blocks", "model", test_on={"blocks": [10]}, measure=_held_out, part="larger", **options
    )
    slips = [
        row | {"world": world}
        for world in ("blocks", "logistics")
        for row in study.compare(
            world, "model", slip=0.2, measure=_slip_error, part=world, **options
        ).rows
    ]
    return (
        "Trained on 5 blocks for 200 episodes. Share right in 2,000 random moves:\n\n"
        f"{table(larger.rows, [STATE, 'on/2', 'clear/1'], by='test_blocks')}\n\n"
        f"In the worst seed, the {STATE}: {min(row[STATE] for row in larger.rows):.2%}.\n\n"
        "With slip=0.2, after 200 episodes. Largest error in any fact's chance, in 200 moves:\n\n"
        f"{table(slips, 'error', by='world')}\n\n"
        f"In the worst seed: {max(row['error'] for row in slips):.3f}."
    )


def model_trust(study: Study) -> str:
    """A model that cannot be right: it never foresees the count of moves under paper_limit."""
    result = study.compare(
        "blocks",
        ["tg", "model"],
        goal="stack",
        paper_limit=True,
        at=[100, 400],
        seeds=study.size(3, 10),
        measure=_blind,
    )
    return (
        "Share of starts solved in the fewest moves; `blind` is that share if the same trees look "
        "ahead whatever their accuracy:\n\n"
        + table(result.rows, ["optimal", "trust", "blind"], by=["at", "learner"])
    )


def model_search(study: Study) -> str:
    """What sampling and planning cost, with and without their short cuts."""
    runs = study.compare(
        "blocks", "model", episodes=50, seeds=study.size(3, 10), test_episodes=1, measure=_searches
    ).rows
    searches = [
        {"search": name} | {column: row[f"{name}: {column}"] for column in ("ms", "optimal")}
        for name in _SEARCHES
        for row in runs
    ]
    visits = [
        {"blocks": size} | {column: row[f"{size}: {column}"] for column in ("facts", "visited")}
        for size in (5, 10, 50)
        for row in runs
    ]
    return (
        "on(A,B) with 5 blocks, after 50 episodes. CPU milliseconds a move, and share of 30 starts "
        f"solved in the fewest moves:\n\n{table(searches, ['ms', 'optimal'], by='search')}\n\n"
        "Ground facts, and those visited to sample a move:\n\n"
        + table(visits, ["facts", "visited"], by="blocks")
    )


def logistics_scale(study: Study) -> str:
    """The replay learner, trained on 1 to 3 boxes and tested on 30."""
    result = study.compare(
        "logistics",
        "replay",
        boxes=range(1, 4),
        seeds=study.size(3, 10),
        test_on={"boxes": [3, 30]},
        test_episodes=20,
        test_max_steps=300,
    )
    large = [row["solved"] for row in result.final if row["test_boxes"] == 30]
    columns = ["solved", "mean_steps", "size", "cpu_seconds"]
    return (
        f"{table(result.final, columns, by='test_boxes')}\n\n"
        f"{large.count(1)} of {len(large)} seeds deliver all 30 boxes from each of 20 starts."
    )


def _wander(world: World, count: int) -> Iterator[Transition]:
    """Yield random moves, in short episodes from starts that no training has drawn."""
    rng = random.Random(0)
    while count:
        moves = play(world, lambda x: rng.choice(x.actions), min(count, 20), rng.getrandbits(60))
        count -= len(moves.transitions)
        yield from moves.transitions


def _held_out(policy: Policy, world: World) -> dict[str, float]:
    assert isinstance(policy, LookaheadPolicy)
    scores = policy.model.check(_wander(world, 2000)).scores
    return {name: score.share for name, score in scores.items()}


def _slip_error(policy: Policy, world: World) -> dict[str, float]:
    """The truth mixes the state before a move with the state that it reaches if it cannot slip."""
    assert isinstance(policy, LookaheadPolicy)
    slip, errors = world.parameters["slip"], []
    for state, action, _, after in _wander(world.with_parameters(slip=0), 200):
        before, reached = _facts(state), _facts(after)
        chances = policy.model.chances(state, action)
        errors += [
            abs(chances.get(fact, 0) - slip * (fact in before) - (1 - slip) * (fact in reached))
            for fact in {*chances, *reached}
        ]
    return {"error": max(errors)}


def _facts(state: State) -> set[str]:
    facts: Any = parse(state.facts)
    return set(map(show, facts))


def _blind(policy: Policy, world: World) -> dict[str, float]:
    if not isinstance(policy, LookaheadPolicy):
        return {}
    model = replace(policy.model, accuracy=Accuracy({REWARD: Tally(recent=1)}))
    blind = LookaheadPolicy(world, policy.q_tree, model, policy.settings, policy.discount)
    return {"trust": policy.trust, "blind": evaluate(blind).optimal or 0}


def _searches(policy: Policy, world: World) -> dict[str, float]:
    assert isinstance(policy, LookaheadPolicy)
    found = {}
    for name, settings in _SEARCHES.items():
        began = time.process_time()
        result = evaluate(policy.with_settings(**settings), world, episodes=30, max_steps=6)
        found[f"{name}: ms"] = 1000 * (time.process_time() - began) / (30 * result.mean_steps)
        found[f"{name}: optimal"] = result.optimal or 0
    for size in (5, 10, 50):
        counts = [
            engine.ask("model/dynamics:visits", *policy.model.place(state), action)
            for state, action, _, _ in _wander(world.with_parameters(blocks=size), 40)
        ]
        means = map(statistics.fmean, zip(*counts, strict=True))
        found |= dict(zip([f"{size}: facts", f"{size}: visited"], means, strict=True))
    return found


STUDIES = {
    "model-accuracy": model_accuracy,
    "model-trust": model_trust,
    "model-search": model_search,
    "logistics-scale": logistics_scale,
}
