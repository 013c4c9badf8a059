"""Showing episodes, in the terminal or as a GIF."""

import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.console import Console

from rrl.errors import RRLError
from rrl.formats.files import PathLike, claim, read_text
from rrl.formats.traces import read_trace
from rrl.policy.base import PolicyLike
from rrl.runs.recording import record
from rrl.runs.sources import load_player
from rrl.viewing.drawing import picture
from rrl.viewing.gif import write_gif
from rrl.viewing.pictures import Frame, extent
from rrl.viewing.terminal import frame_text
from rrl.world import Episode, State, Transition, World
from rrl.world.loading import Parameters, WorldLike, built_in_worlds, open_world
from rrl.world.traces import find_trace, load_traces

WATCHED_STEPS = 300


def watch(
    source: WorldLike | PolicyLike,
    episodes: Sequence[Episode] | int | None = None,
    *,
    parameters: Parameters = None,
    world: WorldLike | None = None,
    max_steps: int | None = None,
    seed: int = 0,
    gif: PathLike | None = None,
    delay: float = 0.25,
    overwrite: bool = False,
) -> Sequence[Episode]:
    """Show episodes, with `delay` seconds for each step, and return them.

    Where the output is not a terminal, all the frames are printed at once.

    Args:
        source: a policy, a run folder, a trace file, or a world, whose expert then plays.
        episodes: how many; or the episodes themselves, such as `record` gives, of that world.
        world: where to play, if not in the source's own. A trace's needs it unless built in.
    """
    if isinstance(episodes, Sequence):
        stage, _ = load_player(source, None, parameters)
    elif any(limit is not None and limit < 1 for limit in (episodes, max_steps)):
        raise RRLError("there must be at least one episode, of at least one step")
    elif trace := _trace_named(source, world):
        if parameters:
            raise RRLError(f"{trace}: the episodes of a trace have their own parameters")
        stage, _ = open_world(world or _world_of(trace))
        traced = load_traces(trace, stage, any_task=True)[:episodes]
        episodes = [Episode(start, steps[:max_steps]) for start, steps in traced]
    else:
        stage, policy = load_player(world or source, source if world else None, parameters)  # type: ignore[arg-type]
        episodes = record(
            stage, policy, episodes=episodes or 1, max_steps=max_steps or WATCHED_STEPS, seed=seed
        )
    _show(stage, episodes, gif, delay, overwrite)
    return episodes


def _trace_named(source: object, world: object) -> Path | None:
    if not isinstance(source, str | os.PathLike) or source in built_in_worlds():
        return None
    path = find_trace(source)
    if not path.is_file():
        return None
    is_program = path.suffix == ".pl" or (world and path.suffix != ".trace")
    return path if not is_program or "trace_format(" in read_text(path) else None


def _world_of(path: Path) -> str:
    """A trace is data, so it never chooses a file to be run."""
    trace = read_trace(path)
    if trace.world not in built_in_worlds():
        raise RRLError(
            f"{path}:{trace.world_line}: the world {trace.world} is not built in; "
            "name its file with --world"
        )
    return trace.world


def _show(
    world: World, episodes: Sequence[Episode], gif: PathLike | None, delay: float, overwrite: bool
) -> None:
    if not episodes or not 0 <= delay <= 60:
        raise RRLError("there must be an episode to watch, and a delay of 0 to 60 seconds")
    films = (list(frames(world, episode, number)) for number, episode in enumerate(episodes, 1))
    if gif is not None:
        claim(Path(gif), overwrite=overwrite)
        write_gif(Path(gif), [frame for film in films for frame in film], delay)
        return
    screen = Screen()
    for film in films:
        columns, rows = extent(frame.picture for frame in film)
        for frame in film:
            screen.show(frame, columns, rows)
            if screen.console.is_terminal:
                time.sleep(delay * (4 if frame.last else 1))


def frames(world: World, episode: Episode, number: int) -> Iterator[Frame]:
    """Yield a frame for the start, and one for each step."""
    total, length = 0.0, len(episode.transitions)
    for steps, step in enumerate([None, *episode.transitions]):
        state, total = (step.after, total + step.reward) if step else (episode.start, total)
        ending = outcome(state) if steps == length else ""
        notes = status(number, steps, total, ending), last_move(step)
        yield Frame(picture(world, state), notes, last=steps == length)


def status(number: int, steps: int, total: float, ending: str = "") -> str:
    return f"episode {number}, step {steps}, return {total:g}{ending and ': '}{ending}"


def outcome(state: State) -> str:
    return "solved" if state.solved else "ended" if state.terminal else "stopped"


def last_move(step: Transition | None) -> str:
    if step is None:
        return "start"
    return f"{step.action}, reward {step.reward:g}" if step.reward else step.action


class Screen:
    """In a terminal, each frame takes the place of the one before."""

    def __init__(self) -> None:
        self.console = Console(highlight=False)

    def show(self, frame: Frame, columns: range, rows: range, prompts: Sequence[str] = ()) -> None:
        console = self.console
        colour = console.color_system is not None and not console.no_color
        with console:  # one write, so that it does not flicker
            if console.is_terminal:
                console.clear()
            else:
                console.line()
            text = frame_text(frame, columns, rows, colour=colour)
            text.plain = _encodable(text.plain, console.encoding)
            # A picture that is too wide is cropped: wrapping would scramble it.
            console.print(text, no_wrap=bool(rows), soft_wrap=not console.is_terminal)
            for prompt in prompts:
                console.print(_encodable(prompt, console.encoding), markup=False, emoji=False)


def _encodable(text: str, encoding: str) -> str:
    if not encoding.startswith("utf"):
        text = text.translate(str.maketrans("█▓▒░", "#+=."))
    return text.encode(encoding, "replace").decode(encoding)
