"""The changes that a planning learner tries on a list, and the faults that keep it trying."""

import numpy as np
import pytest
from couriers import DOMAIN, problem

import rrl
from rrl.agents.base import Budget
from rrl.agents.classes.base import Fit
from rrl.agents.presets import Planning
from rrl.induction.local_search import with_another_condition
from rrl.logic.rules import Rule
from rrl.world.pddl import load_pddl

UNLOAD = "unload(P,V,T) if unmet(at(P,T))."
LOAD = "load(P,V,T) if not goal(at(P,T))."
DELIVER = "drive(V,A,B) if toward(road,A,B,X,(in(P,V), unmet(at(P,X))))."
FETCH = "drive(V,A,B) if toward(road,A,B,X,(at(P,X), unmet(at(P,_))))."
FUEL = "'fuel-up'(V)."


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("problems")
    for seed in range(3):
        (folder / f"{seed}.pddl").write_text(problem(5, 2, seed=seed))
    return load_pddl(DOMAIN, folder)


@pytest.fixture
def read(world, tmp_path):
    def rules(*lines):
        (path := tmp_path / "rules.pl").write_text("\n".join(lines))
        return tuple(Rule(x.scope, x.conditions) for x in rrl.load_policy(path, world).rules)

    return rules


def sampled(world, **more):
    small = {"labels": 90, "search_steps": 5000, "trials": 6, "plans": 0, "lists": 1}
    settings = Planning.Settings(**small, max_literals=1, climb_steps=4000, workers=1, **more)
    agent = Planning(world.with_parameters(), settings, np.random.default_rng(0))
    agent.labeller.sample(agent.evaluation, Budget())
    return agent


def played(agent, rules):
    objective = agent.labeller.labels().objective
    return agent.labeller.evaluation({rules: agent.price(rules)}, objective, Budget())


def test_a_rule_borrows_a_test_only_from_a_rule_for_the_same_action(read):
    found = with_another_condition(read("load(P,V,T).", UNLOAD), read(LOAD, UNLOAD, FETCH))
    assert found == [read(LOAD, UNLOAD)]


def test_the_first_repair_mends_the_rule_that_is_wrong_and_leaves_the_others(world, read):
    agent, wrong = sampled(world), read("unload(P,V,T).", LOAD, FUEL, DELIVER, FETCH)
    agent.policy_class.fit(agent.labeller.labels(), wrong, Budget())
    mended = next(agent.policy_class.repairs(wrong))
    assert mended[1:] == wrong[1:]
    assert played(agent, wrong).wandered(wrong)
    assert not played(agent, mended).wandered(mended)


def test_a_list_that_needs_skipping_is_at_fault_though_it_reaches_every_goal(world, read):
    agent, whole = sampled(world), read(UNLOAD, LOAD, FUEL, DELIVER, FETCH)
    for rules, is_at_fault in (
        (whole, False),
        (read(UNLOAD, LOAD, FUEL, DELIVER, "drive(V,A,B)."), True),
    ):
        evaluation = played(agent, rules)
        assert not evaluation.failed(rules)
        assert agent.labeller.fails(evaluation, evaluation, Fit({})) == is_at_fault
        assert bool(agent.labeller.state.hard) == is_at_fault


def test_climbing_keeps_a_dear_rule_that_saves_skipping(world, read):
    agent = sampled(world, play_price=0.2)
    evaluation = played(agent, read(UNLOAD, LOAD, FUEL, DELIVER, FETCH, "drive(V,A,B)."))
    agent.climbers.climb_in_legs(evaluation, Budget())
    assert len(leader := evaluation.leader()) < 6
    assert not evaluation.wandered(leader)


def test_labels_are_thinned_to_the_size_of_the_fit(world):
    whole = sampled(world)
    states = whole.labeller.labels().states
    third = sampled(world, fit_size=round(whole.policy_class.fit_size(states) / 3))
    assert len(third.labeller.labels().states) == pytest.approx(len(states) / 3, rel=0.2)
