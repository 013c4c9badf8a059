"""Ground tasks, search, shorter plans and long games, each against a plain counterpart."""

import functools
import itertools
import math
import random
import types

import numpy as np
import pytest
from couriers import DOMAIN, TINY, problem
from hypothesis import given, settings
from hypothesis import strategies as st
from plan_validator import Invalid, validate
from support import assert_refused, cli
from test_pddl_constructs import CONSTRUCTS
from test_pddl_learning import distance

import rrl
from rrl.agents import climbs
from rrl.agents.classes.chaining import Chaining
from rrl.agents.labellers.planned import short_plans
from rrl.features import FeatureMatrix, Language
from rrl.features.regression import Regression, links
from rrl.induction import ranking
from rrl.logic.rules import Rule
from rrl.policy.rules import RulePolicy
from rrl.runs.solving import Stuck
from rrl.search import planner
from rrl.search.relaxation import Relaxation
from rrl.search.shortening import without_redundant
from rrl.search.simulator import Simulator, Trial
from rrl.search.task import plan_task, whole_task
from rrl.world.pddl import at_problem, load_pddl, plan_step
from rrl.world.workers import Workers

RULES = [
    "unload(P,V,T) if unmet(at(P,T)).",
    "load(P,V,T) if not goal(at(P,T)).",
    "load(P,V,T) if unmet(at(P,_)), not in(_,V).",
    "load(P,V,T) if at(Q,T), parcel(Q), Q \\== P, not unmet(at(Q,_)).",
    "drive(V,A,B) if toward(road,A,B,X,(in(P,V), unmet(at(P,X)))).",
    "drive(V,A,B) if toward(road,A,B,X,(at(P,X), unmet(at(P,_)))).",
    "drive(V,A,B) if toward(road,A,B,X,at(P,X)), toward(road,A,B,X,(at(P,X), not settled(P))).",
    "drive(V,A,B) if at(P,B), parcel(P), not goal(at(P,B)).",
    "drive(V,A,B) if not (at(P,A), unmet(at(P,_))).",
    "drive(V,A,B) if in(_,V), by greatest number_of(Q,(at(Q,B), parcel(Q))).",
    "unload(P,V,T) if not settled(P), in(Q,V), unmet(at(Q,T)).",
]


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    folder, numbers = tmp_path_factory.mktemp("planning"), itertools.count()

    def written(text, suffix=".pddl"):
        (path := folder / f"{next(numbers)}{suffix}").write_text(text)
        return path

    return written


@pytest.fixture(scope="module")
def world(write):
    return load_pddl(DOMAIN, [write(problem(6, 3, vans=2, seed=seed)) for seed in range(4)])


@pytest.fixture(scope="module")
def blank(world):
    return rrl.train(world, episodes=0).policy


def walk(world, start, steps, seed):
    rng, states, actions = random.Random(seed), [start], []
    while len(actions) < steps and states[-1].actions:
        actions.append(rng.choice(states[-1].actions))
        states.append(world.step(states[-1], actions[-1])[1])
    return states, actions


@settings(max_examples=20)
@given(rules=st.lists(st.sampled_from(RULES), min_size=1, max_size=4), seed=st.integers(0, 2))
def test_a_long_game_takes_the_steps_that_asking_in_each_state_would(world, write, rules, seed):
    policy = rrl.load_policy(write("\n".join(rules), ".pl"), world)
    state = at_problem(world, write(problem(3, 40, vans=2, seed=seed))).start()
    player, games = Simulator(world.domain.module, policy.clauses()), []
    for play in player.game, functools.partial(player.long_game, gives_up=lambda _: False):
        games.append((play(Trial(state, 0, 120), True), player.actions))
    assert games[0] == games[1]
    player.long_game(Trial(state, 0, 50), False, lambda _: False)
    for action in player.actions:
        assert action == policy.act(state)
        state = world.step(state, action)[1]


def test_a_background_that_depends_on_the_order_of_facts_still_sees_them_in_order(write):
    first = write("background(first(parcel)).\nfirst(P) :- in(Q, _), !, P = Q.\n", ".pl")
    path = write(
        TINY.replace("box - ", "box crate - ").replace(
            "(number box)", "(number box) (number crate) (at crate depot)"
        )
    )
    rules = """load(crate,V,T) if not in(box,V).
               unload(P,V,T) if first(P), in(crate,V), in(box,V).
               load(P,V,T)."""
    policy = rrl.load_policy(write(rules, ".pl"), world := load_pddl(DOMAIN, path, first))
    player = Simulator(world.domain.module, policy.clauses())
    player.long_game(Trial(world.start(), 0, 3), False, lambda _: False)
    assert player.actions[2] == "unload(box,v,depot)"


def plain_layers(task, state):
    """Return the layers of the relaxed planning graph before it has the goal."""
    facts = set(np.flatnonzero(state))
    for layers in range(len(state)):
        if facts >= set(task.goal):
            return layers
        rows = zip(task.needs, task.adds, strict=True)
        facts = facts.union(*(adds for needs, adds in rows if facts >= set(needs)))
    return math.inf


@settings(max_examples=8)
@given(seed=st.integers(0, 99), is_one_way=st.booleans())
def test_the_ground_task_is_the_world_and_its_estimates_are_sound(world, write, seed, is_one_way):
    text = problem(4, 2, vans=2, seed=seed)
    text = text.replace("(road t-1 depot)", "") if is_one_way else text
    states, actions = walk(world, at_problem(world, write(text)).start(), 70, seed)
    with whole_task(world, states[0], 10_000, lambda: False) as task:
        steps, relaxation = task.actions(actions), Relaxation(task)
        rows = np.array([task.end(steps[:n]) for n in range(len(states))])
        lengths, owners, legal, _ = relaxation.estimates(rows, task.goal)
        for n, (state, row) in enumerate(zip(states, rows, strict=True)):
            assert world.domain.read_state(task.facts(row), {}).facts == state.facts
            assert relaxation.estimates(row[None], task.goal).lengths == [lengths[n]]
            layers = plain_layers(task, row)
            assert layers <= lengths[n] <= 3 * layers
            if 0 < layers < math.inf:
                assert sorted(task.texts(legal[owners == n])) == sorted(state.actions)


@settings(max_examples=10)
@given(seed=st.integers(0, 999))
def test_no_redundant_step_is_left(world, write, seed):
    start = at_problem(world, path := write(problem(3, 2, seed=seed))).start()
    states, actions = walk(world, start, 3000, seed)
    assert states[-1].solved
    with plan_task(world, start, actions) as task:
        plan = [actions[i] for i in without_redundant(task, range(len(actions)))]
    validate(DOMAIN, path, "".join(map(plan_step, plan)))
    for gone in range(len(plan)):
        state = start
        for action in plan[:gone] + plan[gone + 1 :]:
            state = world.step(state, action)[1] if action in state.actions else state
        assert not state.solved


@pytest.mark.parametrize("seed", range(3))
def test_search_finds_the_shortest_plan_of_a_small_problem(world, blank, write, seed):
    path = write(problem(5, 3, seed=seed))
    plan = rrl.solve(blank, path)
    assert validate(DOMAIN, path, plan.text()) == distance(world, at_problem(world, path).start())


def test_search_solves_a_larger_problem_and_time_shortens_its_plan(blank, write, monkeypatch):
    path = write(problem(14, 9, vans=3, seed=1))
    monkeypatch.setattr(planner, "QUICK_WORK", 0)
    monkeypatch.setattr(planner, "WIDEST", 64)
    quick, thorough = rrl.solve(blank, path), rrl.solve(blank, path, seconds=600)
    assert quick.searched
    assert validate(DOMAIN, path, thorough.text()) < validate(DOMAIN, path, quick.text())
    with pytest.raises(Invalid):
        validate(DOMAIN, path, "".join(thorough[:-1]))


def test_a_task_too_large_to_ground_is_searched_in_prolog(blank, write, monkeypatch):
    monkeypatch.setattr(planner, "MAX_ACTIONS", 5)
    path = write(problem(5, 3))
    assert validate(DOMAIN, path, rrl.solve(blank, path).text())


@pytest.mark.parametrize("name", CONSTRUCTS)
def test_search_needs_no_policy_beyond_strips(write, monkeypatch, name):
    text, sized, least = CONSTRUCTS[name]
    policy = rrl.train(domain := write(text), problems=write(sized(2)), episodes=0).policy
    plan = rrl.solve(policy, path := write(sized(12)), max_steps=1)
    assert plan.searched
    assert least <= plan.cost <= 2 * least
    if name in ("action costs", "quantifiers and implication", "conditional effects"):
        assert validate(domain, path, plan.text()) == plan.cost


def test_limits_and_a_goal_that_is_met_already(blank, write):
    path = write(problem(14, 9))
    with pytest.raises(Stuck, match="--max-states"):
        rrl.solve(blank, path, max_states=10)
    with pytest.raises(Stuck, match="--seconds"):
        rrl.solve(blank, path, seconds=1e-6)
    with pytest.raises(rrl.RRLError, match="seconds must be a number above 0"):
        rrl.solve(blank, path, seconds=math.nan)
    assert rrl.solve(blank, write(TINY.replace("(at box a)", "(at box depot)"))) == []


def test_a_policy_that_seemed_lost_goes_on_while_it_meets_goals(write, monkeypatch):
    domain = write("""(define (domain d) (:predicates (p ?x) (done))
        (:action a :parameters (?x) :precondition (not (p ?x)) :effect (p ?x))
        (:action z :precondition (forall (?x) (p ?x)) :effect (done)))""")
    head = f"(define (problem p) (:domain d) (:objects {' '.join(f'o{n}' for n in range(70))})"
    one = write(f"{head} (:goal (done)))")
    many = write(f"{head} (:goal (and (done) {' '.join(f'(p o{n})' for n in range(70))})))")
    policy = rrl.train(domain, problems=[one, many], episodes=0).policy
    monkeypatch.setattr(planner, "FIRST_TURN", 0)
    monkeypatch.setattr(planner, "FAULTS_A_GOAL", 0)
    for path, spell in (one, 0.1), (many, 0):
        monkeypatch.setattr(planner, "SPELL", spell)
        plan = rrl.solve(policy, path)
        assert (validate(domain, path, plan.text()), plan.searched) == (71, False)
    with pytest.raises(Stuck, match="max-states"):
        rrl.solve(policy, one, max_states=100)


@pytest.mark.parametrize("most_actions", [planner.MAX_ACTIONS, 0])
def test_search_goes_on_where_it_was_after_the_policy_s_turn(
    blank, write, monkeypatch, most_actions
):
    calls, finishes, batches = [], planner.Planner._finishes, planner.GreedySearch.batches

    def turn(*arguments):
        calls.append("turn")
        return finishes(*arguments)

    def begun(search):
        calls.append("search")
        clock.monotonic = lambda: 20  # which is past the first turn
        return batches(search)

    monkeypatch.setattr(planner, "time", clock := types.SimpleNamespace(monotonic=lambda: 0))
    monkeypatch.setattr(planner.Planner, "_finishes", turn)
    monkeypatch.setattr(planner.GreedySearch, "batches", begun)
    for name, value in {"FAULTS": 0, "SPELL": 0, "MAX_ACTIONS": most_actions}.items():
        monkeypatch.setattr(planner, name, value)
    plan = rrl.solve(blank, path := write(problem(6, 4, seed=1)))
    assert validate(DOMAIN, path, plan.text())
    assert calls == ["search", "search", "turn"]


def test_a_step_that_pays_is_not_left_out(write):
    domain = write("""(define (domain d) (:predicates (paid) (done)) (:functions (total-cost) (fee))
        (:action a :precondition (not (paid)) :effect (and (paid) (increase (total-cost) (fee))))
        (:action z :effect (and (done) (increase (total-cost) 1))))""")
    path = write("""(define (problem p) (:domain d) (:init (= (fee) -5)) (:goal (done))
        (:metric minimize (total-cost)))""")
    assert rrl.solve(rrl.train(domain, problems=path, episodes=0).policy, path).cost == -4


def test_long_jobs_end_when_they_are_cancelled(blocks):
    workers = Workers(2)
    assert workers.long_jobs(blocks.domain, max, [0], lambda: True) == []
    assert workers._pool is None


def test_the_command_says_what_it_needed(write):
    path = write(problem(6, 4))
    good, poor = (write("\n".join(x), ".pl") for x in (RULES[:2] + RULES[4:6], RULES[:1]))
    assert "policy alone" in cli("solve", good, path, "--world", DOMAIN, "--no-search").stderr
    searched = cli("solve", poor, path, "--world", DOMAIN)
    assert "search found" in searched.stderr
    assert validate(DOMAIN, path, searched.stdout)
    assert_refused(cli("solve", poor, path, "--world", DOMAIN, "--no-search"), "unmet: ")


@pytest.fixture(scope="module")
def chained(write):
    fuelled = (problem(6, 3, seed=n).replace("(:init", "(:init (has-fuel v0)") for n in range(4))
    world = load_pddl(DOMAIN, list(map(write, fuelled)))
    rng, language = np.random.default_rng(0), Language.of(world)
    plans = short_plans(world, [world.start(n) for n in range(24)], rng, lambda: False)
    states = [step.state for plan in plans for step in plan.transitions]
    regression = Regression(language, links(language, states), is_cheap=True)
    return Chaining(world, FeatureMatrix(language), regression, rng, lambda: False).rules(states)


def test_rules_chained_from_the_goal_solve_a_large_problem(world, blank, chained, write):
    path, policy = write(problem(30, 20, seed=7)), RulePolicy(world, chained, blank.q_tree)
    assert validate(DOMAIN, path, rrl.solve(policy, path, search=False).text()) < 400


def test_rules_that_rank_or_merge_read_back_and_go_to_the_nearest(world, blank, chained, write):
    path = write(problem(30, 20, vans=3, seed=7))

    def length(rules):
        policy = RulePolicy(world, rules, blank.q_tree)
        again = rrl.load_policy(write(str(policy), ".pl"), world)
        assert str(again) == str(policy)
        plan = rrl.solve(policy, path, search=False)
        assert plan == rrl.solve(again, path, search=False)
        return len(plan)

    assert min(map(length, ranking.merged(chained))) < length(chained)
    keyed = ranking.with_a_key(chained)
    assert {"steps_toward", "number_of"} <= {
        x.name for r in itertools.chain(*keyed) for c in r.conditions for x in c.test
    }
    assert max(map(length, keyed)) < 400


def test_a_key_ranks_by_distance_or_by_count(world, blank, chained, write):
    text = """(define (problem p) (:domain couriers)
        (:objects u v - van p q r - parcel a b c - town)
        (:init (has-fuel u) (has-fuel v) (number p) (number q) (number r) (at u a) (at v depot)
               (road a depot) (road depot b) (road depot c) (at p b) (at q c) (at r c))
        (:goal (and (at p a) (at q a) (at r a))))"""
    start = at_problem(world, write(text)).start()
    (adjacent,) = rrl.load_policy(write("drive(V,A,B) if at(P,B), parcel(P).", ".pl"), world).rules
    adjacent = Rule(adjacent.scope, adjacent.conditions)
    for rules, plain, ranked in (
        (chained[-1:], "drive(u,a,depot)", "drive(v,depot,b)"),
        ((adjacent,), "drive(v,depot,b)", "drive(v,depot,c)"),
    ):
        both = rules, ranking.with_a_key(rules)[0]
        assert [RulePolicy(world, x, blank.q_tree).act(start) for x in both] == [plain, ranked]


def test_climbs_end_alike_in_other_processes(world, monkeypatch):
    small = {
        "labels": 60,
        "trials": 6,
        "lists": 2,
        "plans": 8,
        "climb_steps": 1500,
        "polish_steps": 1500,
    }
    monkeypatch.setattr(climbs, "WARM_UP_SECONDS", 0)
    runs = [
        rrl.train(world.with_parameters(), episodes=1, search_steps=9000, workers=n, **small)
        for n in (1, 2)
    ]
    assert len({(run.policy.clauses(), run.steps) for run in runs}) == 1
