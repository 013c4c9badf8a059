"""Derived features, and worlds that come with no background."""

import functools
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from support import LAMPS, PROJECT, assert_refused, cli, random_states, swipl

import rrl
from rrl.features.candidates import Language
from rrl.features.derived import expressions
from rrl.features.derived.actions import DerivedFeatures
from rrl.features.derived.grammar import Grammar
from rrl.features.derived.sheet import Sheet
from rrl.formats.records import plain, typed
from rrl.logic.rules import Condition
from rrl.search import sizes

# Walk to the exit of a random tree of caves.
CAVES = """\
parameter(caves, 7, 'Number of caves').
fluent(in(cave)).  fluent(exit(cave)).  fluent(tunnel(cave, cave)).
action(walk(cave)).
start([in(From), exit(To)|Tunnels]) :-
    parameter_value(caves, N),
    findall(cave(I), between(1, N, I), Sorted),
    random_permutation(Sorted, Caves),
    findall(T, ( nth1(I, Caves, A), I > 1, Low is max(1, I - 2), High is I - 1,
                 random_between(Low, High, J), nth1(J, Caves, B),
                 member(T, [tunnel(A, B), tunnel(B, A)]) ), Tunnels),
    random_select(From, Caves, Others),
    random_member(To, Others).
legal(walk(To)) :- in(From), tunnel(From, To).
effect(walk(To), [in(From)], [in(To)]) :- in(From).
terminal :- in(Cave), exit(Cave).
reward(_, 1) :- terminal.
"""

# Each choice but that of the lowest bid loses at once, so random play almost never wins.
BIDS = """\
parameter(bids, 6, 'Number of bids').
fluent(bid(firm, number)).  fluent(blunder).
action(open(firm)).
start(Facts) :-
    parameter_value(bids, N),
    Top is 20 * N, randseq(N, Top, Sums),
    findall(bid(firm(I), Sum), nth1(I, Sums, Sum), Facts).
legal(open(Firm)) :- bid(Firm, _).
effect(open(Firm), [], [blunder]) :- bid(Firm, Sum), bid(_, Less), Less < Sum.
effect(open(Firm), [bid(Firm, Sum)], []) :- bid(Firm, Sum).
terminal :- blunder ; solved.
solved :- \\+ bid(_, _).
reward(_, 1) :- solved.
"""

CRATES = """\
parameter(crates, 3, 'Number of crates').
fluent(in(apple, crate)).  fluent(shipped(crate)).
action(ship(crate)).
start(Facts) :-
    parameter_value(crates, N),
    Apples is 3 * N,
    findall(in(apple(I), crate(C)), ( between(1, Apples, I), random_between(1, N, C) ), Facts).
legal(ship(Crate)) :- in(_, Crate).
effect(ship(Crate), [], [shipped(Crate)]).
terminal :- shipped(_).
reward(ship(Crate), Apples) :- aggregate_all(count, in(_, Crate), Apples).
"""

# Nothing in the state says which hand has the coin.
GUESS = """\
fluent(won).  fluent(over).  action(left).  action(right).
start([]).
legal(left).  legal(right).
effect(_, [], Added) :- ( maybe(0.3) -> Added = [won, over] ; Added = [over] ).
terminal :- over.
solved :- won.
reward(_, 1) :- won.
"""


# No fact mentions most of the caves: only a predicate with an input leads to them.
RING = """\
fluent(in(cave)).  fluent(exit(cave)).  background(tunnel(+cave, cave)).  action(walk(cave)).
start([in(A), exit(B)]) :- randseq(2, 9, [A, B]).
tunnel(From, To) :- member(Jump, [0, 1, 3]), Jump =< From, To is (From + Jump) mod 9 + 1.
legal(walk(To)) :- in(From), tunnel(From, To).
effect(walk(To), [in(From)], [in(To)]) :- in(From).
"""


@pytest.mark.parametrize(
    "name", ["blocks", "keys", "lift", "examples/cabling", "examples/kilns", ""]
)
def test_each_column_agrees_with_the_definition_that_a_policy_would_save(name, write_world):
    world = rrl.load_world(PROJECT / f"{name}.pl" if "/" in name else name or write_world(RING))
    language, states = Language.of(world), random_states(world)
    grammar = Grammar(language, states)
    made = [f for f in grammar.features if f.recipe and len(f.types) == 1]
    made = made[:: 1 + len(made) // 150]
    called = [replace(f, recipe=None, source=None) for f in made]
    sheet = Sheet(language, grammar.sorts, [*grammar.finders, *made, *called], states)
    quick, slow = sheet.values(made), sheet.values(called)
    sheet.close()
    assert len(made) > 30
    for feature, column, expected in zip(made, quick, slow, strict=True):
        np.testing.assert_allclose(column, expected, err_msg=feature.name)


@pytest.mark.parametrize("name", ["keys", "examples/cabling"])
def test_every_derived_test_and_key_is_read_back_as_it_was_stored(name):
    world = rrl.load_world(PROJECT / f"{name}.pl" if "/" in name else name)
    language = Language.of(world)
    features = DerivedFeatures(language, random_states(world), looks_ahead=True)
    conditions = [
        expressions.condition(x, len(root.types), 1, is_key=group is own.keys)
        for root, own in zip(language.roots, features.kinds, strict=True)
        if own
        for group in (own.tests, own.keys)
        for x in group
    ]
    assert len(conditions) > 100
    assert typed(json.loads(json.dumps(plain(conditions))), list[Condition]) == conditions


def test_a_run_that_derives_resumes_to_the_unbroken_policy(write_world, tmp_path):
    """The fullest crate goes first, and only a count says which that is."""
    train = functools.partial(rrl.train, write_world(CRATES), episodes=3, stop_early=False)
    whole = train(out=tmp_path / "whole")
    for _ in range(3):
        parts = train(out=tmp_path / "parts", resume=True, on_progress=lambda _: False)
    assert "number_of(" in str(whole.policy)
    assert (str(rrl.load_policy(tmp_path / "parts")), parts.steps) == (
        str(whole.policy),
        whole.steps,
    )


def test_a_saved_policy_defines_the_distance_that_it_uses(write_world, tmp_path):
    run = rrl.train(write_world(CAVES), episodes=2, out=tmp_path / "run")
    assert run.policy.size == 1
    assert re.search(r"\n\nsteps_\w+_exit\(Cave,Steps\) :- ", str(run.policy)), run.policy
    tunnels = ",".join(f"tunnel({n},{n + 1}),tunnel({n + 1},{n})" for n in range(1, 70))
    goal = f"forall(member(E, [1, 70]), (best_action([in(35),exit(E),{tunnels}], A), print(A)))"
    assert swipl(goal, tmp_path / "run" / "policy.pl") == "walk(34)walk(36)"


def test_a_world_keeps_its_own_meaning_of_a_library_name(write_world, tmp_path):
    own = (
        "steps_to(_, _, _, 0).  steps_from(_, _, _, 0).  ranked_by(nothing).  steps_to_exit(_, 0)."
    )
    rrl.train(write_world(CAVES + own), episodes=2, out=tmp_path / "run")
    assert rrl.evaluate(tmp_path / "run", parameters={"caves": 70}, episodes=10).solved == 1


def test_a_rule_ranks_where_random_play_always_loses(write_world):
    policy = rrl.train(write_world(BIDS)).policy
    assert str(policy) == "1. open(Firm) by least bid(Firm)."
    assert rrl.evaluate(policy, parameters={"bids": 60}, episodes=5).solved == 1


def test_a_world_that_lists_its_tests_gets_no_others(write_world):
    path = write_world(CAVES + "rmode(exit(+cave)).")
    assert "steps" not in str(rrl.train(path, episodes=1).policy)
    with pytest.raises(rrl.RRLError, match="rmode"):
        rrl.train(path, "tg", derived=True)


@pytest.mark.parametrize(("learner", "episodes"), [("tg", 600), ("tilde", 60)])
def test_the_papers_learners_can_use_derived_features(write_world, tmp_path, learner, episodes):
    train = functools.partial(rrl.train, write_world(CAVES), learner, derived=True)
    train(episodes=episodes // 2, out=tmp_path / "run")
    resumed = train(episodes=episodes, out=tmp_path / "run", resume=True).policy
    assert "steps_from_exit(" in str(resumed) or "steps_to_exit(" in str(resumed)
    assert rrl.evaluate(tmp_path / "run", episodes=50).solved > 0.9


def test_only_parameters_that_change_a_start_are_sizes(write_world):
    world = rrl.load_world(write_world(CAVES + "parameter(colours, 4, 'Unused')."))
    counts = sizes.size_parameters(world)
    assert counts == {"caves": 7}
    assert sizes.larger(world, counts) == [{"caves": 14}, {"caves": 21}]


@pytest.mark.parametrize("fault", ["fail", "repeat, fail", "throw(too_many)"])
def test_a_size_at_which_the_world_does_not_start_is_dropped(write_world, fault):
    guard = f"parameter_value(lamps, N), ( N > 6 -> {fault} ; true ),"
    run = rrl.train(write_world(LAMPS.replace("parameter_value(lamps, N),", guard)))
    summary = rrl.summarize(run)
    assert [each.size for each in summary.scores] == ["the training size", "lamps=6"]
    assert not summary.is_poor


def test_what_fails_at_the_size_to_validate_on_is_learned(write_world, tmp_path):
    """No lamp breaks in a room of up to 12."""
    path = write_world(LAMPS.replace("maybe(0.3)", "N > 12, maybe(0.3)"))
    large = {"parameters": {"lamps": 40}, "episodes": 5}
    assert rrl.evaluate(rrl.train(path).policy, **large).solved == 0
    result = cli("train", path, "--validate-on", "lamps=14", "--out", tmp_path / "run")
    assert re.search(r"lamps=14 +policy +20 +1 +100%", result.stderr), result
    assert rrl.evaluate(tmp_path / "run", **large).solved == 1


def test_a_size_to_validate_on_must_be_of_the_world(write_world, tmp_path):
    result = cli("train", write_world(LAMPS), "--validate-on", "lamp=9", "--out", tmp_path / "run")
    assert_refused(result, "lamp", "lamps")


def test_training_ends_beside_random_play_and_the_optimum(write_world):
    summary = rrl.summarize(rrl.train(write_world(CAVES), episodes=2))
    small = summary.scores[0]
    assert [game.steps for game in small.policy] == [game.steps for game in small.optimum]
    assert sum(game.steps for game in small.random) > sum(game.steps for game in small.policy[:8])
    assert str(summary).startswith("fresh starts")


def test_a_poor_policy_is_called_so_first(write_world, tmp_path):
    result = cli("train", write_world(GUESS), "--out", tmp_path / "run")
    said = result.stderr
    verdict = said.index("This policy is poor: at the training size it reaches the goal")
    assert verdict < said.index("background") < said.index("fresh starts")


def test_a_rare_failure_is_sought_at_a_further_size_and_shown_there(write_world):
    """With over 10 caves, one start in fifty has no way out."""
    doomed = "( N > 10, maybe(0.02) -> To = nowhere ; random_member(To, Others) )"
    run = rrl.train(write_world(CAVES.replace("random_member(To, Others)", doomed)), episodes=2)
    assert run.agent.further_sizes in ([{"caves": 28}], [{"caves": 42}])
    assert rrl.summarize(run).scores[-1].size in ("caves=28", "caves=42")


@pytest.mark.parametrize(
    "bid", ["Sum is 1700000000 + K", "Sum is K rdiv 7", "( K > 100 -> Sum is inf ; Sum = K )"]
)
def test_numbers_may_be_large_rational_or_infinite(write_world, bid):
    text = BIDS.replace("nth1(I, Sums, Sum)", f"( nth1(I, Sums, K), {bid} )")
    policy = rrl.train(write_world(text), episodes=2, grow=False).policy
    assert rrl.evaluate(policy, episodes=20).solved == 1
    assert "inf" in bid or str(policy) == "1. open(Firm) by least bid(Firm)."


def test_a_parameter_with_a_bound_does_not_keep_the_others_from_growing(write_world):
    bound = "parameter_value(shift, S), S < 4, parameter_value(caves, N),"
    text = CAVES.replace("parameter_value(caves, N),", bound) + "parameter(shift, 3, 'Up to 3')."
    world = rrl.load_world(write_world(text))
    assert sizes.larger(world, sizes.size_parameters(world)) == [{"caves": 14}, {"caves": 21}]


@pytest.mark.parametrize("more", ["", "solved :- fail."])
def test_a_policy_that_never_crashes_is_not_called_poor(write_world, more):
    path = write_world(f"""
        fluent(crashed).  fluent(rock(side)).  action(steer(side)).
        start([rock(left)]).
        legal(steer(left)).  legal(steer(right)).
        effect(steer(Side), [], [crashed]) :- rock(Side).
        effect(_, [rock(Old)], [rock(New)]) :- rock(Old), random_member(New, [left, right]).
        terminal :- crashed.
        reward(_, -1) :- crashed.
        {more}""")
    run = rrl.train(path, episodes=1)
    assert not rrl.summarize(run).is_poor
    assert not any("No reward" in paragraph for paragraph in rrl.diagnose(run))
