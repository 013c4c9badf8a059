"""No command replaces a user's file unasked, and a run is replaced whole or not at all."""

from pathlib import Path

import pytest
from support import LAMPS, SOUND_LAMPS, assert_refused, cli

import rrl
from rrl.agents import EXPLORERS
from rrl.experiments import curves, save_figure


@pytest.fixture
def run(write_world, tmp_path):
    rrl.train(write_world(SOUND_LAMPS, "lamps.pl"), "tg", episodes=20, out=tmp_path / "run")
    return tmp_path / "run"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.mark.parametrize(
    ("command", "victim"),
    [
        ("report run --test-episodes 2 --out notes.txt", "notes.txt"),
        ("report run --test-episodes 2", "run/report-figures/training_return-by-steps.svg"),
        ("watch run --gif notes.txt", "notes.txt"),
        ("record run --out notes.txt", "notes.txt"),
        ("induce t.s --out notes.txt", "notes.txt"),
        ("compare lamps.pl --learner tg --episodes 1 --seeds 1 --jobs 1 --out .", "results.csv"),
        ("reproduce figures-5-6 --out .", "findings.md"),
    ],
)
def test_commands_replace_a_file_only_when_asked(run, write_world, tmp_path, command, victim):
    write_world("predict(p(+key,-class)).\nrmode(q(+K)).", "t.s")
    write_world("p(1,pos). q(1). p(2,neg).", "t.kb")
    (tmp_path / victim).parent.mkdir(exist_ok=True)
    (tmp_path / victim).write_text("mine")
    before = contents(tmp_path)
    assert_refused(cli(*command.split(), cwd=tmp_path), victim, "--overwrite")
    assert contents(tmp_path) == before
    assert cli(*command.split(), "--overwrite", cwd=tmp_path).returncode == 0
    assert (tmp_path / victim).read_bytes() != b"mine"


def test_calls_replace_a_file_only_when_asked(run, tmp_path):
    policy = rrl.load_policy(run)
    episodes, notes = rrl.record(policy.world, policy), tmp_path / "notes.png"
    figure = curves([{"episodes": 1, "solved": 1}], "solved")
    for write in (
        lambda **how: rrl.save_traces(notes, policy.world, episodes, "a test", **how),
        lambda **how: save_figure(figure, tmp_path / "notes", **how),
    ):
        notes.write_text("mine")
        with pytest.raises(rrl.RRLError, match="already exists"):
            write()
        assert notes.read_text() == "mine"
        write(overwrite=True)
        assert notes.read_bytes() != b"mine"


def test_a_report_is_refreshed_unless_it_was_edited(run):
    page = rrl.report(run, test_episodes=1)
    assert "Again" in rrl.report(run, test_episodes=2, title="Again").read_text()
    page.write_text(page.read_text() + "my remarks")
    with pytest.raises(rrl.RRLError, match=r"report\.html already exists"):
        rrl.report(run, test_episodes=1)


@pytest.mark.parametrize(
    ("reward", "cause"),
    [("reward(_, R) :- R is foo + 1, true.", "foo"), ("reward(_, 0).", "learned nothing")],
)
@pytest.mark.parametrize("learner", EXPLORERS)
def test_a_run_stays_until_another_has_learned_something(run, write_world, reward, cause, learner):
    broken = write_world(LAMPS.replace("reward(_Action, 1) :- terminal.", reward), "lamps.pl")
    before = contents(run)
    with pytest.raises(rrl.RRLError, match=cause):
        rrl.train(broken, learner, episodes=2, out=run, overwrite=True, checkpoint_seconds=0)
    assert contents(run) == before


@pytest.mark.parametrize("renames", [1, 8, 28, 40])
def test_a_replacement_that_is_cut_off_leaves_one_whole_run(run, blocks, monkeypatch, renames):
    real, left = Path.replace, iter(range(renames))

    def replace(path, target):
        if next(left, None) is None:
            raise KeyboardInterrupt
        return real(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", replace)
        rrl.train(blocks, "table", episodes=30, out=run, overwrite=True)
    policy = rrl.load_policy(run)
    resumed = rrl.train(policy.world, out=run, resume=True)
    assert (policy.world.domain.name, resumed.episodes) in [("lamps", 20), ("blocks", 30)]
    assert str(resumed.policy) == str(policy)
