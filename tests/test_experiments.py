"""Comparisons, wherever their jobs are done, and the studies built on them."""

import csv
import os
import signal
import socket
import statistics

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import LAMPS, assert_refused, cli

import rrl
from benchmarks.studies.reliability import timeless
from rrl.experiments import Comparison, compare, read_comparison, scheduling, select, studies, table
from rrl.experiments.jobs import Job

QUICK = {"seeds": 2, "test_episodes": 5, "test_max_steps": 10, "jobs": 1}


@pytest.fixture
def lamps(write_world):
    """A world in two files, which are gone by the time that any job is done."""
    first, _, rest = LAMPS.partition("\n")
    files = write_world(f"{first}\n:- include(rules).\n"), write_world(rest, "rules.pl")
    world = rrl.load_world(files[0])
    for file in files:
        file.unlink()
    return world


def test_rows_are_what_training_and_evaluating_by_hand_give(blocks):
    options = {"vary": {"goal": ["on", "stack"]}, "at": [0, 20, 60], "test_on": {"blocks": [3, 5]}}
    result = compare(blocks, "tg", blocks=3, **options, **QUICK)
    assert (len(result.rows), len(result.final)) == (24, 8)
    for row in select(result.rows, seed=1, test_blocks=5):
        world = blocks.with_parameters(blocks=3, goal=row["goal"])
        run = rrl.train(world, "tg", episodes=row["at"], seed=1)
        larger = world.with_parameters(blocks=5)
        score = rrl.evaluate(run.policy, larger, episodes=5, max_steps=10, seed=1)
        assert (row["steps"], row["size"]) == (run.steps, run.policy.size)
        assert (row["optimal"], row["mean_steps"]) == (score.optimal, score.mean_steps)


def test_variants_take_guidance_and_curricula(lamps):
    def guide(world, seed):
        return [rrl.play(world, lambda state: state.actions[-1], 3, seed)] * (seed + 1)

    variants = {"guided": {"guide": guide}, "staged": {"curriculum": {"lamps": [2, 4]}}}
    options = {"variants": variants, "measure": lambda policy, _: {"kind": policy.kind}}
    result = compare(lamps, "tg", episodes=4, **options, **QUICK)
    assert [run["record"]["traces"] for run in result.runs] == [1, 2, 0, 0]
    assert result.runs[2]["record"]["curriculum"] == {"lamps": [2, 4]}
    assert {row["kind"] for row in result.rows} == {"tree"}


def test_under_a_budget_of_seconds_points_count_seconds(lamps):
    rows = compare(lamps, "tg", seconds=0.05, at=[0.02], **QUICK | {"seeds": 1}).rows
    assert [(row["at"], row["final"]) for row in rows] == [(0.02, False), (0.05, True)]
    assert all(row["seconds"] >= row["at"] for row in rows)


def test_a_second_run_does_only_what_is_missing(lamps, tmp_path, monkeypatch):
    done, attempt = [], Job.attempt
    monkeypatch.setattr(Job, "attempt", lambda job: done.append(job) or attempt(job))

    def seeds_done(**changes):
        done.clear()
        result = compare(lamps, "tg", **QUICK | {"episodes": 5, "out": tmp_path / "out"} | changes)
        assert Comparison.load(tmp_path / "out").rows == result.rows
        return [job.training["seed"] for job in done]

    assert (seeds_done(), seeds_done(), seeds_done(seeds=3)) == ([0, 1], [], [2])
    (tmp_path / "out" / "jobs" / f"{done[0].key}.json").write_text('{"format": 1, "ro')
    assert seeds_done(seeds=3) == [2]
    assert seeds_done(discount=0.5) == seeds_done(test_episodes=6) == [0, 1]
    assert seeds_done(measure=lambda *_: {"x": 1}) == [0, 1]
    assert seeds_done(measure=lambda *_: {"x": 2}) == [0, 1]


def test_a_failed_job_is_reported_and_the_rest_go_on(write_world, tmp_path):
    world = write_world(LAMPS.replace("(lamps, N),", "(lamps, N), ( N > 3 -> fail ; true ),"))
    options = "--vary", "lamps=4,2", "--seeds", 1, "--episodes", 3, "--jobs", 1, "--learner", "tg"
    result = cli("compare", world, *options, "--test-episodes", 2, "--out", tmp_path / "out")
    assert_refused(result, "1 of 2 jobs failed")
    assert "| tg | 4 | 0 | world.pl:" in result.stdout
    with (tmp_path / "out" / "results.csv").open() as file:
        assert [row["lamps"] for row in csv.DictReader(file)] == ["2"]


def test_processes_give_the_same_results_though_one_dies(lamps):
    def fatal(policy, world):
        return os._exit(1) if policy.record["seed"] == 1 else {}

    series = compare(lamps, "tg", episodes=40, **QUICK | {"seeds": [0, 2]})
    shared = compare(lamps, "tg", episodes=40, measure=fatal, **QUICK | {"seeds": 3, "jobs": 2})
    assert timeless(shared)[:2] == timeless(series)[:2]
    assert [(job["seed"], "died" in job["error"]) for job in shared.failures] == [(1, True)]


def test_a_cluster_that_loses_a_worker_gives_the_same_results(lamps, tmp_path):
    distributed = pytest.importorskip("distributed")
    died = tmp_path / "died"

    def fatal_once(policy, world):
        if policy.record["seed"] == 3 and not died.exists():
            died.touch()
            os.kill(os.getppid(), signal.SIGKILL)  # the worker that started this job
        return {}

    options = QUICK | {"seeds": 4, "episodes": 60, "at": [20], "min_examples": 20}
    place = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": tmp_path}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=2, **place) as cluster:
        address = cluster.scheduler_address
        remote = compare(lamps, "tg", measure=fatal_once, scheduler=address, **options)
    assert remote.failures == []
    assert died.exists()
    assert timeless(remote) == timeless(compare(lamps, "tg", **options))


def test_a_scheduler_that_does_not_answer_is_named(lamps, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(scheduling, "CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(rrl.RRLError, match="cannot reach the Dask scheduler"):
            compare(lamps, "tg", scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"learners": ["tg", "gt"]}, "unknown learner 'gt'"),
        ({"vary": {"lamp": [1, 2]}}, "did you mean 'lamps'"),
        ({"vary": {"discount": [0.5, 2]}}, "discount must be"),
        ({"vary": {"lamps": []}}, "combinations"),
        ({"vary": {"lamps": range(10**9)}}, "combinations"),
        ({"vary": {"lamps": [2, 2]}}, "twice"),
        ({"test_on": {"size": [1]}}, "unknown parameter 'size'"),
        ({"test_episodes": 0}, "at least one episode"),
        ({"seeds": 0}, "from 1 to"),
        ({"seeds": [1, 1]}, "twice"),
        ({"at": ["soon"]}, "at needs"),
        ({"curriculum": {"lamps": 3}}, "list of values"),
        ({"jobs": 0}, "jobs must be"),
    ],
)
def test_mistakes_are_refused_before_any_job(lamps, monkeypatch, options, cause):
    monkeypatch.setattr(Job, "attempt", lambda job: pytest.fail("a job was started"))
    with pytest.raises(rrl.RRLError, match=cause):
        compare(lamps, **{"learners": "tg", "jobs": 1} | options)


def test_a_toml_file_describes_a_comparison(write_world, tmp_path):
    write_world(LAMPS)
    text = (
        '\ufeffworld = "world.pl"  # beside this file\nlearners = ["tg"]\nepisodes = 3\n\n'
        '[parameters]\nlamps = "2..3"\n[vary]\ndiscount = [0.5, 0.9]\n'
    )
    (path := tmp_path / "plan.toml").write_bytes(text.replace("\n", "\r\n").encode())
    records = [run["record"] for run in compare(**read_comparison(path), **QUICK).runs]
    assert [record["settings"]["discount"] for record in records] == [0.5, 0.5, 0.9, 0.9]
    assert records[0]["parameters"] == {"lamps": [2, 3]}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("seed = 3", "did you mean 'seeds'"),
        ("episodes = 'many'", "Expected `int`, got `str`"),
        ("episodes = ", "Invalid value"),
        ("variants = {a = 1}", "Expected `object`, got `int`"),
        ("vary.a = [2020-01-01]", "cannot be a date"),
    ],
)
def test_a_bad_toml_file_is_refused_by_line(tmp_path, line, cause):
    (path := tmp_path / "plan.toml").write_text(f'world = "blocks"\n{line}\n')
    with pytest.raises(rrl.RRLError, match=rf"plan\.toml:2: .*{cause}"):
        read_comparison(path)


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(-99, 99)), min_size=1))
def test_a_table_has_a_line_for_each_group(pairs):
    rows = [{"name": name, "x": x} for name, x in pairs]
    lines = table(rows, "x", by="name").splitlines()[2:]
    for line, name in zip(lines, dict(pairs), strict=True):
        mean = statistics.fmean(x for each, x in pairs if each == name)
        assert float(line.split()[3]) == pytest.approx(mean, abs=0.051)


def test_studies_are_found_and_described():
    found = studies.studies()
    assert {"tg-blocks", "resume", "taxi"} <= found.keys()
    assert all(map(studies.summary, found.values()))
    with pytest.raises(rrl.RRLError, match="did you mean 'tg-blocks'"):
        studies.reproduce("tg-block")


def test_a_study_saves_its_findings(lamps, tmp_path, monkeypatch):
    def small(study):
        """A small one."""
        result = study.compare(lamps, "tg", episodes=study.size(1, 2), **QUICK)
        return table(result.rows, "episodes", by="learner")

    monkeypatch.setattr(studies, "studies", lambda: {"small": small})
    findings = studies.reproduce("small", full=True, out=tmp_path)
    assert findings.startswith("`rrl reproduce small --full`: A small one.")
    assert findings.endswith("| tg | 2.00 |")
    assert (tmp_path / "findings.md").read_text() == findings + "\n"
