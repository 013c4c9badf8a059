"""The commands and the run folder, as a user meets them."""

import json
import os
import shutil

import pytest
from support import LAMPS, PROJECT, SOUND_LAMPS, assert_refused, cli, process, swipl

import rrl


@pytest.fixture(scope="module", params=["tg", "replay"])
def run(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "on"
    options = "-p", "blocks=3..4", "--learner", request.param, "--episodes", 100, "--seed", 3
    result = cli("train", "blocks", *options, "--out", folder)
    assert result.returncode == 0, result.stderr
    return folder, request.param, result.stdout


def test_train_prints_the_policy_that_show_and_python_give(run):
    folder, learner, printed = run
    world = rrl.load_world("blocks", blocks=range(3, 5))
    policy = rrl.train(world, learner, episodes=100, seed=3).policy
    assert printed == cli("show", folder).stdout == f"{policy}\n"
    assert rrl.load_policy(folder).clauses() == policy.clauses()
    assert ":-" in cli("show", folder, "--clauses").stdout


def test_eval_prints_json(run):
    result = json.loads(cli("eval", run[0], "-p", "blocks=4", "--episodes", 20, "--json").stdout)
    assert {"episodes", "mean_return", "mean_steps", "solved", "optimal"} <= result.keys()
    assert result["episodes"] == 20
    assert result["optimal"] <= result["solved"] == result["mean_return"]


def test_a_moved_policy_chooses_in_plain_prolog_as_python_does(run, tmp_path):
    moved = shutil.copytree(run[0], tmp_path / "another place")
    policy = rrl.load_policy(run[0])
    states = [policy.world.with_parameters(blocks=n).start(n) for n in range(2, 30)]
    goal = (
        f"forall(member(S, [{','.join(state.facts for state in states)}]), "
        "(reverse(S, R), best_action(R, A), value(R, A, V), "
        "once(why(R, A, [_|_])), print(A=V), nl))"
    )
    answers = [line.split("=") for line in swipl(goal, moved / "policy.pl", cwd="/").split()]
    expected = [(policy.act(s), policy.values(s)[policy.act(s)]) for s in states]
    assert [(action.strip(), float(value)) for action, value in answers] == expected


def test_query_opens_a_top_level_with_an_example(run):
    typed = "best_action([on(a,floor), on(b,floor), clear(a), clear(b), goal(on(b,a))], X).\n"
    result = cli("query", run[0], input=typed)
    assert "best_action(S, Action)" in result.stderr
    assert "X = move(b, a)" in result.stdout


def test_typed_facts_are_data(run):
    policy = rrl.load_policy(run[0])
    facts = "on(a,b), on(b,floor), clear(a), goal(on(b,a))"
    assert {policy.best_action(text) for text in (facts, f"[{facts}].", f" {facts} % hi\r\n")} == {
        "move(a,floor)"
    }
    for text, cause in [
        ("onn(a,b)", "onn.a,b., which is not a declared fluent"),
        ("on(a,B)", "not ground"),
        ("on(a,b), halt", "halt, which is not a declared"),
        ("on(a,b). clear(a)", "one term"),
        ("on(a,", "cannot read"),
    ]:
        with pytest.raises(rrl.RRLError, match=cause):
            policy.best_action(text)


def test_train_does_not_overwrite_unasked(write_world, tmp_path):
    command = "train", write_world(SOUND_LAMPS, "lamps.pl"), "--episodes", 1
    assert [cli(*command, cwd=tmp_path).returncode for _ in range(2)] == [0, 0]
    assert sorted(path.name for path in (tmp_path / "runs").iterdir()) == ["lamps", "lamps-2"]
    assert_refused(cli(*command, "--out", "runs/lamps", cwd=tmp_path), "already holds a run")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["blokcs"], "did you mean 'blocks'"),
        (["missing.pl"], "missing.pl: No such file"),
        (["blocks", "-p", "blcks=3"], "unknown parameter 'blcks'"),
        (["blocks", "-p", "goal=stak"], "goal = stak"),
        (["blocks", "-p", "blocks=5..3"], "blocks needs from 1"),
        (["blocks", "--learner", "tgg"], "unknown learner 'tgg'"),
        (["blocks", "-s", "discount=2"], "discount must be a number from 0 to 1"),
        (["blocks", "-s", "gamma=1"], "discount (0.97): gamma"),
        (["syntax.pl"], "syntax.pl:18: Syntax error"),
        (["fact.pl"], "fact.pl:15: "),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing_behind(tmp_path, arguments, cause):
    (tmp_path / "syntax.pl").write_text(LAMPS + "oops(.\n")
    (tmp_path / "fact.pl").write_text(LAMPS.replace("[broken(L)], []", "[brokn(L)], []"))
    assert_refused(cli("train", *arguments, cwd=tmp_path), cause)
    assert not (tmp_path / "runs").exists()


def test_the_c_locale_in_a_folder_with_an_accent(tmp_path):
    (folder := tmp_path / "données").mkdir()
    (folder / "lampes.pl").write_text(":- include('été').", encoding="utf-8")
    (folder / "été.pl").write_text(LAMPS)
    where = {"cwd": folder, "env": os.environ | {"LC_ALL": "C"}}
    assert cli("train", "lampes.pl", "--learner", "tg", "--out", "run", **where).returncode == 0
    assert "solved       100.0%" in cli("eval", "run", **where).stdout
    assert "press(1)" in cli("query", "run", input="best_action([off(1)], A).", **where).stdout


def test_an_error_of_swipl_itself_is_shown(tmp_path):
    (tmp_path / "swipl").write_text("#!/bin/sh\necho no home folder >&2\nexit 1\n")
    (tmp_path / "swipl").chmod(0o755)
    result = cli("check", "blocks", env=os.environ | {"PATH": str(tmp_path)})
    assert_refused(result, "does not start: no home folder")


@pytest.mark.skipif(not (PROJECT / ".venv").is_dir(), reason="./run has not been used")
def test_the_run_script_works_through_a_link(tmp_path):
    (tmp_path / "rrl").symlink_to(PROJECT / "run")
    assert "Usage: rrl" in process(tmp_path / "rrl", "--help", cwd=tmp_path).stdout
