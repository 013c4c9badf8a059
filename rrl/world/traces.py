"""Episodes to and from trace files, checked against their world."""

import math
import os
from collections.abc import Iterable
from pathlib import Path

from rrl import engine
from rrl.errors import RRLError
from rrl.formats.files import claim
from rrl.formats.traces import Step, Trace, TracedEpisode, at_line, read_trace, write_trace
from rrl.world.domain import read_reply
from rrl.world.episodes import Episode, Transition
from rrl.world.protocol import World
from rrl.world.state import State

SHIPPED = engine.PROLOG_FOLDER.parent / "traces"


def save_traces(
    path: str | os.PathLike[str],
    world: World,
    episodes: Iterable[Episode],
    source: str,
    *,
    overwrite: bool = False,
) -> None:
    """Write episodes of a world to a trace file. `source` says what produced them."""
    claim(Path(path), overwrite=overwrite)
    write_trace(Path(path), Trace(world.domain.name, source, list(map(_traced, episodes))))


def _traced(episode: Episode) -> TracedEpisode:
    steps = [
        Step(action, reward, engine.call("traces:changes", state.facts, after.facts))
        for state, action, reward, after in episode.transitions
    ]
    return TracedEpisode(episode.start.parameters, episode.start.facts, steps, episode.end.terminal)


def find_trace(name: str | os.PathLike[str]) -> Path:
    """Return the file itself or, if there is none, the shipped trace of that name."""
    path = Path(name)
    for shipped in () if path.is_file() else SHIPPED.glob("*.trace"):
        if path.as_posix() in (shipped.stem, shipped.name, f"traces/{shipped.name}"):
            return shipped
    return path


def load_traces(
    path: str | os.PathLike[str], world: World, *, any_task: bool = False, is_log: bool = False
) -> list[Episode]:
    """Return the episodes in a trace file. Each keeps the parameters that it was played under.

    Unless `any_task`, each must suit a learner in `world`: its root query must hold at the start.
    If it `is_log`, `world` is a vocabulary, which may have another name and know no ending.
    """
    path = find_trace(path)
    trace = read_trace(path)
    if trace.world != world.domain.name and not is_log:
        raise RRLError(
            f"{path}:{trace.world_line}: this is a trace of the world {trace.world}, "
            f"not of {world.domain.name}"
        )
    episodes = [_episode(path, traced, world.domain.module, is_log) for traced in trace.episodes]
    if not any_task:
        for traced, (start, _) in zip(trace.episodes, episodes, strict=True):
            own = world.domain.parameters_text(world.parameters, drawn=True)
            here = world.domain.module, own, start.parameters, start.facts
            if start.actions and engine.call("traces:suits_root", *here) == "false":
                raise RRLError(
                    f"{path}:{traced.line}: this episode, with the parameters {start.parameters}, "
                    f"is of another task: the root query of {world!r} does not hold in it"
                )
    return episodes


def _episode(path: Path, traced: TracedEpisode, module: str, is_log: bool) -> Episode:
    with at_line(path, traced.line):
        reply = engine.lines("traces:first_state", module, traced.parameters, traced.facts)
    episode = Episode(read_reply(reply)[1], [])
    for step in traced.steps:
        with at_line(path, step.line):
            episode.transitions.append(_transition(module, episode.end, step))
    if traced.finished and not episode.end.terminal:
        if is_log and episode.transitions:
            last = episode.transitions.pop()
            ended = last._replace(after=last.after._replace(actions=(), solved=True))
            return Episode(episode.start, [*episode.transitions, ended])
        raise RRLError(
            f"{path}:{traced.end_line}: the episode is cut off: the world has not ended it. "
            "If it is meant to stop here, write end(stopped)"
        )
    return episode


def _transition(module: str, state: State, step: Step) -> Transition:
    """Follow one step. Where chance plays no part, the world must agree with what is written."""
    if step.action not in state.actions:
        why = f"in {state.facts}" if state.actions else "here: the episode has ended"
        raise RRLError(f"{step.action} is not legal {why}")
    here = module, state.parameters, state.facts
    certain = engine.lines("traces:certain_step", *here, step.action)
    if step.changes is None:
        if not certain:
            raise RRLError(
                f"the outcome of {step.action} is not certain, "
                "so write it out: step(Action, Reward, Changes)"
            )
        return Transition(state, step.action, *read_reply(certain))
    after = read_reply(engine.lines("traces:next_state", *here, step.changes))[1]
    if certain:
        reward, true_after = read_reply(certain)
        if after != true_after or not math.isclose(step.reward, reward):
            changes = engine.call("traces:changes", state.facts, true_after.facts)
            raise RRLError(
                f"in this world {step.action} earns {reward:g} and changes {changes}; "
                f"write that, or just step({step.action})"
            )
    return Transition(state, step.action, step.reward, after)
