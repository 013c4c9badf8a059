"""The rollout learner."""

import math

import numpy as np
import pytest
from support import LAMPS

import rrl
from rrl.agents import Budget
from rrl.agents.labellers.critic import Critic
from rrl.agents.presets import Rollout
from rrl.errors import RRLError
from rrl.induction.tree import Leaf, Tree
from rrl.search import simulator
from rrl.world import play

# Each door shows its prize and its chance of a trap. The expert would raise an error.
DOORS = """\
fluent(prize(door, number)). fluent(risk(door, number)). fluent(trapped).
action(open(door)).
doors(Facts) :-
    findall(F, ( member(D, [a, b, c]), P is random(4), R is random(3),
                 member(F, [prize(D, P), risk(D, R)]) ), Facts).
start(Facts) :- doors(Facts).
legal(open(D)) :- prize(D, _).
effect(open(D), Old, New, Prize) :-
    flag(steps, N, N + 1),
    prize(D, Prize), risk(D, Risk),
    findall(F, ( member(F, [prize(_, _), risk(_, _)]), call(F) ), Old),
    ( random(10) < Risk -> New = [trapped] ; doors(New) ).
terminal :- trapped.
solved :- fail.
expert(_) :- throw(peeked).
optimal_steps(N) :- flag(steps, N, 0).
"""
# One action of six leads on, and the others lead back to the start.
LOCK = """\
fluent(at(term)). fluent(lit(key)).
action(turn(key)).
start([at(0), lit(K)]) :- random_member(K, [a, b, c, d, e, f]).
legal(turn(K)) :- member(K, [a, b, c, d, e, f]).
effect(turn(K), [at(N), lit(L)], [at(M), lit(Next)]) :-
    at(N), lit(L), ( K == L -> M is N + 1 ; M = 0 ), random_member(Next, [a, b, c, d, e, f]).
terminal :- at(9).
reward(_, 1) :- terminal.
"""
SMALL = {"learner": "rollout", "walks": 6, "horizon": 4, "workers": 1}


@pytest.fixture
def doors(write_world):
    return rrl.load_world(write_world(DOORS))


def test_it_weighs_risk_above_reward_and_counts_every_step(doors):
    start = doors.start(0)
    doors.domain.optimal_steps(start)  # this world's reads the count of effects, and clears it
    run = rrl.train(doors, episodes=8, **SMALL)
    assert run.steps == doors.domain.optimal_steps(start)
    facts = "prize(a,3), risk(a,2), prize(b,1), risk(b,0), prize(c,0), risk(c,0)"
    assert run.policy.best_action(facts) == "open(b)"


def test_it_starts_from_zero(doors):
    policy = rrl.train(doors, episodes=0, **SMALL).policy
    assert set(policy.values(doors.start(0)).values()) == {0}


def test_it_learns_tetris():
    world = rrl.load_world("tetris", width=6, height=8, preview=0)
    policy = rrl.train(world, "rollout", episodes=6, walks=12, max_splits=0, workers=1).policy
    assert rrl.evaluate(policy, episodes=5, max_steps=200).mean_return > 15  # by chance, 0 or 1
    assert policy.foresight


def test_it_solves_unstack_for_more_blocks_than_it_saw():
    world = rrl.load_world("blocks", goal="unstack", blocks=4)
    policy = rrl.train(world, "rollout", episodes=2, workers=1).policy
    assert rrl.evaluate(policy, world.with_parameters(blocks=9), episodes=10).optimal == 1
    assert not policy.foresight


def test_it_solves_logistics_with_relational_tests():
    policy = rrl.train(
        rrl.load_world("logistics", boxes=1), "rollout", episodes=5, workers=1
    ).policy
    assert rrl.evaluate(policy, episodes=30, max_steps=10).solved == 1
    assert "destination" in str(policy)


def test_guidance_finds_a_reward_that_chance_cannot(write_world):
    world = rrl.load_world(write_world(LOCK))
    traces = [play(world, lambda s: f"turn({s.facts[-3]})", 9, seed) for seed in range(30)]
    options = SMALL | {"episodes": 2, "max_steps": 20}
    scores = [
        rrl.evaluate(rrl.train(world, guide=guide, **options).policy, episodes=5, max_steps=9)
        for guide in ([], traces)
    ]
    assert [score.solved for score in scores] == [0, 1]


def test_workers_change_nothing_even_if_the_file_is_edited(doors, write_world, monkeypatch):
    alone = rrl.train(doors, episodes=3, **SMALL)
    write_world("broken(")
    monkeypatch.setattr(simulator, "WARM_UP_SECONDS", 0)
    start = doors.start(0)
    doors.domain.optimal_steps(start)
    spread = rrl.train(doors, episodes=3, **SMALL | {"workers": 2})
    assert doors.domain.optimal_steps(start) < spread.steps / 10  # the rest were elsewhere
    assert (spread.policy.clauses(), spread.steps) == (alone.policy.clauses(), alone.steps)
    assert rrl.train(doors, episodes=3, seed=1, **SMALL).policy.clauses() != alone.policy.clauses()


@pytest.mark.parametrize("workers", [1, 2])
def test_an_error_in_a_rollout_names_the_users_file(write_world, monkeypatch, workers):
    monkeypatch.setattr(simulator, "WARM_UP_SECONDS", 0)
    path = write_world(LAMPS.replace("[broken(L)], []).", "[broken(L)], []) :- L is 1 / 0."))
    with pytest.raises(RRLError, match=f"{path.name}:15: "):
        rrl.train(rrl.load_world(path), episodes=1, **SMALL | {"workers": workers})


def test_a_feature_that_is_no_number_is_refused(write_world):
    world = rrl.load_world(write_world(f"{LAMPS}background(watts(+lamp, number)). watts(_, many)."))
    with pytest.raises(RRLError, match=r"gives many for the action .* finite number"):
        rrl.train(world, episodes=1, **SMALL)


def test_a_resumed_run_ends_as_an_unbroken_one(doors, tmp_path):
    whole = rrl.train(doors, episodes=6, **SMALL)
    rrl.train(doors, episodes=3, out=tmp_path / "run", **SMALL)
    resumed = rrl.train(doors, episodes=6, out=tmp_path / "run", resume=True)
    assert (resumed.agent.evaluation.favourite, resumed.steps) == (
        whole.agent.evaluation.favourite,
        whole.steps,
    )
    assert resumed.policy.clauses() == whole.policy.clauses()
    assert rrl.train(doors, episodes=1, start_from=tmp_path / "run", actions=2, **SMALL).steps


def test_a_round_stops_at_the_deadline_and_keeps_the_best_policy(doors):
    agent = rrl.train(doors, episodes=2, **SMALL).agent
    best, states = agent.policy().clauses(), len(agent.labeller.state.rows)
    agent.train(Budget(deadline=-math.inf))
    assert len(agent.labeller.state.rows) <= states + 20  # one walk
    assert agent.policy().clauses() == best


def test_a_worse_policy_does_not_replace_the_best(doors, monkeypatch):
    agent = rrl.train(doors, episodes=4, **SMALL).agent
    best = agent.evaluation.leader()
    reckless = Tree(best.roots, (Leaf((0, 0, 1)),))
    monkeypatch.setattr("rrl.agents.classes.scores.linear_tree", lambda *_: reckless)
    agent.train(Budget())
    assert (agent.evaluation.favourite, agent.evaluation.leader()) == (reckless, best)


def test_a_world_that_cannot_restart_is_refused(doors):
    doors.capabilities = doors.capabilities._replace(restartable=False)
    with pytest.raises(RRLError, match="must restart from visited states"):
        Rollout(doors, Rollout.Settings(), np.random.default_rng(0))


def test_the_critic_fits_a_quadratic_for_each_kind_and_stays_in_range():
    rng = np.random.default_rng(0)
    features = np.column_stack([rng.integers(-1, 2, 200), rng.normal(size=(200, 2))])
    kind, x, y = features.T
    returns = np.select([kind == 0, kind == 1], [1 + x * y, -(x**2)])
    critic = Critic([2, 1])
    critic.learn(features, returns, keep=1)
    assert critic.predict(features) == pytest.approx(returns, abs=1e-5)
    assert critic.predict(np.array([[0, 100.0, 100.0]])) == [returns.max()]
