"""A world may load other files and modules, and its run folder still stands alone."""

import shutil

import pytest
from support import cli, swipl

import rrl

STAIRS = """\
fluent(at(number)).
action(up).
start([at(0)]).
legal(up).
effect(up, [at(X)], [at(Y)]) :- at(X), {step}.
terminal :- at(X), X >= 6.
reward(_, 1) :- terminal.
"""


def heights(world):
    steps = rrl.play(world, lambda state: "up", 10).transitions
    return [int(step.after.facts[4:-2]) for step in steps]


@pytest.mark.parametrize(
    "loading",
    [
        ":- include('{far}/stride.pl').",
        ":- ensure_loaded('{far}/stride'), true.",
        ":- ['{far}/stride', '{far}/empty'].",
        ":- ensure_loaded('../far away/stride').\n:- ensure_loaded('{far}/stride').",
        ":- atom_concat('{far}', '/stride.pl', File), consult(File).",
        ":- initialization(consult('{far}/stride.pl')).",
        ":- use_module('{far}/outer').",
        ":- assertz(user:file_search_path({alias}, '{far}')).\n:- use_module({alias}(outer)).",
        ":- csv_read_file('{far}/stride.csv', [row(N)]), assertz(stride(N)).",
        "stride(N) :- read_file_to_terms('{far}/stride.pl', [stride(N)], []).",
    ],
)
def test_a_run_needs_none_of_the_original_files(tmp_path, loading):
    near, far = tmp_path / "near", tmp_path / "far away"
    near.mkdir(), far.mkdir()
    (far / "stride.pl").write_text("stride(2).\n")
    (far / "stride.csv").write_bytes(b"2\r\n")
    (far / "empty.pl").write_text("")
    (far / "outer.pl").write_text(f":- module(outer, [stride/1]).\n:- include('{far}/stride').\n")
    text = loading.format(far=far, alias=f"alias{abs(hash(tmp_path))}")
    (near / "stairs.pl").write_text(STAIRS.format(step="stride(N), Y is X + N") + text)
    rrl.train(near / "stairs.pl", "tg", episodes=2, out=tmp_path / "run")
    shutil.rmtree(near), shutil.rmtree(far)
    moved = (tmp_path / "run").rename(tmp_path / "moved")

    policy = rrl.load_policy(moved)
    assert heights(policy.world) == [2, 4, 6]
    goal = "best_action([at(0)], A), findall(N, policy:stride(N), L), print(A-L)"
    assert swipl(goal, moved / "policy.pl") == "up-[2]"
    assert rrl.train(policy.world, episodes=3, out=moved, resume=True).episodes == 3
    policy.save(tmp_path / "again")
    shutil.rmtree(moved)
    assert heights(rrl.load_policy(tmp_path / "again").world) == [2, 4, 6]


@pytest.mark.parametrize("call", ["pace(N)", "paces:pace(N)", "G = paces:pace, call(G, N)"])
def test_each_load_has_its_own_copy_of_a_module(write_world, call):
    path = write_world(STAIRS.format(step=f"{call}, Y is X + N") + ":- use_module(paces).")
    worlds = []
    for pace in (2, 3):
        write_world(f":- module(paces, [pace/1]).\npace({pace}).", "paces.pl")
        worlds.append(rrl.load_world(path))
    assert list(map(heights, worlds)) == [[2, 4, 6], [3, 6]]


def test_a_run_plays_in_the_world_that_it_came_from(write_world, tmp_path):
    write_world(
        ":- module(paces, [pace/1]).\n:- use_module(twice).\npace(N) :- two(N).", "paces.pl"
    )
    write_world(":- module(twice, [two/1]).\ntwo(2).", "twice.pl")
    loads = ":- use_module(paces).\n:- use_module(twice).\n"
    path = write_world(loads + STAIRS.format(step="pace(N), two(N), Y is X + N"))
    rrl.train(path, "tg", episodes=2, out=tmp_path / "run")
    result = cli("record", path, "--run", tmp_path / "run", "--out", tmp_path / "a.trace")
    assert "30 steps" in result.stderr


@pytest.mark.parametrize("how", ["", "as shared", "as incremental"])
@pytest.mark.parametrize("in_module", [False, True])
def test_tables_follow_the_state(write_world, blocks, how, in_module):
    table = f":- meta_predicate now(0).\n:- table now/1 {how}.\nnow(Goal) :- call(Goal).\n"
    write_world(":- module(cached, [now/1]).\n" + table, "cached.pl")
    loading = ":- use_module(cached).\n" if in_module else table
    path = write_world(loading + STAIRS.format(step="now(at(Z)), Y is Z + 2"))
    assert [heights(rrl.load_world(path)) for _ in range(2)] == [[2, 4, 6]] * 2


def test_a_table_that_keeps_the_least_answer_follows_the_state(write_world):
    table = ":- table here(min).\nhere(Z) :- at(Z).\n"
    path = write_world(table + STAIRS.format(step="here(Z), Y is Z + 2"))
    assert heights(rrl.load_world(path)) == [2, 4, 6]


def test_an_error_in_a_module_names_its_line(write_world):
    write_world(":- module(faulty, [pace/1]).\n\npace(N) :- N is 1 // 0, true.", "faulty.pl")
    path = write_world(":- use_module(faulty).\n" + STAIRS.format(step="pace(Y)"))
    with pytest.raises(rrl.RRLError, match=r"faulty\.pl:3: .*zero_divisor"):
        heights(rrl.load_world(path))


@pytest.mark.parametrize("stated", [":- encoding(utf8).\n", ""])
def test_files_are_utf8_whether_they_say_so_or_not(write_world, tmp_path, stated):
    write_world(stated + "été(2).", "part.pl")
    head = stated + ":- include(part).\n"
    path = write_world(head + STAIRS.format(step="été(N), Y is X + N"))
    policy = rrl.train(path, "tg", episodes=2, out=tmp_path / "run").policy
    assert heights(policy.world) == [2, 4, 6]
    assert swipl("best_action([at(0)], A), print(A)", tmp_path / "run/policy.pl") == "up"
