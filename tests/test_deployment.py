"""Using a policy in a program: facts as data, explanations, threads, and many policies."""

import pytest
from support import LAMPS, ON, PROJECT, python, swipl

import rrl

KILNS = PROJECT / "examples/kilns.pl"
FACTS = """booked(k,4), booked(l,0),
    unfired(a), hours(a,2), unfired(b), hours(b,7), unfired(c), hours(c,7)"""


@pytest.fixture
def on(write_world, blocks):
    return rrl.load_policy(write_world(ON, "on.pl"), blocks)


@pytest.mark.parametrize(
    "facts",
    [
        [("on", "a", "B 2"), ("on", "B 2", "floor"), ("clear", "a"), ("goal", ("on", "B 2", "a"))],
        {"on": [("a", "B 2"), ("B 2", "floor")], "clear": ["a"], "goal": [("on", "B 2", "a")]},
        {"on": {"a": "B 2", "B 2": "floor"}, "clear": "a", "goal": {("on", "B 2", "a")}},
        {"on(a,'B 2')", "on('B 2',floor).", ("clear", "a"), "goal(on('B 2',a))"},
    ],
)
def test_facts_may_be_tuples_or_a_dictionary(on, facts):
    assert on.best_action(facts) == "move(a,floor)"
    assert on.why(facts) == ["rule(1)", "goal(on('B 2',a))", "above(a,'B 2')"]


@pytest.mark.parametrize(
    ("facts", "cause"),
    [
        ([("clear", "a"), ("wet", "a")], r"wet\(a\), which is not a declared fluent"),
        ({"on": ["a"]}, r"on\(a\), which is not a declared fluent"),
        ({"clear": ("a", "b")}, "several facts or one"),
        ({"clear": {"a": 1}}, r"clear\(a,1\), which is not a declared fluent"),
        ([("clear", None)], "None cannot be written"),
        ([(1, "a")], "does not start with a name"),
        ([3], "neither text nor a tuple"),
        (7, "facts are given as"),
    ],
)
def test_facts_that_do_not_fit_are_refused(on, facts, cause):
    with pytest.raises(rrl.RRLError, match=cause):
        on.best_action(facts)


def test_an_explanation_says_why_each_action_lost(write_world):
    rules = """fire(B,K) if hours(B,H), H > 3, by greatest hours(B), then by least booked(K) + 1.
               fire(B,K) if booked(K,0)."""
    policy = rrl.load_policy(write_world(rules, "rules.pl"), KILNS)
    verdicts = policy.explain(FACTS).verdicts
    assert [(x.action, x.rule, x.lost) for x in verdicts] == [
        ("fire(b,l)", 1, None),
        ("fire(c,l)", 1, "they tie, and it comes later in order"),
        ("fire(b,k)", 1, "key 2 of rule 1 is 5, against 1"),
        ("fire(c,k)", 1, "key 2 of rule 1 is 5, against 1"),
        ("fire(a,l)", 2, "rule 1 needs 2 > 3"),
        ("fire(a,k)", None, "rule 1 needs 2 > 3"),
    ]
    assert verdicts[0].tests[-3:] == ["booked(l,0)", "by greatest 7", "by least 0 + 1"]


def test_a_tree_is_explained_by_its_values(write_world):
    policy = rrl.train(write_world(LAMPS), "tg", episodes=200).policy
    values, (chosen, runner_up) = policy.values("off(1)"), policy.explain("off(1)").verdicts
    assert (chosen.action, runner_up.action) == ("press(1)", "repair(1)")
    assert (
        runner_up.lost
        == f"its value is {values['repair(1)']:.12g}, against {values['press(1)']:.12g}"
    )


def test_any_thread_may_ask_any_policy(write_world):
    """Prolog starts in a thread that then ends, as it may in a web server."""
    result = python(f"""
import rrl
from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor(1) as pool:
    on = pool.submit(rrl.load_policy, {str(write_world(ON, "on.pl"))!r}, "blocks").result()
policies = on, on.with_parameters(blocks=9), rrl.load_policy("expert", {str(KILNS)!r})
jobs = [(x, x.world.start(seed).facts) for seed in range(200) for x in policies]
def answer(job):
    return job[0].best_action(job[1])
with ThreadPoolExecutor(8) as pool:
    slipping = pool.submit(rrl.evaluate, on, parameters={{"slip": 0.5}}, episodes=30)
    assert list(pool.map(answer, jobs)) == list(map(answer, jobs))
assert slipping.result() == rrl.evaluate(on, parameters={{"slip": 0.5}}, episodes=30)
print("right")
""")
    assert (result.returncode, result.stdout, result.stderr) == (0, "right\n", "")


def test_swipl_holds_many_policies_for_many_threads(on, write_world, tmp_path):
    on.save(tmp_path / "on")
    rrl.load_policy(write_world("fire(B,K) by least hours(B).", "short.pl"), KILNS).save(
        tmp_path / "short"
    )
    rrl.load_policy(write_world("fire(B,K) by greatest hours(B).", "long.pl"), KILNS).save(
        tmp_path / "long"
    )
    goal = f"""
        forall(member(N, [on, short, long]), load_files(N/policy, [module(N), imports([])])),
        findall(( on:best_action([on(a,b), on(b,floor), clear(a), goal(on(b,a))], move(a,floor)),
                  short:best_action([{FACTS}], fire(a,k)), long:best_action([{FACTS}], fire(b,k)) ),
                between(1, 200, _), Goals),
        concurrent(4, Goals, []),
        once(long:why_not([{FACTS}], fire(a,l), Cause)), print(Cause)"""
    assert swipl(goal, cwd=tmp_path) == "key(1,1,2.0,7.0)"
