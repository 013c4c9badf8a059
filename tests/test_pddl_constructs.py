"""Each construct beyond STRIPS means what it should, and a domain with it trains and solves."""

import collections
import json

import pytest
from support import assert_refused, cli, swipl

import rrl
from rrl.features import Language
from rrl.features.regression import Regression
from rrl.world.pddl import at_problem


def towns(count, objects="", init="", goal="", more=""):
    """A problem in which each of these is written out once for each of t1, t2 and so on."""

    def each(text):
        return " ".join(
            text.format(t=f"t{n}", before=f"t{n - 1}", n=n) for n in range(1, count + 1)
        )

    return f"""(define (problem p{count}) (:domain d) (:objects t0 {each("{t}")} - town {objects})
        (:init (at t0) {each(init)}) (:goal {goal.format(t=f"t{count}")}) {more})"""


def domain(body, predicates=""):
    return f"""(define (domain d) (:types town)
        (:predicates (at ?t - town) (road ?a ?b - town) {predicates}) {body})"""


ROADS = "(road {before} {t})"
GO = "(and (at ?a) (road ?a ?b))"
DRIVE = """(:action drive :parameters (?a ?b - town)
            :precondition {} :effect (and (not (at ?a)) (at ?b) {}))"""

# The domain, its problem for any size, and the least cost with 12 towns.
CONSTRUCTS = {
    "action costs": (
        domain(
            "(:functions (total-cost) (fare ?t - town) - number)"
            + DRIVE.format(GO, "(increase (total-cost) 2)")
            + """(:action fly :parameters (?a ?b - town) :precondition (at ?a)
                  :effect (and (not (at ?a)) (at ?b) (increase (total-cost) (fare ?b))))"""
        ),
        lambda n: towns(
            n, "", ROADS + "(= (fare {t}) 50)", "(at {t})", "(:metric minimize (total-cost))"
        ),
        24,
    ),
    "quantifiers and implication": (
        domain(
            DRIVE.format(
                f"(and {GO} (imply (dark ?a) (exists (?t - town) (and (lit ?t) (= ?t ?a)))))", ""
            )
            + """(:action light :parameters (?t - town)
                  :precondition (or (at ?t) (lit ?t)) :effect (lit ?t))""",
            "(dark ?t - town) (lit ?t - town)",
        ),
        lambda n: towns(
            n, "", ROADS + "(dark {t})", "(forall (?t - town) (imply (dark ?t) (lit ?t)))"
        ),
        24,
    ),
    "conditional effects": (
        domain(
            DRIVE.format(
                GO, "(forall (?t - town) (when (aboard ?t) (and (not (lies ?t ?a)) (lies ?t ?b))))"
            )
            + """(:action load :parameters (?t ?a - town)
                  :precondition (and (at ?a) (lies ?t ?a) (not (aboard ?t)))
                  :effect (aboard ?t))""",
            "(aboard ?t - town) (lies ?t ?a - town)",
        ),
        lambda n: towns(
            n,
            "",
            ROADS + "(lies {t} {before})",
            "(forall (?t - town) (or (= ?t t0) (lies ?t {t})))",
        ),
        24,
    ),
    "derived predicates": (
        domain(
            """(:derived (fed ?b - town)
                 (or (at ?b) (exists (?a - town) (and (fed ?a) (wire ?a ?b)))))
               (:derived (cold ?t - town) (not (fed ?t)))
               (:action lay :parameters (?a ?b - town)
                :precondition (and (fed ?a) (cold ?b) (or (road ?a ?b) (road ?b ?a)))
                :effect (and (wire ?a ?b) (wire ?b ?a)))""",
            "(fed ?t - town) (cold ?t - town) (wire ?a ?b - town)",
        ),
        lambda n: towns(n, "", ROADS, "(not (cold {t}))"),
        12,
    ),
    "numbers and a metric": (
        domain(
            "(:functions (fuel) (used) (miles ?t - town))"
            + DRIVE.format(
                f"(and {GO} (>= (fuel) (* 2 (miles ?b))))", "(decrease (fuel) (* 2 (miles ?b)))"
            )
            + """(:action fill :precondition (< (fuel) 6)
                  :effect (and (assign (fuel) 6) (increase (used) 1)))"""
        ),
        lambda n: towns(
            n,
            "",
            ROADS + "(= (miles {t}) 1) (= (fuel) 0)",
            "(at {t})",
            "(:metric minimize (+ (total-time) (* 10 (used))))",
        ),
        56,
    ),
    "a choice and a number in the goal": (
        domain("(:functions (seen))" + DRIVE.format(GO, "(increase (seen) 1)")),
        lambda n: towns(
            n, "", ROADS + "(= (seen) 0)", "(and (> (seen) 1) (or (at {t}) (< (seen) 0)))"
        ),
        12,
    ),
}
COINS = domain(
    """(:action toss :parameters (?t - town) :precondition (not (heads ?t))
        :effect (and (decrease (reward) 1)
                     (probabilistic 1/4 (heads ?t)
                                    .5 (when (at ?t)
                                         (probabilistic 0.2 (and (heads ?t) (lucky)))))))""",
    "(heads ?t - town) (lucky)",
)
ALL_HEADS = "(forall (?t - town) (heads ?t))"


@pytest.fixture
def files(tmp_path):
    def written(text, *problems):
        paths = [tmp_path / f"{number}.pddl" for number in range(1 + len(problems))]
        for path, content in zip(paths, (text, *problems), strict=True):
            path.write_text(content)
        return paths

    return written


@pytest.mark.parametrize("name", CONSTRUCTS)
def test_it_trains_on_small_problems_and_solves_a_larger_one(files, tmp_path, name):
    text, problem, least = CONSTRUCTS[name]
    path, *small, large = files(text, *map(problem, (2, 3, 4, 5, 12)))
    assert rrl.check(path, problems=small, steps=30).errors == []
    rrl.train(path, problems=small, episodes=2, out=tmp_path / "run")
    assert rrl.solve(tmp_path / "run", large).cost == least
    assert rrl.verify(tmp_path / "run").is_proof
    policy = rrl.load_policy(tmp_path / "run")
    start = at_problem(policy.world, large).start()
    goal = f"best_action({start.facts}, A), writeq(A)"
    assert swipl(goal, tmp_path / "run/policy.pl") == policy.act(start)


def test_effects_all_read_the_state_before(files):
    text = domain(
        """(:functions (x) (y) (gap) (z))
           (:action swap :precondition (not (= (x) (y)))
            :effect (and (assign (x) (y)) (assign (y) (x)) (assign (gap) (- (x)))
                         (scale-down (z) 4)
                         (when (on) (not (on))) (when (not (on)) (on)) (not (at t0)) (at t0)
                         (forall (?a - town)
                           (when (exists (?b - town) (road ?a ?b)) (increase (y) .5)))))""",
        "(on)",
    ).replace("(:types town)", "(:types town) (:constants t0 - town)")
    world = rrl.load_pddl(
        *files(text, towns(2, "", "(road t0 {t}) (= (x) 1) (= (y) 5) (= (z) 2)", "(at t1)"))
    )
    facts = world.step(world.start(), "swap")[1].facts
    assert all(fact in facts for fact in ("[on,", "at(t0)", "x(5)", "y(1.5)", "gap(-1)", "z(0.5)"))


def test_outcomes_come_as_often_as_the_file_says(files):
    world = rrl.load_pddl(*files(COINS, towns(1, goal=ALL_HEADS)))
    start = world.start(1)
    for action, heads, lucky in ("toss(t0)", 0.35, 0.1), ("toss(t1)", 0.25, 0):
        ends = collections.Counter(world.step(start, action) for _ in range(2500))
        shares = (
            sum(count for (_, end), count in ends.items() if end.facts.count(word) > times) / 2500
            for word, times in (("heads", 2), ("lucky", 0))
        )
        assert list(shares) == pytest.approx([heads, lucky], abs=0.03)
        assert {reward for reward, _ in ends} == {-1}


@pytest.mark.parametrize("effect", ["(lucky)", "(when (at ?t) (lucky))"], ids=["plain", "general"])
def test_chances_combine_and_nest(files, effect):
    text = domain(
        f"""(:action toss :parameters (?t - town)
             :effect (and (probabilistic 0.6 (heads ?t) 0 {effect}) (decrease (reward) 1)
                          (probabilistic 1/2 (probabilistic 0.4 {effect}) 1/4 (increase (reward) 3))
                          (not (at ?t))))""",
        "(heads ?t - town) (lucky)",
    )
    world = rrl.load_pddl(*files(text, towns(1, goal=ALL_HEADS)))
    start = world.start(1)
    steps = [world.step(start, "toss(t0)") for _ in range(4000)]
    ends = collections.Counter(
        (x.facts.count("heads") > 2, "lucky" in x.facts, r) for r, x in steps
    )
    expected = {
        (heads, *second): p * q
        for heads, p in {True: 0.6, False: 0.4}.items()
        for second, q in {(True, -1): 0.2, (False, 2): 0.25, (False, -1): 0.55}.items()
    }
    assert {end: count / 4000 for end, count in ends.items()} == pytest.approx(expected, abs=0.025)
    assert not any("at(t0)" in end.facts for _, end in steps)


def test_an_action_with_very_many_outcomes_is_played(files):
    flags = [f"(flag{n})" for n in range(60)]
    chances = " ".join(f"(probabilistic 1/2 {flag})" for flag in flags)
    text = domain(f"(:action toss :effect (and {chances}))", " ".join(flags))
    world = rrl.load_pddl(*files(text, towns(1, goal="(at {t})")))
    assert 15 < world.step(world.start(1), "toss")[1].facts.count("flag") < 45


def test_rules_are_regressed_through_an_outcome(files):
    text = domain(
        f"""(:action drive :parameters (?a ?b - town) :precondition {GO}
             :effect (probabilistic 0.9 (and (not (at ?a)) (at ?b))))
            (:action toss :parameters (?t - town) :precondition (at ?t)
             :effect (probabilistic 1/2 (heads ?t)))""",
        "(heads ?t - town)",
    )
    world = rrl.load_pddl(*files(text, towns(2, init=ROADS, goal="(heads {t})")))
    regression = Regression(Language.of(world), [], is_cheap=True)
    rules = map(str, regression.preparing(regression.first_rules))
    assert "drive(Town1,Town2) if unmet(heads(Town2))" in [x.rstrip(".") for x in rules]


def test_a_problem_with_chance_is_played_and_not_solved(files, tmp_path):
    more = "(:goal-reward 100) (:metric maximize (reward))"
    path, *small, large = files(COINS, *(towns(n, goal=ALL_HEADS, more=more) for n in (1, 2, 9)))
    rrl.train(path, problems=small, episodes=1, out=tmp_path / "run")
    scores = json.loads(cli("eval", tmp_path / "run", "--problem", large, "--json").stdout)
    assert scores["solved"] == 1
    assert scores["mean_steps"] == pytest.approx(9 / 0.25 + 1 / 0.35, rel=0.1)
    assert scores["mean_return"] == pytest.approx(100 - scores["mean_steps"])
    assert_refused(cli("solve", tmp_path / "run", large), "rrl eval RUN --problem")


def test_files_as_they_are_found(files):
    path, problem, empty = files(
        """(in-package "PDDL")
           (define (domain 2-pots) (:requirements :durative-actions)
             (:action pour :effect (assign 1 ?p) :parameters (?p -pot)
              :precondition (not (assign 1?p)))
             (:action 3rd :precondition () :effect done)
             (:predicates (assign ?a ?b) (done))
             (:constants 1 - (either pot pan)) (:types pot pan - (either ware object)))""",
        """(define (problem 1st) (:goal (and (assign 1 2) (= 2 2) (not (= 1 2))))
             (:init) (:objects 2 - pot 3 - pan) (:domain 2-pots))""",
        "(define (problem none) (:domain 2-pots) (:init) (:goal (and)))",
    )
    path.write_bytes(b"; caf\xe9\n" + path.read_bytes())
    world = rrl.load_pddl(path, problem)
    assert world.start().actions == ("'3rd'", "pour('1')", "pour('2')")
    assert world.step(world.start(), "pour('2')")[1].solved
    assert rrl.solve(rrl.load_policy("random", world), empty) == []


def test_an_action_with_many_parameters(files):
    names = range(9)
    parameters = " ".join(f"?a{n} - town ?b{n} - object" for n in names)
    links = " ".join(f"(near ?a{n} ?b{n})" for n in names)
    effect = "(and (at ?a0) (done) (not (near ?a0 ?b0)))"
    text = domain(
        f"(:action a :parameters ({parameters}) :precondition (and {links}) :effect {effect})",
        "(near ?x ?y) (done)",
    )
    init = "(near t0 x) " + " ".join(f"(near {a} {b})" for a in "xyz" for b in "xyz")
    path, problem = files(text, towns(9, "x y z", init, "(done)"))
    assert len(rrl.solve(rrl.train(path, problems=problem, episodes=1).policy, problem)) == 1


def test_an_error_in_play_cites_the_pddl(files):
    text = domain(
        "(:functions (x))\n\n(:action a :precondition (> (/ 1 (x)) 0) :effect (assign (x) 2))"
    )
    path, problem = files(text, towns(1, "", "(= (x) 0)", "(at t1)"))
    assert rrl.check(path, problems=problem).errors[0].startswith(f"{path}:4: ")


def test_a_problem_that_needs_more_than_the_world_has_is_refused(files):
    plain, choice = (towns(2, "", ROADS, goal) for goal in ("(at t2)", "(or (at t1) (at t2))"))
    path, first, second = files(domain(DRIVE.format(GO, "")), plain, choice)
    with pytest.raises(rrl.RRLError, match=r"2\.pddl: it has a goal with a choice"):
        rrl.solve(rrl.load_policy("random", rrl.load_pddl(path, first)), second)
