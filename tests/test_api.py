"""The public API: its types, and a learner of one's own."""

import inspect
import sys

import pytest
from couriers import DOMAIN, TINY
from support import LAMPS, PROJECT, process

import rrl
from rrl.agents.table import TableAgent


class Optimist(TableAgent):
    def q_values(self, state):
        return [self.q.get(state.facts, {}).get(action, 1.0) for action in state.actions]


def test_a_learner_of_ones_own_trains_resumes_and_is_compared(write_world, tmp_path):
    path, out = write_world(LAMPS), tmp_path / "run"
    whole = rrl.train(path, Optimist, episodes=20)
    assert str(whole.policy) != str(rrl.train(path, "table", episodes=20).policy)
    rrl.train(path, Optimist, episodes=9, out=out)
    with pytest.raises(rrl.RRLError, match="trained by the class Optimist"):
        rrl.train(path, out=out, resume=True)
    assert str(rrl.train(path, Optimist, episodes=20, out=out, resume=True).policy) == str(
        whole.policy
    )
    rows = rrl.compare(path, [Optimist, "table"], episodes=3, seeds=1, jobs=1, test_episodes=1).rows
    assert [row["learner"] for row in rows] == ["Optimist", "table"]


def test_a_pddl_domain_needs_only_paths(tmp_path):
    (problem := tmp_path / "tiny.pddl").write_text(TINY)
    assert rrl.check(DOMAIN, problems=problem, steps=50).ok
    rrl.train(DOMAIN, problems=problem, episodes=1, out=tmp_path / "run")
    assert len(rrl.solve(tmp_path / "run", problem)) == 4
    with pytest.raises(rrl.RRLError, match="needs problems"):
        rrl.train(DOMAIN)


def test_long_calls_share_one_kind_of_callback(write_world):
    path, heard = write_world(LAMPS), []
    policy = rrl.train(path, "table", episodes=2, on_progress=heard.append).policy
    rrl.evaluate(policy, episodes=2, on_progress=heard.append)
    rrl.record(policy, episodes=2, on_progress=heard.append)
    rrl.compare(
        path, "table", episodes=1, seeds=2, jobs=1, test_episodes=1, on_progress=heard.append
    )
    assert all(isinstance(each, rrl.Progress) for each in heard)
    assert [each.share_done for each in heard] == [0.5, 1] * 4
    assert "on_progress" in inspect.signature(rrl.bench).parameters


def test_a_type_checker_sees_the_public_names(tmp_path):
    (tmp_path / "use.py").write_text("import rrl\n\nsteps: str = rrl.train('blocks').steps\n")
    result = process(sys.executable, "-m", "mypy", tmp_path / "use.py", cwd=PROJECT)
    assert 'has type "int", variable has type "str"' in result.stdout
    assert all(getattr(rrl, name) for name in rrl.__all__)
