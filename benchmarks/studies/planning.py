"""The speed of reading and simulating PDDL."""

import itertools
import random
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

from rrl.errors import RRLError
from rrl.experiments import markdown
from rrl.experiments.studies import Study
from rrl.formats.files import write_atomically
from rrl.world.pddl import load_pddl


def against_pddlgym(study: Study) -> str:
    """Random steps a second in the same PDDL files, here and in pddlgym (pip install pddlgym)."""
    try:
        from pddlgym.core import PDDLEnv  # type: ignore[import-not-found,unused-ignore]
    except ImportError:
        raise RRLError("this study needs pddlgym: pip install pddlgym") from None

    lines, rng = [], random.Random(0)
    for blocks in (10, 50):
        folder = study.folder / f"blocks-{blocks}"
        domain, problems = folder / "domain.pddl", folder / "problems"
        write_atomically(domain, _BLOCKS)
        write_atomically(problems / "problem.pddl", _towers(blocks))

        world = load_pddl(domain, problems)
        env = PDDLEnv(
            str(domain), str(problems), operators_as_actions=True, dynamic_action_space=True
        )

        def ours(state: Any, world: Any = world) -> Any:
            return world.step(state, rng.choice(state.actions))[1]

        def theirs(state: Any, env: Any = env) -> Any:
            return env.step(rng.choice(list(env.action_space.all_ground_literals(state))))[0]

        # Short turns, so that a change in the machine's load falls on both.
        players = [_walk(ours, world.start(0)), _walk(theirs, env.reset()[0])]
        turns = [[_rate(player) for player in players] for _ in range(study.size(5, 20))]
        rates = [statistics.median(column) for column in zip(*turns, strict=True)]
        lines.append([blocks, *(f"{rate:,.0f}" for rate in rates), f"{rates[0] / rates[1]:.1f}"])
    return markdown(["blocks", "rrl", "pddlgym", "ratio"], lines)


def reading(study: Study) -> str:
    """How the time to read and start a PDDL problem grows with its size."""
    write_atomically(domain := study.folder / "domain.pddl", _BLOCKS)
    seconds = {}
    for blocks in (10, 200, 2000, study.size(5000, 20_000)):
        write_atomically(problem := study.folder / f"towers-{blocks}.pddl", _towers(blocks))
        began = time.process_time()
        load_pddl(domain, problem).start(0)
        seconds[blocks] = time.process_time() - began
    # The smallest only starts Prolog.
    del seconds[10]
    lines = [[f"{n:,}", f"{t:.2f}", f"{t / seconds[200]:.0f}"] for n, t in seconds.items()]
    return markdown(["blocks", "CPU s", "against the first"], lines)


def _walk(step: Callable[[Any], Any], state: Any) -> Iterator[Any]:
    """Each step lists the legal actions, draws one, and returns the next state to Python."""
    while True:
        yield (state := step(state))


def _rate(walk: Iterator[Any]) -> float:
    steps, began = 0, time.process_time()
    while (spent := time.process_time() - began) < 0.25:
        next(walk)
        steps += 1
    return steps / spent


def _towers(blocks: int) -> str:
    """Towers of five, and a goal that random play will not reach: all in one."""
    names = [f"b{number}" for number in range(blocks)]
    stacked = [f"(on {upper} {lower})" for lower, upper in itertools.pairwise(names)]
    start = [fact for number, fact in enumerate(stacked, 1) if number % 5]
    start += [f"(ontable {name})" for name in names[::5]] + [
        f"(clear {name})" for name in names[4::5]
    ]
    return (
        f"(define (problem towers) (:domain blocks)\n(:objects {' '.join(names)} - block)\n"
        f"(:init (handempty) {' '.join(start)})\n(:goal (and {' '.join(stacked)})))\n"
    )


_BLOCKS = """\
(define (domain blocks) (:requirements :strips :typing) (:types block)
(:predicates (on ?x - block ?y - block) (ontable ?x - block) (clear ?x - block)
             (handempty) (holding ?x - block))
(:action pickup :parameters (?x - block)
 :precondition (and (clear ?x) (ontable ?x) (handempty))
 :effect (and (holding ?x) (not (clear ?x)) (not (ontable ?x)) (not (handempty))))
(:action putdown :parameters (?x - block)
 :precondition (and (holding ?x))
 :effect (and (clear ?x) (ontable ?x) (handempty) (not (holding ?x))))
(:action stack :parameters (?x - block ?y - block)
 :precondition (and (holding ?x) (clear ?y))
 :effect (and (on ?x ?y) (clear ?x) (handempty) (not (holding ?x)) (not (clear ?y))))
(:action unstack :parameters (?x - block ?y - block)
 :precondition (and (on ?x ?y) (clear ?x) (handempty))
 :effect (and (holding ?x) (clear ?y) (not (on ?x ?y)) (not (clear ?x)) (not (handempty)))))
"""

STUDIES = {"pddlgym": against_pddlgym, "pddl-reading": reading}
