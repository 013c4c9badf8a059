"""Rules as text: reading what was printed or written, and training from it."""

import functools
import re

import pytest
from couriers import DOMAIN, TINY
from hypothesis import given
from hypothesis import strategies as st
from support import ON, PROJECT, assert_refused, cli, random_states, swipl

import rrl
from rrl.features import Language
from rrl.features.conditions import conditions
from rrl.features.derived.actions import DerivedFeatures
from rrl.features.derived.candidates import WithDerived
from rrl.logic.rules import Rule

KILNS = PROJECT / "examples/kilns.pl"


@functools.cache
def vocabulary(name):
    """A world, some of its states, and every condition that the learner could put in a rule."""
    world = rrl.load_world(PROJECT / f"{name}.pl" if "/" in name else name)
    language, states = Language.of(world), random_states(world)
    kinds = DerivedFeatures(language, states, looks_ahead=True).kinds
    plains = conditions(language, states, 2)
    return (
        world,
        states,
        [WithDerived(x, y.tests, y.keys, {}) for x, y in zip(plains, kinds, strict=True) if y],
    )


@pytest.mark.parametrize("name", ["blocks", "lift", "examples/kilns"])
@given(data=st.data())
def test_what_is_printed_is_read_back_and_acts_alike(tmp_path_factory, name, data):
    world, states, candidates = vocabulary(name)

    def rule():
        each = data.draw(st.sampled_from(candidates))
        numbers = st.lists(st.integers(0, len(each.complexities) - 1), max_size=3, unique=True)
        items = map(each.item, data.draw(numbers))
        return Rule(
            each.scope, tuple(x if data.draw(st.booleans()) else x.negated() for x in items)
        )

    rules = [rule() for _ in range(data.draw(st.integers(1, 3)))]
    policy = rrl.RulePolicy(world, rules, rrl.Tree.constant(Language.of(world).roots))
    (path := tmp_path_factory.getbasetemp() / "printed.pl").write_text(str(policy))
    read = rrl.load_policy(path, world)
    assert list(map(read.act, states)) == list(map(policy.act, states)), f"{policy}\n\n{read}"


def test_rules_written_from_nothing(write_world, tmp_path):
    text = """% The longest batch, in the emptiest kiln.
        fire(B, K) if not small(B), by greatest hours(B), then by least booked(K).
        fire(B, K) :- unfired(B), booked(K, 0).   /* a clause is a rule too */
        small(B) :- hours(B, H), H < 3.
        small(odd)."""
    policy = rrl.load_policy(write_world("\ufeff" + text.replace("\n", "\r\n"), "rules.pl"), KILNS)
    kilns = "booked(k,4), booked(l,0), booked(m,9)"
    batches = "unfired(a), hours(a,2), unfired(b), hours(b,7), unfired(odd), hours(odd,9)"
    assert policy.best_action(f"{kilns}, {batches}") == "fire(b,l)"
    assert policy.best_action(f"{kilns}, unfired(a), hours(a,2)") == "fire(a,l)"
    policy.save(tmp_path / "run")
    assert str(rrl.load_policy(tmp_path / "run")) == str(policy)
    goal = f"best_action([{kilns}, {batches}], A), print(A)"
    assert swipl(goal, tmp_path / "run/policy.pl") == "fire(b,l)"


def test_a_key_takes_the_best_of_what_its_tests_bind(write_world):
    rules = "fire(B, K) if booked(Other, Hours), Other \\== K, by least abs(hours(B) - Hours)."
    policy = rrl.load_policy(write_world(rules, "rules.pl"), KILNS)
    facts = "booked(k,1), booked(l,4), booked(m,9), unfired(a), hours(a,3), unfired(b), hours(b,9)"
    assert policy.best_action(facts) == "fire(b,k)"


SHOP = """\
fluent(load(press, number)).  fluent(red(press)).  action(use(press)).  action(idle).
background(class(press, number)).
class(P, 1) :- red(P), !.
class(P, 2) :- load(P, _).
legal(use(P)) :- load(P, _).
legal(idle).
"""


@pytest.mark.parametrize(
    ("rule", "choice"),
    [
        ("use(P) if class(P, C), C == 2.", "use(b)"),
        ("use(P) if once(load(First, _)), First == P, load(P) > 0.", "idle"),
        ("use(P) if not load(P, 0), 6 / load(P) < 2.", "use(c)"),
        ("use(P) if load(P, L), L > 0, R is 10 / L, by least R.", "use(c)"),
        ("use(P) if legal(use(Other)), Other \\== P, red(Other).", "use(b)"),
        ("use(P) if not (legal(use(Other)), load(Other) > load(P)).", "use(c)"),
        ("use(P) if load(P) == 2.", "use(b)"),
        ("use(P) if forall(load(_, L), L =< load(P)).", "use(c)"),
        ("use(P) if busy(P).  busy(P) :- load(P) > 1.", "use(b)"),
    ],
)
def test_tests_run_as_they_are_written(write_world, rule, choice):
    policy = rrl.load_policy(write_world(rule, "rules.pl"), write_world(SHOP))
    again = rrl.load_policy(write_world(str(policy), "printed.pl"), policy.world)
    facts = "load(a,0), red(a), load(b,2), load(c,5)"
    assert policy.best_action(facts) == again.best_action(facts) == choice
    assert policy.explain(facts).verdicts[0].rule == (None if choice == "idle" else 1)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("move(B,floor) if abov(B,_).", "unknown predicate abov/2 (did you mean above/2?)"),
        ("move(B,P) by least heigt(P).", "unknown predicate heigt/2"),
        ("move(B,P) if number_of(X, clera(X), 2).", "unknown predicate clera/1"),
        ("mov(B,P).", "mov(B,P) is not a declared action"),
        ("move(B,P) if height(B,P).", "P is of type place in move(B,P), but of type number"),
        ("move(B,P) by least B.", "B is of type block"),
        ("move(B,stack).", "stack is not of type place"),
        ("move(B,P) if height(P,tall).", "tall is not of type number"),
        ("move(B,P) if H > 2, height(P,H).", "H is unsafe"),
        ("move(B,P) if not on(X,B), clear(X).", "X is unsafe"),
        ("move(B,P) if equal(X,P).", "X is unsafe"),
        ("move(B,P) if (height(P,H) ; clear(P)), H > 1.", "H is unsafe"),
        ("move(B,P) by least height(Q).", "Q is unsafe"),
        ("tall(P) :- height(P,H), H > Low.", "Low is unsafe"),
        ("above(A,B) :- on(A,B).", "the name above is taken"),
        ("move(B,P) by least height(P), clear(B).", "tests of a rule come before"),
        ("mvoe(B,P) :- clear(B).", "mvoe(B,P) is not a declared action"),
        ("move(B,P) if height(B,H), height(P,G), H + 1 == G.", "write =:="),
        ("move(B,P) if clear(B) clear(P).", "Syntax error"),
    ],
)
def test_a_mistake_is_named_with_its_line(write_world, blocks, rule, cause):
    with pytest.raises(rrl.RRLError, match=rf"rules\.pl:4: .*{re.escape(cause)}"):
        rrl.load_policy(write_world(ON + rule, "rules.pl"), blocks)


@pytest.mark.parametrize(
    ("rule", "remark"),
    [
        ("move(B,P) if clear(Blok).", "Blok"),
        ("move(B,flor).", "flor"),
        ("move(B,P) if goal(on(B)).", "on/1"),
    ],
)
def test_a_likely_slip_is_remarked_on(write_world, blocks, rule, remark):
    with pytest.warns(UserWarning, match=rf"rules\.pl:4: .*{remark}"):
        rrl.load_policy(write_world(ON + rule, "rules.pl"), blocks)


def test_the_commands_take_rules_in_place_of_a_run(write_world, tmp_path):
    write_world(ON, "on.pl")

    def printed(command, **options):
        result = cli(*command.split(), cwd=tmp_path, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    assert "optimal      100.0%" in printed("eval on.pl --world blocks -p blocks=12 --episodes 5")
    assert printed("show on.pl --world blocks --out run") == printed("show run") == ON
    assert printed("show on.pl --world run") == ON
    assert ": chosen" in printed("explain on.pl --world blocks")
    assert "solved" in printed("watch on.pl --world blocks").lower()
    printed("record blocks --run on.pl --out on.trace")
    typed = "best_action([on(a,b), on(b,floor), clear(a), goal(on(b,a))], X).\n"
    assert "X = move(a, floor)" in printed("query on.pl --world blocks", input=typed)
    assert_refused(cli("eval", "on.pl", cwd=tmp_path), "--world")
    assert_refused(cli("p-tree", "on.pl", cwd=tmp_path), "only a run has Q-values")
    assert_refused(cli("eval", "of.pl", "--world", "blocks", cwd=tmp_path), "No such file")


def test_written_rules_solve_a_pddl_problem(write_world):
    rules = (
        """unload(P,V,T) if goal(at(P,T)).  load(P,V,T) if not goal(at(P,T)).  drive(V,From,To)."""
    )
    problem = write_world(TINY, "tiny.pddl")
    result = cli("solve", write_world(rules, "rules.pl"), problem, "--world", DOMAIN)
    assert result.stdout.endswith("(unload box v a)\n; cost = 4 (unit cost)\n"), result


def test_training_adds_the_rule_that_a_list_lacks(write_world, tmp_path):
    first, second, third = ON.splitlines()
    path = write_world(f"{first}\n{third}", "on.pl")
    result = cli(
        "train", "blocks", "-p", "blocks=3..4", "--start-from", path, "--out", tmp_path / "run"
    )
    changes = re.findall(r"^([-+]) \d\. (.*)", result.stderr, re.MULTILINE)
    assert changes == [("+", second.removeprefix("2. "))]
    assert re.search(r"At blocks=12, the return changed by \+0\.\d+ \(95%: \+", result.stderr)
    assert rrl.evaluate(tmp_path / "run", parameters={"blocks": 20}, episodes=20).optimal == 1


def test_training_keeps_given_rules_that_it_cannot_better(write_world):
    """No feature that is derived knows this order."""
    world = write_world("""
        fluent(waiting(guest)).  fluent(rude).  action(seat(guest)).
        rank(cook, 3).  rank(duke, 1).  rank(earl, 2).  rank(abbot, 4).
        start(Facts) :- findall(waiting(G), ( rank(G, _), maybe(0.8) ), Facts).
        legal(seat(G)) :- waiting(G).
        effect(seat(G), [], [rude]) :- waiting(H), rank(H, R), rank(G, S), R < S.
        effect(seat(G), [waiting(G)], []).
        terminal :- rude ; \\+ waiting(_).
        reward(_, 1) :- \\+ waiting(_).""")
    rules = write_world("seat(Guest) by least rank(Guest).", "rules.pl")
    run = rrl.train(world, start_from=rules, episodes=3)
    assert str(run.policy) == "1. seat(Guest) by least rank(Guest)."
    assert "The given rules are unchanged." in str(rrl.summarize(run))
    with pytest.raises(rrl.RRLError, match="cannot start from rules"):
        rrl.train(world, "tg", start_from=rules)
