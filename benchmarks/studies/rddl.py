"""The compiled worlds of the 2011 and 2014 competitions, against pyRDDLGym."""

import importlib.resources
import math
import random
import time
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import rrl
from rrl.experiments import markdown
from rrl.experiments.studies import Study
from rrl.logic.terms import parse, show
from rrl.search.simulator import RANDOM, Trial, play_game
from rrl.world import State, World


class Agreement(NamedTuple):
    reward_gap: float
    """The largest, of the mean rewards from one state."""
    z: float
    """The largest gap between two frequencies of a fact, in standard errors."""
    frequencies: int
    """How many were compared, of facts that came sometimes but not always."""


def competition_domains() -> list[Path]:
    root = Path(str(importlib.resources.files("rddlrepository")))
    return sorted(root.glob("archive/competitions/IPPC201[14]/*/MDP/domain.rddl"))


def environment(domain: Path, instance: Path) -> Any:
    return importlib.import_module("pyRDDLGym").RDDLEnv(str(domain), str(instance))


def stepped(world: World, state: State, actions: list[str]) -> tuple[float, State]:
    """Take one whole step. An action that is not listed is left out, since it can do nothing."""
    for action in actions:
        if action in state.actions:
            reward, state = world.step(state, action)
            if "chosen(" not in state.facts:
                return reward, state
    return world.step(state, "noop")


def agreement(domain: Path, instance: Path, steps: int, samples: int) -> Agreement:
    """Along a random walk in pyRDDLGym, take each step many times in both simulators."""
    world, env, rng = (
        rrl.load_rddl(domain, instance),
        environment(domain, instance),
        random.Random(0),
    )
    agent = rrl.rddl_agent(rrl.load_policy("random", world), env)
    observation, _ = env.reset(seed=0)

    def seen(observation: Any) -> State:
        return world.domain.read_state(", ".join(agent.facts(observation)), {})

    gap, zs = 0.0, []
    for step in range(steps):
        state, before = seen(observation), dict(env.sampler.subs)
        actions = _random_actions(world, state, env.max_allowed_actions, rng)
        if step % 4 == 3:  # any action at all, to test those that are not listed
            actions = [rng.choice(sorted(agent.actions))]
        ours = [stepped(world, state, actions) for _ in range(samples)]
        theirs = []
        for _ in range(samples):
            env.sampler.subs, env.timestep, env.done = dict(before), 0, False
            observation, reward, *_ = env.step({agent.actions[x]: True for x in actions})
            theirs.append((reward, seen(observation)))
        gap = max(gap, abs(sum(x for x, _ in ours) - sum(x for x, _ in theirs)) / samples)
        first, second = _counts(ours), _counts(theirs)
        for fact in first | second:
            if (share := (first[fact] + second[fact]) / (2 * samples)) < 1:
                error = math.sqrt(2 * samples * share * (1 - share))
                zs.append(abs(first[fact] - second[fact]) / error)
        if env.done:
            observation, _ = env.reset()
    return Agreement(gap, max(zs, default=0), len(zs))


def _random_actions(world: World, state: State, most: int, rng: random.Random) -> list[str]:
    actions: list[str] = []
    while (action := rng.choice(state.actions)) != "noop":
        actions.append(action)
        if len(actions) == most:
            break
        _, state = world.step(state, action)
    return actions


def _counts(outcomes: list[tuple[float, State]]) -> Counter[str]:
    counts = Counter[str]()
    for facts, count in Counter(state.facts for _, state in outcomes).items():
        own: Any = parse(facts)
        counts.update({x: count for x in map(show, own) if not x.startswith("clock(")})
    return counts


def speeds(domain: Path, instance: Path, episodes: int) -> tuple[float, float, float]:
    """Return whole steps a CPU second: of pyRDDLGym, of `world.step`, and of play in Prolog."""
    world, env, rng = (
        rrl.load_rddl(domain, instance),
        environment(domain, instance),
        random.Random(0),
    )
    keys = rrl.rddl_agent(rrl.load_policy("random", world), env).actions
    plan = [_random_actions(world, world.start(), env.max_allowed_actions, rng) for _ in range(40)]
    times = [time.process_time()]
    for _ in range(episodes):
        env.reset()
        for actions in plan:
            env.step({keys[x]: True for x in actions})
    times.append(time.process_time())
    for _ in range(episodes):
        state = world.start()
        for actions in plan:
            _, state = stepped(world, state, actions)
    times.append(time.process_time())
    for seed in range(episodes):
        play_game(world, RANDOM, Trial(world.start(), seed + 1, 10_000), False)
    times.append(time.process_time())
    theirs, python, prolog = (40 * episodes / (times[i + 1] - times[i]) for i in range(3))
    return theirs, python, prolog


def worlds(study: Study) -> str:
    """Agreement with pyRDDLGym on instances 1 to 3, and speed on instance 1."""
    lines = []
    for domain in competition_domains()[: study.size(2, None)]:
        instances = [domain.with_name(f"instance{n}.rddl") for n in (1, 2, 3)]
        found = [agreement(domain, x, study.size(4, 20), 50) for x in instances]
        theirs, *ours = speeds(domain, instances[0], study.size(5, 50))
        lines.append(
            [
                f"{domain.parts[-4][-4:]} {domain.parts[-3]}",
                f"{max(x.reward_gap for x in found):.0e}",
                sum(x.frequencies for x in found),
                f"{max(x.z for x in found):.1f}",
                f"{theirs:,.0f}",
                *(f"{x / theirs:.1f}" for x in ours),
            ]
        )
    head = ["domain", "gap in reward", "frequencies", "largest z", "pyRDDLGym's steps a second"]
    return markdown([*head, "times that: world.step", "times that: play in Prolog"], lines)


STUDIES = {"rddl-worlds": worlds}
