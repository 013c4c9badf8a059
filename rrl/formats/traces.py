"""Trace files: episodes as Prolog terms, which are read and never consulted.

trace_format(1).
world(blocks).
source('what produced it').

episode([blocks=2], [clear(a), goal(unstack), on(a,b), on(b,floor)]).
step(move(a,floor), 1, [-on(a,b), +clear(b), +on(a,floor)]).
end(finished).

end_of_trace.
"""

import math
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rrl import engine
from rrl.errors import RRLError
from rrl.formats.files import MAX_FILE_BYTES, write_atomically
from rrl.formats.nesting import read_prolog
from rrl.logic.terms import parse, show

FORMAT = 1


class Step(NamedTuple):
    """Terms are held as text. With no `changes`, the outcome is left to the world."""

    action: str
    reward: float = 0
    changes: str | None = None
    line: int = 0


@dataclass
class TracedEpisode:
    parameters: str
    facts: str
    steps: list[Step] = field(default_factory=list)
    finished: bool = False
    """Whether the world ended it, and not the player or a step limit."""
    line: int = 0
    end_line: int = 0


@dataclass
class Trace:
    world: str
    source: str
    """What produced it."""
    episodes: list[TracedEpisode]
    world_line: int = 0


def write_trace(path: Path, trace: Trace) -> None:
    lines = [
        "% A trace for rrl: episode(Parameters, Facts), then step(Action, Reward, Changes).",
        "% A change is -Fact, +Fact, or a bare Fact that replaces all the facts of its predicate.",
        f"trace_format({FORMAT}).",
        f"world({show(trace.world)}).",
        f"source({show(trace.source)}).",
    ]
    for episode in trace.episodes:
        lines += ["", f"episode({episode.parameters}, {episode.facts})."]
        lines += map(_step_text, episode.steps)
        lines += [f"end({'finished' if episode.finished else 'stopped'})."]
    text = "\n".join([*lines, "", "end_of_trace.", ""]).encode()
    if len(text) > MAX_FILE_BYTES:
        raise RRLError(f"{path}: a trace may take {MAX_FILE_BYTES // 2**20} MB; record fewer steps")
    write_atomically(path, text)


def _step_text(step: Step) -> str:
    if step.changes is None:
        return f"step({step.action})."
    return f"step({step.action}, {show(float(step.reward)).removesuffix('.0')}, {step.changes})."


def read_trace(path: Path) -> Trace:
    """Read a trace and check its shape. Whether it fits its world is not checked here."""
    with closing(_Terms(path)) as terms:
        (version,) = terms.take("trace_format/1", wanted="a trace, which starts trace_format(1)")
        if version != str(FORMAT):
            raise terms.error(f"this rrl reads traces of format {FORMAT}, not {version}")
        world, line = terms.atom("world/1"), terms.line
        source = terms.atom("source/1") if terms.coming("source/1") else ""
        episodes = []
        while not terms.coming("end_of_trace/0"):
            episodes.append(_episode(terms))
        terms.take("end_of_trace/0")
        if not episodes:
            raise terms.error("the trace has no episodes")
        terms.take("end_of_file/0", wanted="nothing after end_of_trace")
    return Trace(world, source, episodes, line)


def _episode(terms: "_Terms") -> TracedEpisode:
    parameters, facts = terms.take("episode/2", wanted="episode(Parameters, Facts) or end_of_trace")
    episode = TracedEpisode(parameters, facts, line=terms.line)
    while terms.coming("step/1", "step/3"):
        action, *outcome = terms.take("step/1", "step/3")
        if outcome:
            episode.steps.append(Step(action, _reward(outcome[0], terms), outcome[1], terms.line))
        else:
            episode.steps.append(Step(action, line=terms.line))
    (ending,) = terms.take("end/1", wanted="step(Action, Reward, Changes) or end(How)")
    if ending not in ("finished", "stopped"):
        raise terms.error("an episode ends with end(finished) or end(stopped)")
    episode.finished, episode.end_line = ending == "finished", terms.line
    return episode


def _reward(text: str, terms: "_Terms") -> float:
    try:
        reward = float(text)
    except ValueError:
        reward = math.nan
    if not math.isfinite(reward):
        raise terms.error(f"the reward {text[:80]} is not a finite number")
    return reward


@contextmanager
def at_line(path: Path, line: int) -> Iterator[None]:
    """Put the place in front of any error."""
    try:
        yield
    except RRLError as error:
        raise RRLError(f"{path}:{line}: {error}") from error


class _Terms:
    """The terms of a file, one at a time, each as the text of its arguments."""

    def __init__(self, path: Path) -> None:
        self.path, self.line = path, 1
        self._stream = engine.call("traces:open_terms", read_prolog(path))
        self._next: tuple[int, str, list[str]] | None = None

    def close(self) -> None:
        engine.call("traces:close_terms", self._stream)

    def error(self, cause: str) -> RRLError:
        return RRLError(f"{self.path}:{self.line}: {cause}")

    def _peek(self) -> tuple[int, str, list[str]]:
        if self._next is None:
            line, name, *arguments = engine.lines("traces:next_term", self._stream, str(self.path))
            self._next = int(line), f"{name}/{len(arguments)}", arguments
        return self._next

    def coming(self, *kinds: str) -> bool:
        return self._peek()[1] in kinds

    def take(self, *kinds: str, wanted: str = "") -> list[str]:
        line, kind, arguments = self._peek()
        if kind == "end_of_file/0" and kind not in kinds:
            raise self.error(f"the trace is cut off here: expected {wanted or kinds[0]}")
        self.line, self._next = line, None
        if kind not in kinds:
            raise self.error(f"expected {wanted or kinds[0]}, not {kind[:80]}")
        return arguments

    def atom(self, kind: str) -> str:
        (text,) = self.take(kind)
        with at_line(self.path, self.line):
            name = parse(text)
        if not isinstance(name, str):
            raise self.error(f"{kind} takes a name, or text in single quotes")
        return name
