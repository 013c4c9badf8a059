"""TILDE, P-trees, and the learners `tilde` and `table`."""

import itertools
import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import LAMPS, assert_refused, cli, swipl

import rrl
from rrl.experiments.studies import figures_5_6
from rrl.features import Case, matrix
from rrl.induction.criteria import expected_errors
from rrl.induction.tilde import Tilde, TildeSettings
from rrl.logic.scopes import Scope
from rrl.policy.p_trees import PTreePolicy, draw_p_tree, q_policy
from rrl.world import Transition, transitions


@pytest.fixture(scope="module")
def stack(blocks):
    return blocks.with_parameters(goal="stack", blocks=4)


@pytest.fixture(scope="module")
def examples(stack):
    states = dict.fromkeys(stack.start(seed) for seed in range(25))
    steps = stack.domain.optimal_steps
    return [(s, a, 0.9 ** steps(stack.step(s, a)[1])) for s in states for a in s.actions]


@pytest.fixture(scope="module")
def tilde(stack):
    return Tilde(rrl.Language.of(stack), TildeSettings(minimal_cases=1, ftest=1))


def test_the_clauses_of_a_full_tree_give_back_its_examples(stack, examples, tilde):
    policy = rrl.TreePolicy(stack, tilde.regress(examples))
    assert [policy.values(s)[a] for s, a, _ in examples] == pytest.approx([x[2] for x in examples])


def test_a_rebuild_asks_only_about_what_is_new(stack, examples):
    stump = Tilde(rrl.Language.of(stack), TildeSettings(max_depth=1))
    stump.regress(examples[:-1], sample=30)
    asked = stump.matrix.asked
    stump.regress([(s, a, -q) for s, a, q in examples[:-1]], sample=30)
    assert stump.matrix.asked == asked > 0
    stump.regress(examples, sample=30)
    assert stump.matrix.asked == asked // (len(examples) - 1) * len(examples)


def test_forgetting_changes_no_tree(examples, tilde, monkeypatch):
    tilde.regress(examples[::-2])
    remembered = tilde.regress(examples)
    monkeypatch.setattr(matrix, "MAX_BYTES", 0)
    assert tilde.regress(examples) == remembered


@settings(max_examples=10)
@given(st.randoms(use_true_random=True))
def test_remembered_results_are_those_of_a_fresh_pack(examples, tilde, random):
    cache, scope = tilde.matrix, Scope.of(tilde.language.roots[0])
    rows = cache.rows(Case(state, [action]) for state, action, _ in examples)
    at = random.sample(range(len(rows)), 30)
    for _ in range(2):
        cases = [Case(examples[i][0], [examples[i][1]]) for i in at]
        candidates = random.sample(tilde.language.candidates(scope, cases), 40)
        columns = cache.columns(scope.root, [scope.closed(c.test) for c in candidates])
        plain = tilde.language.pack(scope, candidates).cover(cases)
        assert np.array_equal(cache.holds(columns, rows[at]), plain)
        scope = scope.extended(*next(c for c in candidates if c.types))


def test_noise_is_stopped_by_the_f_test_and_by_pruning(examples, tilde):
    rng = np.random.default_rng(0)
    numbers = [(s, a, rng.normal()) for s, a, _ in examples]
    classes = [(s, a, "odd" if y > 0.4 else "usual") for s, a, y in numbers]

    def sizes(**changes):
        each = Tilde(tilde.language, TildeSettings(minimal_cases=1, max_depth=8, **changes))
        return each.regress(numbers).inner_nodes, each.classify(classes).inner_nodes

    assert sizes(ftest=1e-6, confidence_level=0.001) == (0, 0)
    assert min(sizes(ftest=1, pruning="none")) > 0


def test_expected_errors_are_those_that_ace_prints_for_mutagenesis():
    leaves = [(6, 1), (20, 0), (4, 0), (4, 2), (49, 11), (7, 5), (29, 7), (6, 0), (55, 24)]
    total = sum(expected_errors({"a": right, "b": wrong}, 0.25) for right, wrong in leaves)
    assert total == pytest.approx(66.65, rel=0.005)  # C4.5 reads its normal deviate from a table


def test_table_4_and_the_trees_of_figures_5_and_6(blocks):
    world = blocks.with_parameters(blocks=3)
    examples = figures_5_6.table_4(world)
    assert [a for _, a, _ in examples] == [*figures_5_6.MOVES, "move(a,floor)"]
    assert [q for _, _, q in examples] == pytest.approx([0.81, 0.9, 1, 0])
    findings = " ".join(figures_5_6.figures_5_6(None).split())
    assert findings.count("3 inner nodes, and its largest error on Table 4 is 0:") == 2
    assert findings.count("2 inner nodes, and fits 7:") == 2
    assert "[0] +--no: clear(A) ? +--yes: [1] +--no: clear(D) ? +--yes: [0.9]" in findings
    assert "above(C,A) ? +--yes: optimal [3/3] +--no: move(C,D) == move(A,B) ?" in findings


def test_a_new_q_value_replaces_the_old(stack):
    agent = rrl.train(stack, "tilde", episodes=0).agent
    start = stack.domain.read_state("on(a,floor), on(b,floor), clear(a), clear(b), goal(stack)", {})
    step = Transition(start, "move(a,b)", *stack.step(start, "move(a,b)"))
    for reward in (1.0, 5.0):
        agent.learn(rrl.Episode(start, [step._replace(reward=reward)]))
    assert agent.kept == {(start, "move(a,b)"): 5.0}


@pytest.fixture(scope="module")
def run(blocks, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tilde") / "run"
    world = blocks.with_parameters(goal="unstack")
    rrl.train(world, "tilde", episodes=45, curriculum={"blocks": [3, 3, 4]}, out=folder)
    return folder


def test_a_p_tree_carries_to_more_blocks(run):
    policy = rrl.load_policy(run)
    assert policy.size < q_policy(policy).size
    assert rrl.evaluate(policy, policy.world.with_parameters(blocks=12), episodes=5).optimal == 1


def test_the_p_tree_acts_and_the_q_tree_gives_values(stack, examples, tilde, tmp_path):
    q = rrl.TreePolicy(stack, tilde.regress(examples))
    contrary = [(s, a, "optimal" if "floor" in a else "nonoptimal") for s, a, _ in examples]
    policy = PTreePolicy(stack, q, tilde.classify(contrary))
    policy.save(tmp_path)
    state = next(s for s, a, _ in examples if "floor" in a)
    goal = f"best_action({state.facts},A), value({state.facts},A,V), print(A), nl, print(V)"
    action, value = swipl(goal, tmp_path / "policy.pl").split()
    assert action == policy.act(state) != q_policy(policy).act(state)
    assert float(value) == q.values(state)[action]


def test_the_commands_offer_both_trees(run, tmp_path):
    policy = rrl.load_policy(run)
    assert cli("show", run, "--q-tree").stdout == f"{q_policy(policy)}\n" != f"{policy}\n"
    assert json.loads(cli("eval", run, "--q-tree", "--episodes", 2, "--json").stdout)["episodes"]
    drawn = cli("p-tree", run, "-p", "blocks=4", "--episodes", 9, "--out", tmp_path / "p")
    assert drawn.stdout == f"{rrl.load_policy(tmp_path / 'p')}\n"
    assert_refused(cli("p-tree", run, "-s", "tolerence=0"), "tolerance")


def test_a_p_tree_is_drawn_from_a_table(stack, tmp_path):
    table = rrl.train(stack, "table", episodes=600, temperature=9, final_temperature=9).policy
    draw_p_tree(table).save(tmp_path)
    drawn, large = rrl.load_policy(tmp_path), stack.with_parameters(blocks=8)
    assert q_policy(drawn).table == table.table
    assert rrl.evaluate(drawn, episodes=20).optimal == 1
    assert rrl.evaluate(table, large, episodes=5, max_steps=9).optimal < 0.5
    with pytest.raises(rrl.RRLError, match="prefer no action"):
        draw_p_tree(table, large, episodes=2)


@pytest.mark.parametrize("target", ["q", "sarsa"])
@pytest.mark.parametrize("learner", ["table", "tilde"])
def test_resuming_and_starting_from_a_run(write_world, tmp_path, learner, target):
    world = rrl.load_world(write_world(LAMPS))
    plan = {"episodes": 12, "curriculum": {"lamps": [1, 2, 3]}, "target": target, "max_steps": 9}
    whole = rrl.train(world, learner, **plan).policy
    out = tmp_path / "run"
    half = rrl.train(world, learner, out=out, on_progress=lambda p: p.episodes < 7, **plan).policy
    heir = rrl.train(world, learner, episodes=0, start_from=out).policy
    assert heir.clauses() == half.clauses() != whole.clauses()
    assert rrl.train(world, out=out, resume=True).policy.clauses() == whole.clauses()


def value_iteration(world, starts, over=max):
    steps, pending = {}, list(starts)
    while pending:
        if (state := pending.pop()) not in steps:
            steps[state] = {action: world.step(state, action) for action in state.actions}
            pending += [after for _, after in steps[state].values()]
    v = dict.fromkeys(steps, 0.0)
    for _ in range(60):
        q = {s: {a: r + 0.9 * v[to] for a, (r, to) in row.items()} for s, row in steps.items()}
        v = {state: over(list(row.values())) if row else 0.0 for state, row in q.items()}
    return {state: row for state, row in q.items() if row}


RANDOM = {"exploration": "epsilon", "epsilon": 1, "final_epsilon": 1}


@pytest.mark.parametrize(
    ("goal", "size", "episodes"),
    [
        ("stack", 3, 200),
        ("unstack", 3, 200),
        ("on", 3, 900),
        ("stack", 4, 2500),
        ("unstack", 4, 400),
    ],
)
def test_the_table_reaches_the_values_of_value_iteration(blocks, goal, size, episodes):
    world = blocks.with_parameters(goal=goal, blocks=size)
    policy = rrl.train(world, "table", episodes=episodes, **RANDOM).policy
    for state, row in value_iteration(world, map(world.start, range(200))).items():
        assert policy.values(state) == pytest.approx(row)


@pytest.mark.parametrize("learner", ["table", "tilde"])
def test_sarsa_values_the_policy_that_explores(write_world, learner):
    world = rrl.load_world(write_world(LAMPS), lamps=1)
    exact = value_iteration(world, map(world.start, range(30)), np.mean)
    if learner == "table":
        run = rrl.train(world, learner, episodes=1500, target="sarsa", learning_rate=0.02, **RANDOM)
        for state, row in exact.items():
            assert run.policy.values(state) == pytest.approx(row, abs=0.03)
    else:
        agent = rrl.train(world, learner, episodes=60, minimal_cases=1, ftest=1, **RANDOM).agent
        working = next(state for state in exact if "broken" not in state.facts)
        moves = iter(["repair(1)", "repair(1)", "press(1)"])
        steps = transitions(world, lambda _: next(moves), working, 3)
        assert agent.kept[working, "repair(1)"] == pytest.approx(0.9)
        agent.settings = replace(agent.settings, target="sarsa")
        agent.learn(rrl.Episode(working, list(steps)))
        assert agent.kept[working, "repair(1)"] == pytest.approx(0.81)


def test_a_saved_table_answers_in_plain_prolog(stack, tmp_path):
    policy = rrl.train(stack, "table", episodes=30, out=tmp_path / "run").policy
    for facts, row in itertools.islice(policy.table.items(), 1):
        action = max(row, key=row.get)
        goal = f"reverse({facts},S), value(S,{action},V), why(S,_,_), print(V)"
        assert float(swipl(goal, tmp_path / "run" / "policy.pl")) == row[action] > 0
