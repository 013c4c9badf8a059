"""Learning under noise: paired rollouts, racing, and worlds whose turns have several moves."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rrl
from benchmarks.studies.reliability import outcome
from rrl.agents.base import Budget
from rrl.agents.labellers.evidence import Evidence
from rrl.agents.labellers.exact_labels import Solution
from rrl.search import exact
from rrl.search.racing import raced
from rrl.search.simulator import Rollouts, Trial, simulator
from rrl.world import State

# Lamps go out at random. In a turn it lights up to two, and `wait` ends the turn sooner.
STREET = """\
fluent(out(lamp)).  fluent(lamp(lamp)).  fluent(clock(term)).  fluent(lit(term)).
timer(clock(_)).
action(light(lamp)).  action(wait).
default(max_steps, 24).
start([clock(0), out(a), lamp(a), lamp(b), lamp(c)]).
legal(light(Lamp)) :- lamp(Lamp), \\+ lit(Lamp).
legal(wait).
effect(light(Lamp), [], [lit(Lamp)], 0) :- \\+ lit(_).
effect(Move, [clock(Now), lit(a), lit(b), lit(c)|Lit], [clock(Next)|Broken], Reward) :-
    clock(Now), Next is Now + 1,
    findall(out(Lamp), ( lit(Lamp) ; Move = light(Lamp) ), Lit),
    findall(out(Lamp), ( lamp(Lamp), maybe(0.3), \\+ memberchk(out(Lamp), Lit) ), Broken),
    aggregate_all(count, out(_), Dark), length(Lit, Count),
    Reward is -Dark - 0.5 * Count.
terminal :- clock(12).
solved :- fail.
"""
LIGHTING = "policy_rule(1, light(Lamp)) :- out(Lamp), legal(light(Lamp))."
LIGHTING_ALL = "policy_rule(1, light(Lamp)) :- legal(light(Lamp))."


@pytest.fixture(scope="module")
def street(tmp_path_factory):
    (path := tmp_path_factory.mktemp("street") / "street.pl").write_text(STREET)
    return rrl.load_world(path)


@settings(max_examples=15)
@given(seed=st.integers(1, 2**60))
def test_rollouts_that_meet_earn_what_whole_games_do(street, seed):
    player, start = simulator(street.domain.module, LIGHTING), street.start()
    returns, moves = player.returns(start, start.actions, [seed], Rollouts(99, 99, 1, 0))
    games = [player.game(Trial(start, seed, 99, True), False, first=x) for x in start.actions]
    assert returns[0].tolist() == pytest.approx([game.total for game in games])
    assert moves.sum() < sum(game.steps for game in games)


def test_a_move_within_a_turn_is_not_discounted(street):
    player, start = simulator(street.domain.module, LIGHTING_ALL), street.start()
    assert player.returns(start, [None], [5], Rollouts(1, 99, 0.5, 0)) == ([[-2]], [[2]])


def test_each_move_of_a_turn_is_sometimes_left_to_the_last(street):
    player, made = simulator(street.domain.module, LIGHTING_ALL), set()
    for seed in range(1, 20):
        player.returns(street.start(), [None], [1], Rollouts(0, 0, 1, 0))
        player.last_choice(seed)
        made |= {"light(a)", "light(b)", "light(c)"} - set(player.here().actions)
    assert made == {"light(a)", "light(b)"}


def test_a_policy_that_never_ends_its_turn_is_stopped(write_world):
    world = rrl.load_world(
        write_world(STREET.replace(", \\+ lit(Lamp)", "").replace(" :- \\+ lit(_)", ""))
    )
    player = simulator(world.domain.module, LIGHTING_ALL)
    player.returns(world.start(), [None], [1], Rollouts(0, 0, 1, 0))
    assert player.last_choice(1) == 1


def test_search_meets_a_state_once_whatever_the_time(street):
    space = exact.search(street, street.start(), 10_000, seed=3, tries=40, timeless=True)
    assert len(space.graph.sizes) == 8 * 4
    values = Solution(space, 0.9).values[:4]
    assert street.start().actions[values.argmax()] == "light(a)"


def test_a_race_spends_its_lucks_on_the_close_actions():
    rng, tries = np.random.default_rng(1), dict.fromkeys([0.0, 10.0, 10.01], 0)

    def sample(actions, count):
        for action in actions:
            tries[action] += count
        shared = rng.normal(size=(count, 1)) * 100
        return np.array(actions) + shared + rng.normal(size=(count, len(actions))) * 0.5

    values = np.mean([raced(list(tries), sample, 16) for _ in range(50)], axis=0)
    assert 4 * tries[0.0] < min(tries[10.0], tries[10.01])
    assert values[1:] - values[0] == pytest.approx([10, 10], abs=0.3)


def test_visits_to_a_state_are_averaged_and_older_ones_fade():
    evidence, state = Evidence(), State("[]", ("a", "b"), False, "[]")
    evidence.add([(state, np.array([0.0, 2.0]))] * 2, lambda _: np.array([True, False]))
    evidence.fade()
    evidence.add([(state, np.array([2.4, 0.0]))], lambda _: np.array([False, True]))
    (row,) = evidence.rows
    assert row.values == pytest.approx([1, 2.8 / 2.4])


def test_it_learns_the_rule_and_resumes_to_the_same_run(street, tmp_path):
    options = {"round_steps": 2500, "climb_steps": 1000, "seed": 1}
    run = rrl.train(street, episodes=2, out=tmp_path / "whole", **options)
    for episodes in (1, 2):
        rrl.train(street, episodes=episodes, out=tmp_path / "parts", resume=True, **options)
    assert run.agent.labeller_name == "paired"
    assert outcome(tmp_path / "parts") == outcome(tmp_path / "whole")
    lamps = "clock(0), lamp(x), lamp(y), lamp(z)"
    assert run.policy.best_action(f"{lamps}, out(y)") == "light(y)"
    assert run.policy.best_action(lamps) == "wait"


# The first move is all that counts. To sow costs 1 at once, and on rich soil pays 5 nine turns on.
FIELD = """\
fluent(clock(term)).  fluent(rich).  fluent(sown).
timer(clock(_)).
action(rest).  action(sow).
default(max_steps, 12).
start([clock(0)|Soil]) :- ( maybe -> Soil = [rich] ; Soil = [] ).
legal(rest).
legal(sow) :- clock(0).
effect(Move, [clock(Now)], [clock(Next)|Sown], Reward) :-
    clock(Now), Next is Now + 1,
    ( Move == sow -> Sown = [sown], Cost = 1 ; Sown = [], Cost = 0 ),
    ( Now == 9, sown, rich -> Crop = 5 ; Crop = 0 ),
    Reward is Crop - Cost + random_float.
terminal :- clock(12).
solved :- fail.
"""
QUICK = {"round_steps": 400, "climb_steps": 200, "seed": 1}


def test_brief_rollouts_do_not_undo_what_pays_late(write_world):
    run = rrl.train(write_world(FIELD), episodes=5, **QUICK)
    state = run.agent.labeller.state

    def best(evidence):
        return {row.state.actions[np.argmin(row.regrets)] for row in evidence.rows}

    assert state.is_brief
    assert (best(state.evidence), best(state.aside)) == ({"rest"}, {"rest", "sow"})
    assert run.policy.best_action("clock(0), rich") == "sow"
    assert run.policy.best_action("clock(0)") == "rest"
    assert not run.agent.labeller.labels().is_decisive  # a long game, though decided at once


def test_it_turns_back_from_brief_rollouts_and_resumes_among_them(write_world, tmp_path):
    path = write_world(FIELD)
    run = rrl.train(path, episodes=7, out=tmp_path / "whole", **QUICK)
    for episodes in (5, 7):
        rrl.train(path, episodes=episodes, out=tmp_path / "parts", resume=True, **QUICK)
    assert outcome(tmp_path / "parts") == outcome(tmp_path / "whole")
    assert run.agent.labeller.state.aside.rows and not run.agent.labeller.state.is_brief


def test_small_starts_are_searched_twice_and_then_rollouts_go_on(write_world):
    starts = "random_member(More, [[], [lamp(d), lamp(e), lamp(f), lamp(g), lamp(h)]])"
    text = STREET.replace("lamp(c)]).", f"lamp(c)|More]) :- {starts}.")
    options = {"round_steps": 2500, "climb_steps": 200, "seed": 1}
    agent = rrl.train(write_world(text), episodes=1, **options).agent
    labeller, large = agent.labeller, []
    agent.enter(agent.world)  # a new stage, in which the leader has stood from the first
    labeller.state.leader = agent.policy_class.clauses(agent.evaluation.leader())
    for _ in range(3):
        labeller.sample(agent.evaluation, Budget())
        large.append(any("lamp(h)" in state.facts for state in labeller.labels().states))
        assert not labeller.is_spent
    assert large == [False, False, True]


def test_a_heat_that_time_cuts_short_changes_no_leader(write_world, monkeypatch):
    agent, budget = rrl.train(write_world(FIELD), episodes=1, **QUICK).agent, Budget()
    before, labels = agent.evaluation, agent.labeller.labels

    def late_labels():
        budget.deadline = 0
        return labels()._replace(is_decisive=True)

    monkeypatch.setattr(agent.labeller, "labels", late_labels)
    agent.train(budget)
    assert agent.evaluation is before
