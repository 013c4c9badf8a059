"""Learning one policy for a PDDL domain, and solving problems with it."""

import math
import shutil
from collections import deque

import numpy as np
import pytest
from couriers import DOMAIN, TINY, TINY_PLAN, problem
from hypothesis import given, settings
from hypothesis import strategies as st
from plan_validator import validate
from support import DATA, assert_refused, cli, needs_data, swipl

import rrl
from rrl.agents.labellers.exact_labels import Solution
from rrl.features import Language
from rrl.features.conditions import conditions
from rrl.features.regression import Regression, links
from rrl.logic.rules import Rule
from rrl.policy.rules import RulePolicy
from rrl.runs.diagnosis import diagnose
from rrl.runs.solving import Stuck, load_plans, solve
from rrl.search import exact
from rrl.world.pddl import load_pddl

SMALL = {"labels": 200, "trials": 12, "lists": 3, "climb_steps": 5000, "rollout_steps": 1000}
SMALL |= {"polish_steps": 5000, "plans": 12, "workers": 1}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("problems")
    for seed, size in enumerate([(3, 1), (4, 2), (5, 2), (6, 2), (7, 1)]):
        (folder / f"p{seed}.pddl").write_text(problem(*size, seed=seed))
    (folder / "tiny.pddl").write_text(TINY)
    (folder / "tiny.plan").write_text(TINY_PLAN)
    return folder


@pytest.fixture(scope="module")
def world(folder):
    return load_pddl(DOMAIN, folder)


@pytest.fixture(scope="module")
def run(world, folder):
    return rrl.train(world, episodes=2, guide=load_plans(world, folder), **SMALL)


@pytest.fixture(scope="module")
def untrained(world):
    return rrl.train(world, episodes=0)


def test_a_policy_from_tiny_problems_solves_a_large_one(run, tmp_path):
    path = tmp_path / "large.pddl"
    path.write_text(problem(towns=30, parcels=40, seed=9))
    assert validate(DOMAIN, path, "".join(solve(run.policy, path))) < 400
    assert diagnose(run) == []
    assert rrl.evaluate(run.policy, episodes=10).solved == 1


def test_a_resumed_run_ends_at_the_same_policy(run, world, folder, tmp_path):
    guide = load_plans(world, folder)
    rrl.train(world, episodes=1, guide=guide, out=tmp_path, **SMALL)
    resumed = rrl.train(world, episodes=2, out=tmp_path, resume=True)
    assert (resumed.policy.clauses(), resumed.steps) == (run.policy.clauses(), run.steps)


def test_the_commands_and_a_folder_that_stands_alone(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "problems")
    domain = shutil.copy(DOMAIN, copy)
    options = [f"--set={name}={value}" for name, value in SMALL.items()]
    trained = cli("train", domain, "--problems", copy, "--episodes=1", *options, cwd=tmp_path)
    assert "unload(" in trained.stdout, trained.stderr
    shutil.rmtree(copy)
    moved = shutil.move(tmp_path / "runs" / "couriers", tmp_path / "moved")

    solved = cli("solve", moved, folder / "tiny.pddl")
    assert validate(DOMAIN, folder / "tiny.pddl", solved.stdout) == 4
    assert solved.stdout.endswith("; cost = 4 (unit cost)\n")
    facts = "[at(v,a), in(p,v), van(v), parcel(p), goal(at(p,a))]"
    assert swipl(f"best_action({facts}, A), print(A)", moved / "policy.pl") == "unload(p,v,a)"

    cut_off = tmp_path / "cut_off.pddl"
    cut_off.write_text(TINY.replace("(road depot a)", ""))
    stuck = cli("solve", moved, cut_off)
    assert_refused(stuck, f"{cut_off}: after ", "stuck", "1 unmet: (at box a)")
    assert stuck.stdout == ""


def test_search_finds_what_the_policy_does_not(untrained, tmp_path):
    path = tmp_path / "p.pddl"
    path.write_text(problem(towns=5, parcels=3))
    with pytest.raises(Stuck, match="after"):
        solve(untrained.policy, path, search=False)
    plan = solve(untrained.policy, path)
    assert validate(DOMAIN, path, "".join(plan))
    assert "search found" in plan.method()
    assert "training problems" in diagnose(untrained)[0]
    path.write_text(TINY.replace("(road depot a)", ""))
    with pytest.raises(Stuck, match="has no plan"):
        solve(untrained.policy, path, search=True)


def test_other_learners_and_other_worlds(world, folder, blocks):
    policy = rrl.train(world, "tg", episodes=3).policy
    plan = solve(policy, folder / "tiny.pddl", search=True)
    assert validate(DOMAIN, folder / "tiny.pddl", "".join(plan))
    with pytest.raises(rrl.RRLError, match="not made from a PDDL domain"):
        solve(rrl.train(blocks, "pddl", episodes=0).policy, folder / "tiny.pddl")


def test_plans_stand_in_where_nothing_can_be_searched(run, world, folder, tmp_path):
    unsearched = SMALL | {"search_steps": 0, "plans": 0}
    with pytest.raises(rrl.RRLError, match="nothing to learn from"):
        rrl.train(world, episodes=1, **unsearched)
    assert diagnose(rrl.train(world, episodes=1, **unsearched | {"plans": 24})) == []
    planned = shutil.copytree(folder, tmp_path / "planned")
    for path in planned.glob("*.pddl"):
        path.with_suffix(".plan").write_text("\n".join(solve(run.policy, path)))
    guided = rrl.train(world, episodes=2, guide=load_plans(world, planned), **unsearched)
    assert diagnose(guided) == []


def test_a_problem_too_large_even_for_one_goal_is_searched_with_fewer_objects(tmp_path):
    # Unloading any parcel makes room, so every parcel matters to every goal.
    text = DOMAIN.read_text().replace("(:predicates", "(:predicates (full)")
    text = text.replace("(number ?p))", "(not (full)))").replace(
        "(in ?p ?v)))\n", "(in ?p ?v) (full)))\n"
    )
    (tmp_path / "domain.pddl").write_text(
        text.replace("(not (in ?p ?v))", "(not (in ?p ?v)) (not (full))")
    )
    (tmp_path / "p.pddl").write_text(problem(towns=4, parcels=12))
    world = load_pddl(tmp_path / "domain.pddl", tmp_path)
    labels = rrl.train(world, episodes=1, search_steps=32_000, **SMALL).agent.labeller.state.labels
    assert labels
    assert all(label.state.facts.count("parcel(") <= 2 for label in labels)


def distance(world, start):
    steps, queue = {start: 0}, deque([start])
    while queue and not queue[0].solved:
        state = queue.popleft()
        for after in (world.step(state, action)[1] for action in state.actions):
            if after not in steps:
                steps[after] = steps[state] + 1
                queue.append(after)
    return steps[queue[0]] if queue else math.inf


def test_exact_search_agrees_with_a_plain_one_and_counts_its_steps(tmp_path):
    path = tmp_path / "p.pddl"
    idle = TINY.replace("box - parcel", "box idle - parcel")
    path.write_text(idle.replace("(number box)", "(number box) (number idle) (at idle a)"))
    world = load_pddl(DOMAIN, path)
    space = exact.search(world, world.start(), 1000)
    # Two states before fuelling, and four on the way. `idle` is never moved.
    assert (len(space.graph.sizes), world.steps) == (6, 11)
    for state, values, regrets, *_ in Solution(space, 0.9).labels(20, np.random.default_rng(0)):
        plain = [distance(world, world.step(state, action)[1]) for action in state.actions]
        assert [regret == 0 for regret in regrets] == [n == min(plain) for n in plain]
        assert max(values) == pytest.approx(0.9 ** min(plain))
    path.write_text(problem(towns=9, parcels=9))
    world = load_pddl(DOMAIN, path)
    assert not exact.search(world, world.start(), 500)
    assert world.steps < 1000


@pytest.fixture(scope="module")
def material(run, world):
    states = [label.state for label in run.agent.labeller.state.labels]
    regression = Regression(language := Language.of(world), links(language, states), is_cheap=True)
    return states, conditions(language, states, 1), regression.preparing(regression.first_rules)


def test_regression_says_where_to_drive(material):
    texts = list(map(str, material[2]))
    assert any(text.startswith("drive(") and "in(" in text and "unmet(" in text for text in texts)
    assert any("toward(road," in text for text in texts)


@settings(max_examples=150)
@given(data=st.data())
def test_the_ordered_query_takes_the_action_that_listing_them_all_would(run, material, data):
    states, candidates, preparing = material

    def rule():
        each = data.draw(st.sampled_from(candidates))
        own = (rule.within(each.scope) for rule in preparing if rule.scope.root == each.scope.root)
        items = [*each.items, *(rule.conditions[0] for rule in own)]
        chosen = (
            items[i] for i in data.draw(st.lists(st.integers(-8, len(items) - 1), max_size=2))
        )
        return Rule(each.scope, tuple(data.draw(st.sampled_from([c, c.negated()])) for c in chosen))

    policy = RulePolicy(run.policy.world, [rule(), rule()], run.policy.q_tree)
    for state in states[:: len(states) // 8]:
        # An explanation runs the rules just as they are written, on one action.
        first = {a: (policy.program.reasons(state, a) or ["unproposed"])[0] for a in state.actions}
        assert policy.act(state) == min(first, key=first.get)


@pytest.mark.filterwarnings("ignore:.*no test can tell")
def test_solving_does_not_list_the_actions(tmp_path):
    (tmp_path / "domain.pddl").write_text(
        """(define (domain d) (:predicates (done ?x))
           (:action do :parameters (?x ?a ?b ?c)
            :precondition (not (done ?x)) :effect (done ?x)))"""
    )

    def write(name, count):
        things = [f"o{n}" for n in range(count)]
        goal = " ".join(f"(done {thing})" for thing in things)
        text = f"(:objects {' '.join(things)}) (:init) (:goal (and {goal}))"
        (tmp_path / name).write_text(f"(define (problem p) (:domain d) {text})")
        return tmp_path / name

    policy = rrl.train(load_pddl(tmp_path / "domain.pddl", write("a.pddl", 2)), **SMALL).policy
    assert len(solve(policy, write("b.pddl", 200))) == 200  # of 1,600,000,000 legal actions


@needs_data
def test_gripper_is_solved_optimally():
    folder = DATA / "ipc-classic" / "gripper"
    world = load_pddl(folder / "domain.pddl", [folder / f"prob0{n}.pddl" for n in (1, 2, 3)])
    policy = rrl.train(world, episodes=1).policy
    plan = "".join(solve(policy, folder / "prob20.pddl"))
    assert validate(folder / "domain.pddl", folder / "prob20.pddl", plan) == 3 * 42 - 1


def test_an_unmet_negative_goal_is_shown_as_pddl(untrained, tmp_path):
    (path := tmp_path / "p.pddl").write_text(TINY.replace("(at box a)", "(not (number box))"))
    with pytest.raises(Stuck, match=r"unmet: \(not \(number box\)\)"):
        solve(untrained.policy, path)
