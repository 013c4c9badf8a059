"""Input past a limit is refused, in a process with a cap on its memory and time."""

import resource

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import LAMPS, assert_refused, cli

import rrl

DEEP = "f(" * 100_000 + "a" + ")" * 100_000


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (2 * 2**30, 2 * 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"x({DEEP}).", "world.pl:1: brackets are nested more than 500 deep"),
        ("start([off(T)]) :- length(L, 9999), foldl([_, A, f(A)]>>true, L, a, T).", "500 deep"),
        ("start([off(T)]) :- T = f(T).", "contains itself"),
        ("start(Fs) :- findall(off(N), between(1, 300000, N), Fs).", "limit of 200,000"),
        ("legal(press(N)) :- between(1, 300000, N).", "limit of 200,000"),
        ("terminal :- repeat, fail.", "world.pl:1: terminal/0 did not finish"),
        ("%" * 2**26, "larger than the limit of 64 MB"),
    ],
    ids=["brackets", "depth", "cycle", "facts", "actions", "inferences", "file"],
)
def test_past_a_limit(write_world, tmp_path, text, cause):
    path = write_world(f"{text}\n{LAMPS}")
    assert_refused(cli("train", path, cwd=tmp_path, preexec_fn=capped), cause)


@pytest.mark.parametrize("term", [DEEP, "-".join("a" * 100_000)], ids=["brackets", "operators"])
def test_deep_facts_and_actions_are_refused(blocks, term):
    with pytest.raises(rrl.RRLError, match="500 deep"):
        blocks.domain.read_state(f"clear({term})", {})
    with pytest.raises(rrl.RRLError, match="500 deep"):
        blocks.domain.read_action(term)


PIECES = [
    "on(a,floor)",
    "clear(",
    "a",
    ")",
    ",",
    ".",
    " ",
    "\n",
    "[",
    "]",
    "'",
    "%",
    "X",
    "|",
    "{|",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=8).map("".join))
def test_any_typed_facts_are_read_or_refused(blocks, text):
    try:
        state = blocks.domain.read_state(text, {})
    except rrl.RRLError as error:
        assert "the call to" not in str(error)
    else:
        assert blocks.domain.read_state(state.facts, {}) == state


def test_many_facts_with_commas_between_them_are_not_nested():
    world = rrl.load_world("blocks")
    facts = ", ".join(f"on(b{n},floor)" for n in range(600))
    assert world.domain.read_state(f"{facts}, goal(unstack)", {}).size == 601
