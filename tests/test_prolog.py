"""The Prolog checks: everything loads with no warning, is documented, and passes plunit."""

import re

import pytest
from support import PROJECT, swipl

PROLOG = PROJECT / "prolog"
MODULES = sorted([*PROLOG.glob("runtime/*.pl"), *PROLOG.glob("bridge/**/*.pl")])
WORLDS = sorted(PROLOG.glob("worlds/*.pl"))
SUITES = sorted((PROJECT / "tests" / "prolog").glob("test_*.pl"))


def test_modules_load_with_no_warning_and_no_undefined_predicate():
    loads = ", ".join(f"use_module('{path}', [])" for path in MODULES)
    assert swipl(f"{loads}, list_undefined, write(loaded)") == "loaded"


@pytest.mark.parametrize("path", WORLDS, ids=lambda path: path.stem)
def test_worlds_load_with_no_warning_and_no_undefined_predicate(path):
    goal = f"load_world('{path}', _), list_undefined, write(loaded)"
    assert swipl(goal, PROLOG / "runtime/world.pl") == "loaded"


@pytest.mark.parametrize("path", MODULES, ids=lambda path: path.stem)
def test_every_export_has_a_pldoc_header(path):
    text = path.read_text()
    exports = re.search(r":- module\(\w+,\s*\[(.*?)\]\)\.", re.sub(r"%.*", "", text), re.DOTALL)
    names = set(re.findall(r"(\w+)//?\d", exports[1]))
    assert names - set(re.findall(r"^%!\s+(\w+)", text, re.MULTILINE)) == set()


@pytest.mark.parametrize("path", SUITES, ids=lambda path: path.stem)
def test_plunit(path):
    assert swipl("run_tests, write(passed)", path).endswith("passed")
