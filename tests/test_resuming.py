"""Checkpoints: whatever stops a run, it goes on to the policy of an unbroken one."""

import errno
import json
import os
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import LAMPS, PROJECT, assert_refused, cli

import rrl
from benchmarks.studies.reliability import killed_runs, outcome
from rrl.agents.tg import TGAgent
from rrl.formats.checkpoint import checkpoint_bytes, read_checkpoint
from rrl.formats.folders import locked

STORED = sorted((PROJECT / "tests" / "fixtures").glob("runs-format-*/*"))
PLAN = {"learner": "tg", "episodes": 60, "seed": 3, "min_examples": 20}
sharing_tmp_path = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture(scope="module")
def lamps(tmp_path_factory):
    path = tmp_path_factory.mktemp("world") / "lamps.pl"
    path.write_text(LAMPS)
    return rrl.load_world(path)


@pytest.fixture(scope="module")
def unbroken(lamps, tmp_path_factory):
    out = tmp_path_factory.mktemp("unbroken")
    assert rrl.train(lamps, out=out, **PLAN).policy.size > 2
    return out


@pytest.fixture
def run(unbroken, tmp_path):
    return shutil.copytree(unbroken, tmp_path / "run")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


def test_killed_runs_resume_to_the_unbroken_policy(tmp_path):
    assert [same for _, same in killed_runs(tmp_path, "table", 800, kills=2)] == [True, True]


def test_a_guided_curriculum_resumes_from_any_stage(lamps, tmp_path):
    traces = [rrl.play(lamps, lambda state: state.actions[-1], 4, seed) for seed in range(3)]
    plan = PLAN | {"curriculum": {"lamps": [np.int64(2), range(2, 4), 5]}, "guide": traces}
    rrl.train(lamps, out=tmp_path / "whole", **plan)
    for _ in range(6):
        options = {"resume": True, "on_progress": lambda progress: progress.episodes % 10 != 0}
        done = rrl.train(lamps, out=tmp_path / "parts", **plan, **options)
    assert done.episodes == 60
    assert outcome(tmp_path / "parts") == outcome(tmp_path / "whole")


def test_a_finished_run_can_be_given_more_episodes(lamps, unbroken, tmp_path):
    rrl.train(lamps, out=tmp_path, **PLAN | {"episodes": 25})
    rrl.train(lamps, out=tmp_path, resume=True, episodes=60)
    assert outcome(tmp_path) == outcome(unbroken)


def test_a_budget_of_seconds_counts_from_the_start(lamps, run):
    spent = json.loads((run / "run.json").read_text())["seconds"]
    assert rrl.train(lamps, out=run, resume=True, seconds=spent / 2).episodes == 60


@pytest.mark.parametrize("noticed", [False, True], ids=["between rounds", "within a round"])
def test_ctrl_c_leaves_a_policy_and_a_run_that_resumes(
    lamps, unbroken, tmp_path, monkeypatch, noticed
):
    whole_round = TGAgent.train

    def interrupted_round(agent, budget):
        if agent.episodes == 30:
            signal.raise_signal(signal.SIGINT)
            if noticed and budget.spent:
                return rrl.play(agent.world, agent.act, 1)
        return whole_round(agent, budget)

    with monkeypatch.context() as patch:
        patch.setattr(TGAgent, "train", interrupted_round)
        stopped = rrl.train(lamps, out=tmp_path, **PLAN)
    assert (stopped.interrupted, stopped.episodes) == (True, 31)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert str(rrl.load_policy(tmp_path)) == str(stopped.policy)
    rrl.train(lamps, out=tmp_path, resume=True)
    assert outcome(tmp_path) == outcome(unbroken)


@pytest.mark.parametrize("writes", [0, 1, 3, -5, -4, -3, -2, -1])
def test_a_full_disk_is_reported_and_the_run_resumes(
    lamps, unbroken, tmp_path, monkeypatch, writes
):
    """The disk fills at one of the first writes, or at one of the last."""
    synced = []
    monkeypatch.setattr(os, "fsync", synced.append)
    rrl.train(lamps, out=tmp_path / "counted", checkpoint_seconds=1e6, **PLAN)
    room = iter(range(writes % len(synced)))

    def fsync(_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    out = tmp_path / "run"
    with pytest.raises(rrl.RRLError, match="cannot write: No space left"):
        rrl.train(lamps, out=out, checkpoint_seconds=1e6, **PLAN)
    assert not list(out.rglob("*.partial"))
    if writes < 0:
        rrl.load_policy(out)
    monkeypatch.setattr(os, "fsync", synced.append)
    rrl.train(lamps, out=out, resume=True, **PLAN)
    assert outcome(out) == outcome(unbroken)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"seed": 4}, "its seed was 3, and is now 4"),
        ({"learner": "table"}, "its learner was tg, and is now table"),
        ({"discount": 0.5}, "its setting discount was 0.9, and is now 0.5"),
        ({"curriculum": {"lamps": [2, 3]}}, "curriculum lamps"),
        ({"overwrite": True}, "do not overwrite"),
        ({"resume": False}, "already holds a run"),
    ],
)
def test_another_plan_is_refused(lamps, run, change, cause):
    before = contents(run)
    with pytest.raises(rrl.RRLError, match=cause):
        rrl.train(lamps, **{"out": run, "resume": True} | change)
    assert contents(run) == before


def test_other_parameters_or_guidance_are_refused(lamps, run):
    with pytest.raises(rrl.RRLError, match="its parameter lamps was the default, and is now 4"):
        rrl.train(lamps.with_parameters(lamps=4), out=run, resume=True)
    with pytest.raises(rrl.RRLError, match="other guidance"):
        guide = [rrl.play(lamps, lambda state: state.actions[0], 2)]
        rrl.train(lamps, out=run, resume=True, guide=guide)


def test_a_changed_world_is_refused_and_the_copy_serves(run, write_world):
    edited = rrl.load_world(write_world(LAMPS.replace("0.3", "0.4")))
    with pytest.raises(rrl.RRLError, match="the world has changed"):
        rrl.train(edited, out=run, resume=True)
    copy = rrl.load_world(run / "world" / "lamps.pl")
    assert rrl.train(copy, out=run, resume=True, episodes=61).episodes == 61


def test_a_second_process_is_refused(run):
    before = contents(run)
    with locked(run):
        result = cli("train", run / "world" / "lamps.pl", "--out", run, "--overwrite")
    assert_refused(result, "another process")
    assert contents(run) == before


def test_newer_files_are_refused(lamps, run):
    (run / "checkpoint.zip").write_bytes(checkpoint_bytes({"format": 999}))
    (run / "run.json").write_text('{"format": 999}')
    with pytest.raises(rrl.RRLError, match=r"checkpoint\.zip: format 999 is from a newer rrl"):
        rrl.train(lamps, out=run, resume=True)
    with pytest.raises(rrl.RRLError, match=r"run\.json: format 999 is from a newer rrl"):
        rrl.load_policy(run)


def test_overwriting_starts_afresh_and_spares_other_files(lamps, run):
    (run / "notes.txt").write_text("mine")
    before = contents(run)
    with pytest.raises(rrl.RRLError, match="unknown setting"):
        rrl.train(lamps, out=run, overwrite=True, discont=1)
    assert contents(run) == before
    rrl.train(lamps, "table", episodes=2, out=run, overwrite=True)
    assert rrl.load_policy(run).kind == "table"
    assert rrl.train(lamps, out=run, resume=True).episodes == 2
    assert (run / "notes.txt").read_text() == "mine"


def test_a_saved_policy_has_nothing_to_resume(lamps, unbroken, tmp_path):
    rrl.load_policy(unbroken).save(tmp_path)
    for options in ({"out": tmp_path, "resume": True}, {"start_from": tmp_path}):
        with pytest.raises(rrl.RRLError, match="no checkpoint"):
            rrl.train(lamps, "tg", **options)


def test_a_run_starts_from_what_another_has_learned(lamps, unbroken):
    heir = rrl.train(lamps.with_parameters(lamps=6), start_from=unbroken, episodes=0)
    assert (str(heir.policy), heir.steps) == (str(rrl.load_policy(unbroken)), 0)
    with pytest.raises(rrl.RRLError, match="use its learner, which is tg"):
        rrl.train(lamps, "table", start_from=unbroken)


def test_a_run_for_another_kind_of_goal_is_no_start(blocks, tmp_path):
    rrl.train(blocks.with_parameters(blocks=3), "tg", episodes=2, out=tmp_path)
    with pytest.raises(rrl.RRLError, match="root query"):
        rrl.train(blocks.with_parameters(goal="stack"), "tg", episodes=2, start_from=tmp_path)


@sharing_tmp_path
@given(place=st.floats(0, 1, exclude_max=True), flip=st.integers(0, 255))
def test_a_damaged_checkpoint_is_refused_or_reads_the_same(unbroken, tmp_path, place, flip):
    good = unbroken / "checkpoint.zip"
    data = bytearray(good.read_bytes())
    index = int(place * len(data))
    data[index] ^= flip
    (bad := tmp_path / "checkpoint.zip").write_bytes(data if flip else data[:index])
    try:
        np.testing.assert_equal(read_checkpoint(bad), read_checkpoint(good))
    except rrl.RRLError as error:
        assert str(error).startswith(f"{bad}: ")


def spoiled(value, draw):
    """Replace or drop one part of nested data."""
    if isinstance(value, dict | list) and value and draw(st.integers(0, 5)):
        key = draw(st.sampled_from(list(value if isinstance(value, dict) else range(len(value)))))
        if draw(st.integers(0, 7)):
            value[key] = spoiled(value[key], draw)
        else:
            del value[key]
        return value
    return draw(st.sampled_from([None, "x", -1, 1.5, True, [], {}, [[]]]))


@sharing_tmp_path
@given(st.data())
def test_a_misshapen_checkpoint_gives_a_message(lamps, unbroken, tmp_path, monkeypatch, data):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    content = read_checkpoint(unbroken / "checkpoint.zip")
    learned = {"agent": content.pop("agent")}
    key = data.draw(st.sampled_from(list(content)))
    content[key] = spoiled(content[key], data.draw)
    (tmp_path / "checkpoint.zip").write_bytes(checkpoint_bytes(content | learned))
    try:
        resumed = rrl.train(lamps, out=tmp_path, resume=True, episodes=61)
    except rrl.RRLError as error:
        assert str(error)
    else:
        assert resumed.episodes >= 60


@sharing_tmp_path
@given(st.sampled_from(["run.json", "policy.json"]), st.data())
def test_a_misshapen_record_gives_a_message(unbroken, run, name, data):
    good = (unbroken / name).read_text()
    (run / name).write_text(json.dumps(spoiled(json.loads(good), data.draw)))
    try:
        assert isinstance(str(rrl.load_policy(run)), str)
    except rrl.RRLError as error:
        assert str(error)
    finally:
        (run / name).write_text(good)


def test_runs_are_stored():
    assert STORED


@pytest.mark.parametrize("stored", STORED, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_stored_run_loads_and_resumes(stored: Path, tmp_path):
    run = shutil.copytree(stored, tmp_path / "run")
    policy = rrl.load_policy(run)
    choices = json.loads((stored / "choices.json").read_text())
    assert {facts: policy.best_action(facts) for facts in choices} == choices
    episodes = policy.record["episodes"]
    same = rrl.train(policy.world, out=run, resume=True)
    assert (same.episodes, str(same.policy)) == (episodes, str(policy))
    assert rrl.train(policy.world, out=run, resume=True, episodes=episodes + 1).steps >= same.steps
