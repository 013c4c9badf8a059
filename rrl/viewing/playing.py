"""Playing a world at the keyboard."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from rrl.errors import RRLError
from rrl.formats.files import PathLike, claim
from rrl.seeds import derived_seed
from rrl.viewing.drawing import keys, picture
from rrl.viewing.keyboard import keyboard
from rrl.viewing.pictures import Frame, Picture, extent
from rrl.viewing.watching import Screen, last_move, outcome, status
from rrl.world import Action, Episode, State, Transition, World
from rrl.world.loading import Parameters, WorldLike, open_world
from rrl.world.traces import save_traces

_MENU_LENGTH = 60
_LISTED_KEYS = 12


def play_at_keyboard(
    world: WorldLike,
    out: PathLike,
    *,
    parameters: Parameters = None,
    episodes: int | None = None,
    seed: int = 0,
    overwrite: bool = False,
) -> list[Episode]:
    """Let a person play until they stop, or for so many episodes, and save a trace.

    The file is written after each episode, and however the play ends.
    """
    if episodes is not None and episodes < 1:
        raise RRLError("there must be at least one episode")
    world, _ = open_world(world, parameters)
    claim(Path(out), overwrite=overwrite)
    played: list[Episode] = []
    with suppress(KeyboardInterrupt, EOFError), keyboard() as presses:
        player = _Player(world, presses)
        for number in itertools.count(1):
            episode = Episode(world.start(derived_seed(seed, "recording", number - 1)), [])
            try:
                player.play(episode, number)
            finally:
                if episode.transitions:
                    played.append(episode)
                    save_traces(
                        out, world, played, f"keys pressed in rrl play; seed {seed}", overwrite=True
                    )
            if number == episodes:
                player.show()
                break
            player.wait()
    return played


class _Player:
    """Shows each state and reads a move. Raises EOFError when the person stops."""

    def __init__(self, world: World, presses: Iterator[str]) -> None:
        self._world, self._presses, self._screen = world, presses, Screen()
        self._frame = Frame(Picture([], "", []), ())
        self._extent = range(0), range(0)
        self._leaving = {"q"}  # until the world turns out to use it

    def play(self, episode: Episode, number: int) -> None:
        """Add moves to the episode until it ends."""
        step, seen = None, Picture([], "", [])
        while True:
            state, steps = episode.end, len(episode.transitions)
            ending = outcome(state) if state.terminal else ""
            notes = status(number, steps, episode.total_reward, ending), last_move(step)
            self._frame = Frame(picture(self._world, state), notes)
            seen = seen._replace(sprites=list({*seen.sprites, *self._frame.picture.sprites}))
            self._extent = extent([seen])
            if state.terminal:
                return
            action = self._by_key(state) or self._by_menu(state)
            step = Transition(state, action, *self._world.step(state, action))
            episode.transitions.append(step)

    def show(self, *lines: str) -> None:
        self._screen.show(self._frame, *self._extent, lines)

    def wait(self) -> None:
        self.show("Enter: play again   Esc or q: save and leave")
        while self._press("q") != "enter":
            pass

    def _press(self, *leaving: str) -> str:
        key = next(self._presses, "escape")
        if key in ("escape", *leaving):
            raise EOFError
        return key

    def _by_key(self, state: State) -> Action | None:
        """Return nothing if the world has no keys, or the person asks for the menu."""
        if not (bound := keys(self._world, state)):
            return None
        self.show(*_key_help(bound), "Tab: menu   Esc: save and leave")
        self._leaving -= {key.lower() for key in bound}
        while True:
            key = self._press(*self._leaving)
            if (action := bound.get(key) or bound.get(key.swapcase())) or key == "tab":
                return action

    def _by_menu(self, state: State) -> Action:
        options = {str(number): action for number, action in enumerate(state.actions, 1)}
        spelt = {action.replace(" ", ""): action for action in state.actions}
        typed = complaint = ""
        while True:
            if not typed or self._screen.console.is_terminal:
                prompt = f"{complaint}Type a number or an action, then Enter (Esc leaves): {typed}"
                self.show(_menu(options, typed), prompt)
            key, complaint = self._press(), ""
            if key == "backspace":
                typed = typed[:-1]
            elif len(key) == 1 and key.isprintable():
                typed += key
            elif key == "enter" and typed:
                if action := options.get(typed) or spelt.get(typed.removesuffix(".")):
                    return action
                if typed in ("q", "quit"):
                    raise EOFError
                typed, complaint = "", f"{typed} is not a legal move here. "


def _key_help(bound: dict[str, Action]) -> list[str]:
    """List the keys. If there are many, give only the ends of each run that differs at the end."""
    if len(bound) <= _LISTED_KEYS:
        return ["   ".join(f"{key}:{action}" for key, action in bound.items())]
    runs = itertools.groupby(bound, lambda key: bound[key].rpartition(",")[0] or key)
    groups = [list(group) for _, group in runs]
    return [
        f"{' '.join(group)}: {' to '.join(dict.fromkeys([bound[group[0]], bound[group[-1]]]))}"
        for group in groups
    ]


def _menu(options: dict[str, Action], typed: str) -> str:
    """List the options that start as typed."""
    items = [
        f"{number}:{action}"
        for number, action in options.items()
        if number.startswith(typed) or action.replace(" ", "").startswith(typed)
    ]
    hidden = len(items) - _MENU_LENGTH
    return "   ".join(items[:_MENU_LENGTH]) + f"   and {hidden} more: type to narrow" * (hidden > 0)
