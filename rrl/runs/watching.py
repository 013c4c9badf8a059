"""Showing episodes, in the terminal or as a GIF."""

import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.console import Console

from rrl.errors import RRLError
from rrl.formats.files import claim
from rrl.formats.gif import write_gif
from rrl.formats.pictures import Frame, extent
from rrl.formats.terminal import frame_text
from rrl.policy import Episode, Transition
from rrl.world import State, World
from rrl.world.drawing import picture


def watch(
    world: World,
    episodes: Sequence[Episode],
    *,
    gif: str | os.PathLike[str] | None = None,
    delay: float = 0.25,
    overwrite: bool = False,
) -> None:
    """Show episodes, such as `record` or `load_traces` give, with `delay` seconds for each step.

    Where the output is not a terminal, all the frames are printed at once.
    """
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
