"""`rrl bench`: speed and memory, as ratios measured within one run. Times are CPU times."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks import interfaces
from benchmarks.baseline import PlainLanguage, PlainTGAgent
from rrl.agents import Budget
from rrl.agents.tg import TGAgent, TGAgentSettings
from rrl.errors import RRLError
from rrl.features import Case, Language
from rrl.logic.scopes import Scope
from rrl.progress import OnProgress, Progress
from rrl.runs.train import train
from rrl.world import World
from rrl.world.loading import load_world

TG_EPISODES = 100


def measure(full: bool, on_progress: OnProgress) -> dict[str, Any]:
    blocks = load_world("blocks")
    steps: dict[str, Callable[[], Any]] = {
        "tests": lambda: {str(n): _tests(blocks.with_parameters(blocks=n)) for n in (10, 50)},
        "tg": lambda: _tg(blocks),
        "growth": lambda: _growth(blocks),
        "start_seconds": interfaces.start_up,
        "swipl_200_blocks_seconds": interfaces.solving,
    }
    if full:
        steps |= {"memory": interfaces.memory, "interfaces": interfaces.each_world}
    results = {}
    for done, (name, step) in enumerate(steps.items()):
        on_progress(Progress(done / len(steps), name))
        results[name] = step()
    tests_ratio = min(size["ratio"] for size in results["tests"].values())
    return {"tests_ratio": tests_ratio, "tg_ratio": results["tg"]["ratio"]} | results


def _timed(work: Callable[[], Any]) -> tuple[float, Any]:
    began = time.process_time()
    result = work()
    return time.process_time() - began, result


def _tests(world: World) -> dict[str, float]:
    """The root's candidates on all legal actions of fresh states, with nothing cached."""
    language = Language.of(world)
    scope = Scope.of(language.roots[0])
    states = [world.start() for _ in range(4000 // world.parameters["blocks"])]
    cases = [Case(state, state.actions) for state in states]
    candidates = language.candidates(scope, cases)
    pack, plain = language.pack(scope, candidates), PlainLanguage.of(world).pack(scope, candidates)
    fast_seconds, fast = _timed(lambda: pack.cover(cases))
    few = [
        Case(state, [state.actions[i % len(state.actions)]]) for i, state in enumerate(states[:30])
    ]
    slow_seconds, slow = _timed(lambda: plain.cover(few))
    if not np.array_equal(slow, pack.cover(few)):
        raise RRLError("query packs and plain queries disagree")
    rates = fast.size / fast_seconds, slow.size / slow_seconds
    return {
        "candidates": len(candidates),
        "per_second": rates[0],
        "plain_per_second": rates[1],
        "ratio": rates[0] / rates[1],
    }


def _tg(world: World) -> dict[str, float]:
    """A whole run, against the same learner with one query for each test and example."""

    def run(kind: type[TGAgent]) -> str:
        own = world.with_parameters()
        agent = kind(own, TGAgentSettings(max_steps=20), np.random.default_rng(0))
        for agent.episodes in range(TG_EPISODES):
            agent.train(Budget())
        return agent.policy().clauses()

    run(TGAgent)  # so that neither pays for imports
    fast_seconds, fast = _timed(lambda: run(TGAgent))
    slow_seconds, slow = _timed(lambda: run(PlainTGAgent))
    if fast != slow:
        raise RRLError("TG and its baseline ended in different trees")
    return {
        "episodes": TG_EPISODES,
        "seconds": fast_seconds,
        "plain_seconds": slow_seconds,
        "ratio": slow_seconds / fast_seconds,
    }


def _growth(world: World) -> dict[str, float]:
    """What ten times the work costs. For decisions, 1 means in step with facts plus actions."""

    def training(episodes: int) -> float:
        return _timed(lambda: train(world, "tg", episodes=episodes))[0]

    def deciding(blocks: int) -> float:
        larger = world.with_parameters(blocks=blocks)
        states = [larger.start() for _ in range(20_000 // blocks)]
        size = sum(state.size + len(state.actions) for state in states)
        return _timed(lambda: list(map(policy.act, states)))[0] / size

    policy = train(world).policy
    return {
        "ten_times_episodes": training(2000) / training(200),
        "ten_times_objects": deciding(200) / deciding(20),
    }
