"""Linear scores: what they are made of, how they read, how they are fitted, and lookahead."""

import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import literal, swipl

import rrl
from rrl.features import Case, FeatureMatrix, Language
from rrl.features.numeric import score_features
from rrl.induction.linear_tree import linear_tree
from rrl.induction.preferences import Options, Regression
from rrl.induction.tree import Leaf, Split, Tree
from rrl.logic.literals import Threshold
from rrl.policy.linear import LinearPolicy
from rrl.search.simulator import Simulator, Trial
from rrl.world import play, transitions

WEIGHTS = {"landing_height": -1, "row_transitions": -1, "holes": -4, "wells": -1}
SHOP = """\
fluent(price(item, number)). fluent(weight(item, number)). fluent(fresh(item)).
fluent(purse(number)). fluent(box(item, number, number)).
action(buy(item)). action(bid(number)). action(leave).
start([]).
legal(buy(I)) :- price(I, _).
"""


def with_tree(world, *nodes, foresight=0):
    language = Language.of(world)
    return LinearPolicy(world, Tree(language.roots, nodes), score_features(language), foresight)


@pytest.fixture(scope="module")
def player():
    world = rrl.load_world("tetris", height=10)
    language = Language.of(world)
    names = [feature.name(2).partition("(")[0] for feature in score_features(language)[0]]
    return with_tree(
        world, Leaf((0.0, *(float(WEIGHTS.get(name, 0)) for name in names))), foresight=3
    )


def test_features_are_the_numbers_that_an_action_gives(write_world):
    language = Language.of(rrl.load_world(write_world(SHOP)))
    names = {
        root.head.form: [feature.name(len(root.types)) for feature in features]
        for root, features in zip(language.roots, score_features(language), strict=True)
    }
    assert names["buy({})"] == ["price(A)", "weight(A)", "box(A,#,_)", "box(A,_,#)"]
    assert names["bid({})"][0] == "A"
    assert names["leave"] == ["purse"]


def test_a_tree_reads_and_scores_as_it_is_written(blocks):
    high = literal("height(_x,_y)", 0, 2), Threshold.of(2, ">=", 2)
    policy = with_tree(
        blocks.with_parameters(goal="stack"), Split(high, Leaf((1, -2, 0, 0, 0.5)), Leaf((0,) * 5))
    )
    assert str(policy).split("\n")[1:] == [
        "height(A,C), C >= 2 ?",
        "+--yes: [+1",
        "|        -2 * height(A)",
        "|        +0.5 * blocks_above(B)]",
        "+--no:  [0]",
    ]
    facts = "on(a,b), on(b,floor), on(c,floor), clear(a), clear(c), goal(stack)"
    assert policy.values(facts) == {"move(a,c)": -3, "move(a,floor)": -3, "move(c,a)": 0}
    assert policy.why(facts, "move(a,floor)")[-2].startswith("\\+blocks_above(floor,")


@settings(max_examples=8)
@given(st.integers(0, 10**6))
def test_lookahead_adds_the_best_score_of_the_real_next_state(player, seed):
    plain, world = player.with_foresight(0), player.world
    state = play(world, plain.act, 6, seed).end
    now, ahead = plain.values(state), player.values(state)
    followed = sorted(now, key=lambda action: -now[action])[:3]
    for action in followed:
        later = max(plain.values(world.step(state, action)[1]).values())
        assert ahead[action] == pytest.approx(now[action] + later)
    assert player.act(state) in followed


def test_there_is_no_lookahead_when_the_next_piece_is_hidden(player):
    state = player.world.with_parameters(preview=0).start(1)
    assert player.values(state) == player.with_foresight(0).values(state)


def test_plain_prolog_looks_ahead_alike_and_draws_nothing(player, tmp_path):
    player.save(tmp_path / "run")
    moved = shutil.move(tmp_path / "run", tmp_path / "moved")
    steps = play(player.world, player.act, 25, seed=3).transitions
    assert any(player.with_foresight(0).act(step.state) != step.action for step in steps)
    goal = (
        f"random_property(state(S)), forall(member(F, [{','.join(s.state.facts for s in steps)}]),"
        "(reverse(F, R), best_action(R, A), why(R, A, [_|_]), writeq(A), nl)),"
        "random_property(state(T)), S == T"
    )
    assert swipl(goal, moved / "policy.pl").split() == [step.action for step in steps]
    assert rrl.load_policy(moved).clauses() == player.clauses()


@settings(max_examples=8)
@given(st.integers(0, 10**6))
def test_a_game_in_prolog_is_the_game_that_python_plays(player, seed):
    policy, world = player.with_foresight(0), player.world.with_parameters(height=6)
    start = world.start(seed)
    rrl.engine.call("worlds:seed", world.generator, seed)
    steps = list(transitions(world, policy.act, start, 40))
    rewards = [step.reward for step in steps]
    result = Simulator(world.domain.module, policy.clauses()).game(
        Trial(start, seed, 40), False, 0.5
    )
    discounted = sum(0.5**t * reward for t, reward in enumerate(rewards))
    assert result[:3] == pytest.approx((sum(rewards), discounted, len(steps)))
    assert result.lost == steps[-1].after.terminal


@given(st.integers(0, 10**6))
def test_regression_is_least_squares_with_a_constant_for_each_state(seed):
    rng = np.random.default_rng(seed)
    columns, values = rng.normal(size=(3, 9, 3)), rng.normal(size=(9, 3))
    weights = rng.uniform(0.1, 1, (9, 3))
    regression = Regression(Options([], np.zeros((9, 3), int), columns, values, weights), weights)
    design = np.column_stack([columns.reshape(3, -1).T, np.repeat(np.eye(9), 3, axis=0)])
    root = np.sqrt(weights).ravel()
    expected = np.linalg.lstsq(design * root[:, None], values.ravel() * root)[0][:3]
    fewer, full = regression.fit(columns[:2]), regression.fit(columns)
    assert full.coefficients == pytest.approx(expected, abs=1e-6)
    fall = fewer.residuals @ fewer.residuals - full.residuals @ full.residuals
    assert regression.gains(columns[:2], fewer, columns[2:]) == pytest.approx([fall], abs=1e-6)


@pytest.mark.parametrize("bonus", [0, 6])
def test_a_test_splits_only_where_it_pays(write_world, bonus):
    world = rrl.load_world(write_world(SHOP.replace("action(bid(number)). action(leave).", "")))
    rng = np.random.default_rng(0)
    numbers, fresh = rng.integers(0, 9, (300, 3, 2)), rng.random((300, 3)) < 0.5
    states = [
        world.domain.read_state(
            ",".join(
                f"price({item},{price}),weight({item},{weight})" + f",fresh({item})" * int(new)
                for item, (price, weight), new in zip("abc", row, flags, strict=True)
            ),
            {},
        )
        for row, flags in zip(numbers, fresh, strict=True)
    ]
    luck = 50 * rng.normal(size=(300, 1)) + 0.2 * rng.normal(size=(300, 3))
    values = numbers @ [-2, 1] + bonus * fresh + luck
    ones = np.ones((300, 3))
    matrix = FeatureMatrix(language := Language.of(world))
    rows = matrix.rows(Case(state, state.actions) for state in states).reshape(300, 3)
    options = Options(rows, np.zeros((300, 3), int), np.dstack([ones, numbers]), values, ones)
    tree = linear_tree(matrix, options, (score_features(language)[0][:2],), splits=5)
    leaves = np.array(tree.leaves())
    expected = [[bonus, -2, 1], [0, -2, 1]][: 2 if bonus else 1]
    assert leaves == pytest.approx(np.array(expected), abs=0.25)
    assert ("fresh(A) ?" in str(tree)) == bool(bonus)
