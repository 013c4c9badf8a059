"""One test for each trap at the boundary between Python and Prolog."""

import math
import os
import signal
import subprocess
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import LAMPS, assert_refused, cli, python

import rrl
from rrl import engine
from rrl.logic.terms import Compound, String


@pytest.fixture
def low_limit():
    rrl.set_inference_limit(500_000)
    yield
    rrl.set_inference_limit(50_000_000)


def echo(term):
    return engine.ask("serve:echo", term)


def test_many_calls_leave_memory_as_it_was():
    result = python("""
import resource
from rrl import engine, PrologError
def calls(count):
    for i in range(count):
        try:
            engine.call("serve:echo" if i % 1000 else "serve:flag", f"text {i}")
        except PrologError:
            pass
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
before = calls(30_000)
print(calls(150_000) / before)
""")
    assert float(result.stdout) < 1.03, result.stderr


texts = st.text(st.characters(exclude_categories=["Cs"]), max_size=8)
numbers = st.integers(-(2**70), 2**70) | st.floats(allow_nan=False)
terms = st.recursive(
    texts | numbers | st.builds(String, texts),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.builds(
            Compound,
            texts.filter(lambda name: name not in ("[|]", "dict")),
            st.tuples(inner, inner),
        )
    ),
    max_leaves=6,
)


@given(terms)
def test_any_term_comes_back_as_it_went(term):
    assert echo(term) == term


@pytest.mark.parametrize(
    "term",
    ["a). halt(", "%", "~w", "é", "漢", "", "[]", "\0", "_X", "mod", 2**63, -0.0, math.inf, 1e22],
)
def test_awkward_values_stay_data(term):
    assert repr(echo([term, Compound("-", (3, term))])) == repr([term, Compound("-", (3, term))])


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("foo(.", r"world.pl:1: Syntax error"),
        ("\n\n:- fail.", r"world.pl:3: Goal \(directive\) failed"),
        (":- X is foo + 1, print(X).", r"world.pl:1: .*foo"),
        ("atom(_).", r"world.pl:1: No permission"),
        (":- halt.", r"world.pl:1: .*halt"),
        (":- initialization(main).\nmain :- halt(0).", r"halt"),
        (":- G = halt, call(G).", r"halt"),
        (":- repeat, fail.", r"did not finish"),
        (":- set_prolog_flag(prefer_rationals, true).", r"prefer_rationals is shared"),
    ],
)
def test_a_fault_while_loading_is_an_exception(write_world, low_limit, extra, message):
    with pytest.raises(rrl.PrologError, match=message):
        rrl.load_world(write_world(f"{extra}\n{LAMPS}"))
    assert rrl.load_world(write_world(LAMPS)).start(0).actions


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("terminal :- loop.\nloop :- loop.", r"world.pl:2: loop/0 did not finish"),
        ("terminal :- repeat, fail.", r"world.pl:1: terminal/0 did not finish"),
        ("terminal :- hide.\nhide :- catch((repeat, fail), _, true), hide.", r"hide/0"),
        ("terminal :- catch((repeat, fail), _, fail).", r"did not finish"),
        ("terminal :- halt.", r"world.pl:1: in terminal/0: .*halt"),
        ("terminal :- G = halt(3), call(G).", r"halt"),
        ("terminal :- abort.", r"abort"),
        ("terminal :- throw(oops), true.", r"world.pl:1: .*oops"),
        ("terminal :- atom_length(_, _).", r"world.pl:1: .*atom_length/2"),
        ("\nterminal :- brokn(_).", r"world.pl:2: brokn/1 is neither defined .*broken/1"),
        ("terminal :- maybe, fail.", r"drew a random number"),
    ],
)
def test_a_fault_while_running_is_an_exception(write_world, low_limit, rule, message):
    with pytest.raises(rrl.PrologError, match=message):
        rrl.load_world(write_world(f"{rule}\n{LAMPS}")).start(0)
    assert rrl.load_world(write_world(LAMPS)).start(0).actions


def test_an_endless_recursion_names_its_predicate(write_world):
    path = write_world("terminal :- deep(a).\ndeep(X) :- deep(f(X, X)), deep(X).\n" + LAMPS)
    with pytest.raises(rrl.PrologError, match=r"world.pl:2: deep/1 ran out of stack"):
        rrl.load_world(path).start(0)


def test_a_world_may_still_catch_its_own_errors(write_world):
    rule = "terminal :- catch(catch(throw(mine), other, fail), mine, true).\n"
    assert rrl.load_world(write_world(rule + LAMPS)).start(0).terminal


def test_ctrl_c_leaves_the_engine_usable():
    script = """
import rrl
world = rrl.load_world("blocks")
first = world.start(1)
for _ in range(20):
    try:
        print(flush=True)
        while True:
            world.step(first, first.actions[0])
    except KeyboardInterrupt:
        assert world.start(1) == first
print("usable")
"""
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, text=True
    ) as child:
        for pause in range(20):
            child.stdout.readline()
            time.sleep(pause / 3000)
            child.send_signal(signal.SIGINT)
        assert child.stdout.read() == "usable\n"


def test_a_fork_is_refused():
    result = python("""
import os, rrl
world = rrl.load_world("blocks")
def use():
    try:
        world.start()
    except rrl.RRLError as error:
        print(error, flush=True)
if os.fork() == 0:
    use()
    os._exit(0)
os.wait()
raise SystemExit(7 if world.start().actions else 1)
""")
    assert (result.returncode, result.stderr) == (7, "")
    assert "after a fork" in result.stdout


def test_an_edited_world_loads_beside_the_old_one(write_world):
    old = rrl.load_world(write_world(LAMPS))
    new = rrl.load_world(write_world(LAMPS.replace("lamps, 3", "lamps, 5")))
    with pytest.raises(rrl.PrologError):
        rrl.load_world(write_world("broken(."))
    assert [len(world.start(0).actions) for world in (old, new, old)] == [6, 10, 6]


def test_each_world_has_its_own_random_stream(blocks):
    alone, first, other = (blocks.with_parameters(blocks=8) for _ in range(3))
    expected = [alone.start(3), alone.start(), alone.start()]
    mixed = [first.start(3)]
    for _ in range(2):
        other.start(9)
        mixed.append(first.start())
    assert mixed == expected
    assert len(set(mixed)) == 3


def test_unicode_and_awkward_paths_work_in_any_locale(tmp_path):
    folder = tmp_path / "it's $HOME \\ 100% ~"
    folder.mkdir()
    text = LAMPS.replace("press(", "'Drück it'(").replace("broken", "壊れた")
    (folder / "w.pl").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    result = cli(
        "train",
        folder / "w.pl",
        "--episodes",
        60,
        "--out",
        folder / "run",
        env=os.environ | {"LC_ALL": "C"},
    )
    assert "'Drück it'(" in result.stdout, result.stderr
    assert "壊れた" in cli("show", folder / "run").stdout


def test_the_users_init_file_is_not_loaded(tmp_path):
    (tmp_path / ".config/swi-prolog").mkdir(parents=True)
    (tmp_path / ".config/swi-prolog/init.pl").write_text(":- halt(9).")
    code = "import os, rrl; rrl.load_world('blocks'); print(os.environ['HOME'])"
    result = python(code, env=os.environ | {"HOME": str(tmp_path), "SWI_HOME_DIR": "/nowhere"})
    assert result.stdout.strip() == str(tmp_path), result.stderr


def test_without_prolog_the_message_says_how_to_get_it(tmp_path):
    code = "import sys, rrl.cli; sys.prefix = ''; sys.argv[1:] = 'train', 'blocks'; rrl.cli.main()"
    result = python(code, cwd=tmp_path, env=os.environ | {"PATH": str(tmp_path)})
    assert_refused(result, "SWI-Prolog was not found", "apt-get install")


def test_import_and_help_start_nothing_heavy():
    code = "import sys, typer; before = set(sys.modules); import rrl, rrl.cli\n"
    code += "print({'pyswip', 'numpy', 'rich', 'scipy'} & sys.modules.keys() - before)"
    assert python(code).stdout == "set()\n"
