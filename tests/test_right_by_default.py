"""Inputs that a newcomer brings, each of which must give the right result with no setting."""

import pytest
from support import LAMPS, swipl

import rrl
from rrl.agents import EXPLORERS
from rrl.logic.scopes import Scope

FEVER = """\
fluent(reading(number)).  fluent(sent(term)).
action(home).  action(ward).
start([reading(R)]) :- random_between(350, 399, R).
legal(home).  legal(ward).
effect(Action, [], [sent(Action)]).
terminal :- sent(_).
solved :- reading(R), ( R >= 383 -> sent(ward) ; sent(home) ).
reward(_, 1) :- solved.
"""


@pytest.mark.parametrize("learner", sorted(set(EXPLORERS) - {"table"}))
def test_a_threshold_lies_where_the_labels_change(write_world, learner):
    options = {"episodes": 8, "workers": 1} if learner == "rollout" else {}
    options |= {"episodes": 250} if learner == "tilde" else {}
    policy = rrl.train(write_world(FEVER), learner, **options).policy
    choices = [policy.best_action(f"reading({reading})") for reading in range(350, 400)]
    assert choices == ["home"] * 33 + ["ward"] * 17


SOCKS = """\
fluent(size(sock, term)).  fluent(held(sock)).  fluent(taken(sock)).
background({name}(sock, sock)).
action(take(sock)).
{name}(A, B) :- size(A, S), size(B, S).
start([held(own), size(own, Own)|Facts]) :-
    random_permutation([s, m, l, xl], Sizes),
    random_member(Own, Sizes),
    findall(size(N, S), nth1(N, Sizes, S), Facts).
legal(take(Sock)) :- size(Sock, _), \\+ held(Sock).
effect(take(Sock), [], [taken(Sock)]).
terminal :- taken(_).
solved :- taken(Sock), {name}(Sock, own).
reward(_, 1) :- solved.
"""


@pytest.mark.parametrize("name", ["equal", "toward", "settled", "unmet", "goal", "eq"])
def test_the_name_of_a_predicate_means_nothing(write_world, tmp_path, name):
    rrl.train(write_world(SOCKS.format(name=name)), out=tmp_path / "run")
    assert rrl.evaluate(tmp_path / "run").solved == 1


@pytest.mark.parametrize("learner", ["tg", "tilde", "auto"])
def test_unused_predicates_crowd_out_nothing_and_a_cut_is_reported(write_world, learner):
    unused = "".join(f"fluent(spare{n}(sock, sock)).\n" for n in range(50))
    text = SOCKS.format(name="matches").replace("background(matches(sock, sock)).", unused)
    text += "background(twin(sock, sock)).\ntwin(A, B) :- matches(A, B), A \\== B.\n"
    with pytest.warns(UserWarning, match="never held are left out"):
        run = rrl.train(
            write_world(text), learner, **{"max_literals": 2} if learner == "auto" else {}
        )
        rrl.Language.of(run.policy.world).candidates(*first_scope(run.policy.world))
    assert rrl.evaluate(run.policy).solved == 1


def first_scope(world):
    language = rrl.Language.of(world)
    return Scope.of(language.roots[0]), language.cases([world.start()], 0)


PAGES = """\
parameter(pages, 3, 'Pages to sign').
fluent(signed(page)).
action(sign(page)).
start([]).
legal(sign(Page)) :- parameter_value(pages, Count), between(1, Count, Page).
effect(sign(Page), [], [signed(Page)]).
terminal :- parameter_value(pages, Count), forall(between(1, Count, Page), signed(Page)).
reward(_, 1) :- terminal.
"""


@pytest.mark.parametrize("facts", ["signed(1), signed(2), signed(3)", "signed(1), signed(5)"])
def test_facts_of_another_size_are_refused_by_naming_the_parameter(write_world, tmp_path, facts):
    policy = rrl.train(write_world(PAGES), out=tmp_path / "run").policy
    with pytest.raises(rrl.RRLError, match=r"parameter pages, which is 3.*use_parameters"):
        policy.best_action(facts)
    action = policy.with_parameters(pages=6).best_action(facts)
    assert f"signed{action[4:]}" not in facts
    program, ask = tmp_path / "run" / "policy.pl", f"best_action([{facts}], A), print(A)"
    assert swipl(f"policy:use_parameters([pages=6]), {ask}", program) == action
    assert swipl(f"catch(({ask}), error(rrl(_, _), _), print(refused))", program) == "refused"


def test_the_step_limit_grows_with_the_case():
    result = rrl.evaluate(rrl.train("sorting").policy, parameters={"crates": 70}, episodes=1)
    assert (result.solved, result.mean_steps > 1000) == (1, True)


def test_a_policy_that_loops_is_stopped_soon():
    idle = rrl.train("sorting", episodes=0).policy
    result = rrl.evaluate(idle, parameters={"crates": 70}, episodes=1)
    assert (result.stopped, result.mean_steps) == (1, 1000)


def test_skipping_visited_states_means_the_same_everywhere(write_world, tmp_path):
    idle = rrl.train(write_world(LAMPS), episodes=0, out=tmp_path / "run").policy
    assert (
        rrl.evaluate(idle, max_steps=9).solved < rrl.evaluate(idle, skip_visited=True).solved == 1
    )
    facts = "broken(1), off(1)"
    assert (idle.best_action(facts), idle.best_action(facts, [])) == ("press(1)", "repair(1)")
    goal = f"best_action([{facts}], [], A), print(A), \\+ best_action([{facts}], [[off(1)]], _)"
    assert swipl(goal, tmp_path / "run" / "policy.pl") == "repair(1)"
