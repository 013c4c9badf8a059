"""Trace files: what is written is read back, and what is wrong is refused with its line."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import LAMPS, PROJECT, assert_refused, cli

import rrl
from rrl.formats.traces import read_trace
from rrl.runs.recording import record
from rrl.world.traces import SHIPPED, load_traces, save_traces

FIXTURE = PROJECT / "tests" / "fixtures" / "format-1.trace"
TEXT = FIXTURE.read_text()

# Names that need quotes, a fluent with no arguments, and facts that look like changes.
AWKWARD = r"""
fluent(at(term)).  fluent(lit).  fluent(-(term)).  action(go(term)).
place('it''s. %'). place("é\n"). place(- 1). place(-1). place((a :- b)). place([x, 1.5e-7]).
start([at(home), -(home)]).
legal(go(P)) :- place(P).
effect(go(P), [at(Old), -(Old), lit], [at(P), -(P)|Light], Reward) :-
    at(Old), random_member(Light, [[], [lit]]), random_member(Reward, [0.1, -2, 1.0e-9, 1.0e22]).
"""


@pytest.fixture(scope="module")
def worlds(tmp_path_factory):
    folder = tmp_path_factory.mktemp("traces")
    (folder / "awkward.pl").write_text(AWKWARD, encoding="utf-8")
    return folder, [
        rrl.load_world("blocks", blocks=range(2, 7), paper_limit=[False, True], slip=[0, 0.3]),
        rrl.load_world("digger"),
        rrl.load_world("tetris", width=5, height=6),
        rrl.load_world(folder / "awkward.pl"),
    ]


@pytest.fixture
def load(tmp_path, blocks):
    def load(text):
        (tmp_path / "t.trace").write_bytes(text.encode())
        return load_traces(tmp_path / "t.trace", blocks)

    return load


@settings(max_examples=20)
@given(number=st.integers(0, 3), seed=st.integers(0, 10**6))
def test_episodes_come_back_as_they_were_played(worlds, number, seed):
    path, world = worlds[0] / "round.trace", worlds[1][number]
    played = record(world, episodes=2, seed=seed, random_moves=1, max_steps=15)
    save_traces(path, world, played, "it's a test.\nend_of_trace.", overwrite=True)
    assert load_traces(path, world) == played
    assert read_trace(path).source == "it's a test.\nend_of_trace."


def test_format_1_is_still_read(blocks):
    slipped, lost, stopped = load_traces(FIXTURE, blocks)
    assert [step.reward for step in slipped.transitions] == [0, 0, 1]
    assert slipped.transitions[0].after == slipped.start
    assert slipped.end.solved
    assert "moves_left(0)" in lost.end.facts
    assert lost.end.terminal
    assert not lost.end.solved
    assert stopped.end.actions == ("move(a,b)", "move(b,a)")


def test_layout_changes_nothing(load):
    untidy = "\ufeff" + TEXT.replace("\n", " /* a. b. */\n\n").replace("\n", "\r\n").rstrip()
    assert load(untidy) == load(TEXT)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("trace_format(1)", "trace_format(2)", 2, "format 1, not 2"),
        ("trace_format(1).", "", 3, "starts trace_format"),
        ("world(blocks)", "world(digger)", 3, "world digger, not of blocks"),
        ("slip=0.5", "slope=0.5", 6, "no parameter slope"),
        ("[blocks=2]", "[2]", 18, "list of parameters"),
        ("clear(c),goal", "free(c),goal", 6, "free(c), which is not a declared fluent"),
        ("goal(on(b,a))", "goal(unstack)", 18, "another task"),
        ("step(move(b,c)", "step(move(b,b)", 9, "move(b,b) is not legal"),
        ("step(move(b,c)", "step(move(B,c)", 9, "B is a variable"),
        ("step(move(b,c)", "step(move(b c)", 9, "Syntax error"),
        ("move(b,c), 1,", "move(b,c), inf,", 9, "not a finite number"),
        ("0, []).", "0, none).", 7, "must be a list"),
        ("[-on(a,b),", "[-on(a,c),", 8, "on(a,c) cannot be deleted"),
        ("floor), 0, []).", "floor)).", 7, "not certain"),
        ("move(c, floor), 0,", "move(c, floor), 5,", 14, "earns 0"),
        ("moves_left(1)", "moves_left(7)", 14, "moves_left(1)]"),
        ("step(move(c, b)).", "step(move(c, b)). step(move(c, a)).", 15, "has ended"),
        ("step(move(c, b)).", "", 16, "cut off"),
        ("end(stopped).", "", 22, "or end(How)"),
        ("end(stopped).", "end(later).", 20, "end(finished) or end(stopped)"),
        ("end_of_trace.", "end_of_trace. more.", 22, "nothing after"),
    ],
)
def test_mistakes_are_refused_with_their_line(load, old, new, line, cause):
    assert old in TEXT
    with pytest.raises(rrl.RRLError, match=rf"t\.trace:{line}: .*{re.escape(cause)}"):
        load(TEXT.replace(old, new, 1))


@pytest.mark.parametrize(
    "term", ["f(')'," * 200_000 + "a" + ")" * 200_000, "a-" * 200_000 + "a"], ids=["f", "-"]
)
def test_a_term_too_deep_for_prolog_is_refused(load, term):
    with pytest.raises(rrl.RRLError, match=r"t\.trace:15: .*more than 500 deep"):
        load(TEXT.replace("move(c, b)", term))


def test_a_file_cut_off_anywhere_is_refused(load):
    line_ends = [match.end() for match in re.finditer("\n", TEXT.rstrip())]
    for length in [*range(0, len(TEXT) - 1, 23), *line_ends]:
        with pytest.raises(rrl.RRLError, match=r"t\.trace:\d+: .*cut off"):
            load(TEXT[:length])


def test_a_trace_is_never_run(load, tmp_path):
    goal = f"open('{tmp_path}/ran', write, _)"
    for old, new in [
        ("world(blocks).", f":- {goal}."),
        ("step(move(c, b)).", f"step({goal.replace('_)', 'x)')})."),
        ("move(b,c), 1,", "move(b,c), 2-1,"),
    ]:
        with pytest.raises(rrl.RRLError):
            load(TEXT.replace(old, new))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["blocks", "digger", "tetris"])
def test_shipped_traces_load_by_name_and_say_what_made_them(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    episodes = load_traces(name, rrl.load_world(name))
    assert all(episode.end.terminal for episode in episodes)
    assert sum(episode.total_reward for episode in episodes) > 0
    assert "expert/1" in read_trace(SHIPPED / f"{name}.trace").source


def test_the_expert_is_optimal_until_random_moves_are_mixed_in(blocks):
    def wasted(**options):
        episodes = record(blocks, episodes=20, **options)
        return sum(len(steps) - blocks.domain.optimal_steps(start) for start, steps in episodes)

    assert wasted() == 0
    assert wasted(random_moves=0.5) > 10
    assert record(blocks, seed=1, random_moves=0.5) == record(blocks, seed=1, random_moves=0.5)
    assert record(blocks, seed=1) != record(blocks, seed=2)


def test_recording_replaces_no_file_unasked(blocks, tmp_path):
    (out := tmp_path / "notes").write_text("precious")
    with pytest.raises(rrl.RRLError, match="already exists"):
        record(blocks, out=out)
    assert out.read_text() == "precious"
    assert record(blocks, out=out, overwrite=True) == load_traces(out, blocks)


def test_a_saved_run_is_recorded_where_there_is_no_expert(write_world, tmp_path):
    path, out = write_world(LAMPS, "lamps.pl"), tmp_path / "lamps.trace"
    assert_refused(cli("record", path, "--out", out), "no expert/1")
    world = rrl.load_world(path)
    policy = rrl.train(world, "table", episodes=50, out=tmp_path / "run").policy
    options = "--run", tmp_path / "run", "-p", "lamps=2", "--max-steps", 9, "--out", out
    result = cli("record", path, *options)
    assert result.returncode == 0, result.stderr
    steps = [step for episode in load_traces(out, world) for step in episode.transitions]
    assert {step.state.parameters for step in steps} == {"[lamps=2]"}
    assert all(step.action == policy.act(step.state) for step in steps)
    assert "table learned in 50 episodes" in read_trace(out).source
