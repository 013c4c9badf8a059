"""Helpers that many tests share."""

import subprocess
import sys
from pathlib import Path

import pytest

from rrl.engine import find_swipl
from rrl.logic.literals import read_literal
from rrl.logic.terms import Variable, parse

PROJECT = Path(__file__).resolve().parent.parent
DATA = PROJECT.parent / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public data sets are not here")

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


def literal(text, *numbers):
    """Read a literal with no operators. Its variables start with `_`, and get these numbers."""
    return read_literal(parse(text), {Variable(i): number for i, number in enumerate(numbers)})


def process(*command, **options):
    options = {"capture_output": True, "text": True, "timeout": 240} | options
    if "input" not in options:
        options["stdin"] = subprocess.DEVNULL
    return subprocess.run(list(map(str, command)), **options)


def cli(*arguments, **options):
    """Run the `rrl` command."""
    return process(sys.executable, "-m", "rrl", *arguments, **options)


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
