"""Learning from recorded decisions, with no simulator."""

import json
import random
import re

import pytest
from support import LAMPS, assert_refused, cli

import rrl
from rrl.world.logs import Logs

QUEUE = """\
fluent(due(job, number)).  fluent(size(job, number)).  action(run(job)).
legal(run(Job)) :- due(Job, _).
"""
TRAPS = "start(_) :- throw(started).\neffect(_, _, _) :- throw(stepped).\n"


def log(episodes=40, noise=0.1, form=lambda dues, sizes: {"due": dues, "size": sizes}):
    """The earliest job goes first."""
    rng, lines = random.Random(0), []
    for episode in range(episodes):
        dues, sizes = (dict(zip("abcd", rng.sample(range(50), 4), strict=True)) for _ in range(2))
        while dues:
            job = rng.choice(sorted(dues)) if rng.random() < noise else min(dues, key=dues.get)
            lines.append(
                json.dumps({"episode": episode, "facts": form(dues, sizes), "action": ["run", job]})
            )
            del dues[job]
    return "\n".join(lines)


def test_it_finds_the_rule_behind_noisy_logs_and_claims_no_return(write_world, tmp_path):
    arguments = write_world(QUEUE + TRAPS), "--logs", write_world(log(), "log.jsonl")
    result = cli("train", *arguments, "--out", tmp_path / "run")
    assert result.stdout == "1. run(Job) by least due(Job).\n", result.stderr
    assert re.search(r"held out +8 +24 +(8|9|10)\d\.\d%", result.stderr)
    assert "nothing of the return" in result.stderr
    assert json.loads((tmp_path / "run/run.json").read_text())["steps"] == 0
    assert rrl.load_policy(tmp_path / "run").best_action({"due": {"x": 9, "y": 2}}) == "run(y)"


def test_every_form_of_facts_gives_the_same_episodes(write_world):
    def rows(dues, sizes):
        return [[name, *row] for name, x in (("due", dues), ("size", sizes)) for row in x.items()]

    def texts(dues, sizes):
        return ["{}({},{})".format(*row) for row in rows(dues, sizes)]

    forms = [
        log(5),
        log(5, form=rows),
        log(5, form=texts),
        log(5, form=lambda *x: ", ".join(texts(*x))),
    ]
    forms.append("\ufeff" + log(5).replace("\n", "\r\n\r\n"))
    world = write_world(QUEUE)
    read = [Logs.read(write_world(text, "log.txt"), world) for text in forms]
    assert all((x.training, x.held_out) == (read[0].training, read[0].held_out) for x in read)
    assert [len(x.transitions) for x in read[0].training + read[0].held_out] == [4] * 5


def test_logs_with_no_pattern_are_called_so(write_world):
    run = rrl.train(
        write_world(QUEUE), logs=write_world(log(20, noise=1), "log.jsonl"), derived=False
    )
    assert rrl.agreement(run).is_poor


def test_traces_are_logs_and_their_rewards_can_teach_more_than_their_choices(write_world, tmp_path):
    lamps = write_world(LAMPS, "lamps.pl")
    rrl.record(lamps, episodes=60, random_moves=1, out=tmp_path / "random.trace")
    declarations = [
        x for x in LAMPS.splitlines() if re.match("param|fluent|action|legal|back|work", x)
    ]
    vocabulary = write_world("\n".join(declarations), "words.pl")
    run = rrl.train(vocabulary, "replay", logs=tmp_path / "random.trace")
    assert run.steps == 0
    assert rrl.evaluate(run.policy, lamps, parameters={"lamps": 20}, episodes=5).solved == 1
    with pytest.raises(rrl.RRLError, match="no rewards"):
        rrl.train(write_world(QUEUE), "replay", logs=write_world(log(5), "log.jsonl"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"facts": ["due(a,1)"], "action": "run(b)"}', "run(b) is not legal"),
        ('{"facts": ["late(a)"], "action": "run(a)"}', "not a declared fluent"),
        ('{"facts": ["due(a,1)"], "action": "run(a)", "reward": "high"}', "$.reward"),
        ('{"facts": {"due": {"a": "1"}}, "action": "run(a)"}', "'1' is not a number"),
        ('{"action": "run(a)"}', "`facts`"),
        ('{"facts": ["due(a,1)"], "acton": "run(a)"}', "no action"),
        ('{"facts": ["due(a,1)"', "truncated"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_written(write_world, tmp_path, line, cause):
    path = write_world(f"{log(2)}\n{line}", "log.jsonl")
    result = cli("train", write_world(QUEUE), "--logs", path, "--out", tmp_path / "run")
    assert_refused(result, "log.jsonl:9: ", cause)
    assert not (tmp_path / "run").exists()


def test_a_threshold_lies_where_the_logged_choice_changes(write_world):
    world = "fluent(degrees(number)).  action(rest).  action(treat).  legal(rest).  legal(treat)."
    days = random.Random(0).choices(range(100), k=1000)
    lines = (
        json.dumps({"facts": {"degrees": n}, "action": "treat" if n >= 93 else "rest"})
        for n in days
    )
    policy = rrl.train(write_world(world), logs=write_world("\n".join(lines), "log.jsonl")).policy
    assert [n for n in range(100) if policy.best_action({"degrees": n}) == "treat"] == [
        *range(93, 100)
    ]


def test_numbers_as_keys_and_one_long_episode(write_world):
    line = json.dumps(
        {"episode": 1, "facts": {"due": {7: 3}, "size": [[7, 1]]}, "action": ["run", 7]}
    )
    logs = Logs.read(write_world(f"{line}\n" * 10, "log.jsonl"), write_world(QUEUE))
    assert logs.training[0].start.facts == "[due(7,3),size(7,1)]"
    assert [len(episode.transitions) for episode in logs.held_out] == [2]
