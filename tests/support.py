"""Helpers that many tests share."""

import contextlib
import io
import subprocess
import sys
import warnings
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

from rrl.cli import main
from rrl.engine import find_swipl
from rrl.logic.literals import read_literal
from rrl.logic.terms import Variable, parse
from rrl.world import play

PROJECT = Path(__file__).resolve().parent.parent
DATA = PROJECT.parent / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public data sets are not here")
OWN_PROCESS = "query", "play", "watch", "bench"
"""The commands that use the terminal, or start Prolog themselves."""

ON = """\
1. move(Block1,floor) if goal(on(Block2,_)), above(Block1,Block2).
2. move(Block1,floor) if goal(on(_,Block2)), above(Block1,Block2).
3. move(Block,Place) if goal(on(Block,Place)).
"""

LAMPS = """\
parameter(lamps, 3, 'Number of lamps').
fluent(off(lamp)).
fluent(broken(lamp)).
background(working(lamp)).
action(press(lamp)).
action(repair(lamp)).
working(L) :- off(L), \\+ broken(L).
start(Facts) :-
    parameter_value(lamps, N),
    findall(F, (between(1, N, L), (F = off(L) ; maybe(0.3), F = broken(L))), Facts).
legal(press(L))  :- off(L).
legal(repair(L)) :- off(L).
effect(press(L), [off(L)], []) :- working(L).
effect(press(_), [], []).
effect(repair(L), [broken(L)], []).
terminal :- \\+ off(_).
reward(_Action, 1) :- terminal.
"""
# Any policy solves this one, where an untrained one would wander through LAMPS to the step limit.
SOUND_LAMPS = LAMPS.replace("maybe(0.3)", "fail").replace("legal(repair(L)) :- off(L).\n", "")


def literal(text, *numbers):
    """Read a literal with no operators. Its variables start with `_`, and get these numbers."""
    return read_literal(parse(text), {Variable(i): number for i, number in enumerate(numbers)})


def process(*command, **options):
    options = {"capture_output": True, "text": True, "timeout": 240} | options
    if "input" not in options:
        options["stdin"] = subprocess.DEVNULL
    return subprocess.run(list(map(str, command)), **options)


def cli(*arguments, **options):
    """Run the `rrl` command: here, which saves a second, unless it needs a process of its own."""
    if options.keys() - {"cwd"} or arguments[0] in OWN_PROCESS:
        return process(sys.executable, "-m", "rrl", *arguments, **options)
    out, err, status = io.StringIO(), io.StringIO(), 0

    def warn(message, *_):
        print(f"warning: {message}", file=err)

    with (
        contextlib.chdir(options.get("cwd", ".")),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        warnings.catch_warnings(action="default", category=UserWarning),
        mock.patch.multiple(warnings, showwarning=warn, formatwarning=warnings.formatwarning),
        mock.patch.object(sys, "argv", ["rrl", *map(str, arguments)]),
    ):
        try:
            main()
        except SystemExit as end:
            status = end.code or 0
    if isinstance(status, str):
        print(status, file=err)
    return subprocess.CompletedProcess(
        arguments, 1 if isinstance(status, str) else status, out.getvalue(), err.getvalue()
    )


def python(code, **options):
    return process(sys.executable, "-c", code, **options)


def swipl(goal, *files, **options):
    """Run a goal in plain SWI-Prolog, where any warning fails, and return what it prints."""
    flags = "-q", "-f", "none", "--on-error=status", "--on-warning=status"
    result = process(find_swipl(), *flags, "-g", goal, "-t", "halt", *files, **options)
    assert result.returncode == 0, result.stderr + result.stdout
    return result.stdout


def assert_refused(result, *causes):
    """The command failed with a message that names each cause, and no traceback."""
    assert result.returncode != 0
    assert "Traceback" not in result.stderr, result.stderr
    for cause in causes:
        assert cause in result.stderr, result.stderr


def random_states(world, episodes=6):
    rng = np.random.default_rng(0)
    games = [
        play(world, lambda state: state.actions[rng.integers(len(state.actions))], 4, seed)
        for seed in range(episodes)
    ]
    return list(dict.fromkeys(step.state for game in games for step in game.transitions))
