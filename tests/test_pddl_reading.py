"""PDDL files become worlds that mean the same, or are refused with file and line."""

import random

import pytest
from couriers import DOMAIN, TINY, TINY_PLAN, problem
from hypothesis import given, settings
from hypothesis import strategies as st
from plan_validator import Invalid, validate
from support import DATA, needs_data

import rrl
from rrl.formats.pddl import read_domain, read_plan, read_problem
from rrl.runs.checking import check
from rrl.runs.solving import load_plans
from rrl.world import PrologWorld
from rrl.world.pddl import load_pddl, plan_step

TEXT = DOMAIN.read_text()


@pytest.fixture
def load(tmp_path):
    def loaded(domain=TEXT, problem=TINY, **options):
        (tmp_path / "domain.pddl").write_bytes(domain.encode())
        (tmp_path / "tiny.pddl").write_bytes(problem.encode())
        return load_pddl(tmp_path / "domain.pddl", tmp_path, **options)

    return loaded


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("(:action load", "(:durative-action load", 16, "durative actions are not supported"),
        (":effect (has-fuel ?v)", ":effect (oneof (has-fuel ?v) (and))", 11, "non-deterministic"),
        ("(and (in ?p ?v) (at ?v ?t))", "(preference p (in ?p ?v))", 22, "preferences"),
        ("(and (in ?p ?v) (at ?v ?t))", "(imply (in ?p ?v))", 22, "misshapen"),
        (":effect (has-fuel ?v)", ":effect (increase (fule) 1)", 11, "unknown function 'fule'"),
        (
            ":effect (has-fuel ?v)",
            ":effect (probabilistic 3/4 (and) .5 (and))",
            11,
            "add up to 1.25",
        ),
        (
            "(:action load",
            "(:derived (in ?p ?v) (not (in ?p ?v))) (:action load",
            16,
            "own negation",
        ),
        (":effect (has-fuel ?v)", ":effect (has-feul ?v)", 11, "did you mean 'has-fuel'"),
        (":effect (has-fuel ?v)", ":effect (has-fuel ?w)", 11, "unknown parameter '?w'"),
        (":effect (has-fuel ?v)", ":effect (has-fuel ?v ?v)", 11, "takes 1 arguments, not 2"),
        (":effect (has-fuel ?v)", ":effect (has-fuel depot)", 11, "has the type town"),
        (":effect (has-fuel ?v)", ":efect (has-fuel ?v)", 11, "did you mean ':effect'"),
        ("(?v - van)", "(?v - vann)", 9, "did you mean 'van'"),
        ("(:action load", "(:action drive", 16, "declared twice"),
        ("(at ?p ?t))))", "(at ?p ?t)))", 23, "1 ) missing"),
    ],
)
def test_faults_in_a_domain(load, tmp_path, old, new, line, cause):
    assert old in TEXT
    with pytest.raises(rrl.RRLError) as error:
        load(TEXT.replace(old, new, 1))
    assert str(error.value).startswith(f"{tmp_path / 'domain.pddl'}:{line}: ")
    assert cause in str(error.value)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("couriers", "ferry", 1, "for the domain ferry"),
        ("(road a depot)", "(raod a depot)", 4, "did you mean 'road'"),
        ("(at box a)", "(at box b)", 5, "unknown object 'b'"),
        ("(at box a)", "(at a box)", 5, "a has the type town"),
        ("(at box a)", "(at ?x a)", 5, "unknown parameter"),
        ("a - town", "a v - town", 2, "declared twice"),
        ("(road a depot)", "(at 5 (road a depot))", 4, "timed initial literals"),
        (TINY, "", 1, "ends too soon"),
    ],
)
def test_faults_in_a_problem(load, tmp_path, old, new, line, cause):
    with pytest.raises(rrl.RRLError) as error:
        load(problem=TINY.replace(old, new))
    assert str(error.value).startswith(f"{tmp_path / 'tiny.pddl'}:{line}: ")
    assert cause in str(error.value)


def test_case_line_ends_and_unlisted_requirements_change_nothing(load):
    def roughened(text):
        return "\ufeff" + text.upper().replace("\n", " ; (NOTE\r\n\r\n")

    rough = load(roughened(TEXT.replace(":typing", "")), roughened(TINY))
    assert rough.start(0) == load().start(0)


def test_names_that_prolog_or_rrl_has_taken(load, tmp_path):
    domain, tiny = TEXT, TINY
    for old, new in [("has-fuel", "goal"), ("road", "length"), ("parcel", "term"), ("box", "or")]:
        domain, tiny = domain.replace(old, new), tiny.replace(old, new)
    world = load(domain.replace("fuel-up", "halt"), tiny)
    (tmp_path / "tiny.plan").write_text(TINY_PLAN.replace("box", "or").replace("fuel-up", "halt"))
    assert load_plans(world, tmp_path)[0].end.solved
    assert check(world, steps=50).errors == []


def test_either_no_arguments_and_a_negative_goal(load):
    world = load(
        """(define (domain d) (:types a b c) (:predicates (lit ?x) (on))
           (:action start :parameters () :effect (on))
           (:action dim :parameters (?x - (either a b))
            :precondition (on) :effect (not (lit ?x))))""",
        """(define (problem p) (:domain d) (:objects x - a y - b z - c)
           (:init (lit y)) (:goal (not (lit y))))""",
    )
    state = world.step(world.start(0), "start")[1]
    assert state.actions == ("start", "dim(x)", "dim(y)")
    assert [world.step(state, action)[1].solved for action in state.actions] == [False, False, True]


def test_background_of_ones_own(load, tmp_path):
    extra = tmp_path / "couriers.pl"
    extra.write_text("background(loaded(van)).\nloaded(Van) :- in(_, Van).\n")
    world = load(background=extra)
    assert "loaded(van)" in check(world, steps=50).bias
    assert extra.read_text() in world.domain.sources.values()
    extra.write_text("background(loaded(van)).\nloaded(Van) :- inn(_, Van).\n")
    assert check(load(background=extra)).errors[0].startswith(f"{extra}:2: inn/2")


@pytest.mark.parametrize(
    ("plan", "line", "cause"),
    [
        (TINY_PLAN.replace("(fuel-up v)", "; no fuel"), 3, "not applicable"),
        (TINY_PLAN.replace("(unload box v a)\n", ""), 3, "ends before the goal"),
        (TINY_PLAN.replace("box v a", "box v z"), 4, "not applicable"),
    ],
)
def test_wrong_plans_are_refused_by_rrl_and_by_the_validator(load, tmp_path, plan, line, cause):
    world = load()
    assert validate(DOMAIN, tmp_path / "tiny.pddl", TINY_PLAN) == 4
    with pytest.raises(Invalid):
        validate(DOMAIN, tmp_path / "tiny.pddl", plan)
    (tmp_path / "tiny.plan").write_text(plan)
    with pytest.raises(rrl.RRLError, match=rf"tiny\.plan:{line}: .*{cause}"):
        load_plans(world, tmp_path)


@settings(max_examples=10)
@given(seed=st.integers(0, 1000))
def test_the_quick_step_the_plain_one_and_the_validator_agree_on_random_play(
    tmp_path_factory, seed
):
    path, rng = tmp_path_factory.mktemp("play") / "p.pddl", random.Random(seed)
    path.write_text(problem(towns=2, parcels=1, vans=2, seed=seed))
    world = load_pddl(DOMAIN, path)
    episode = rrl.play(world, lambda state: rng.choice(state.actions), 5000)
    plain = PrologWorld(world.domain, {})
    assert all(plain.step(*step[:2]) == step[2:] for step in episode.transitions)
    plan = [plan_step(step.action) for step in episode.transitions]
    assert validate(DOMAIN, path, "".join(plan)) == len(plan)
    with pytest.raises(Invalid, match="the goal"):
        validate(DOMAIN, path, "".join(plan[:-1]))


@needs_data
def test_the_public_files_are_read():
    """The few large problems would take most of a minute, and are left to the benchmarks."""
    for path in DATA.rglob("domain.pddl"):
        domain = read_domain(path)
        problems = set(path.parent.rglob("*.pddl")) - {path}
        small = [problem for problem in problems if problem.stat().st_size < 20_000]
        assert all(read_problem(problem, domain).init for problem in small)
        assert all(map(read_plan, path.parent.rglob("*.plan")))
        if small and path.stat().st_size < 5000:
            assert load_pddl(path, min(small, key=lambda p: p.stat().st_size)).start(0).facts
