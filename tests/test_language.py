import random
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import LAMPS, literal

import rrl
from rrl.features import Case, Language, Pack
from rrl.features.plain import PlainPack
from rrl.induction.tree import Leaf, Split, Tree
from rrl.logic.literals import conjunction
from rrl.logic.scopes import Scope
from rrl.world import Program


def cases_of(world, count, seed=0):
    states = [world.start(seed + i) for i in range(count)]
    return [Case(state, state.actions) for state in states if state.actions]


def texts(world, kind=0):
    language = Language.of(world)
    root = language.roots[kind]
    cases = language.cases(map(world.start, range(30)), kind)
    return {conjunction(c.test) for c in language.candidates(Scope.of(root), cases)}


def random_scope(language, cases, rng, depth):
    """Go down the yes-branch of random tests, keeping the examples that get there."""
    scope = Scope.of(language.roots[0])
    for _ in range(depth):
        candidates = language.candidates(scope, cases)
        step = rng.choice([c for c in candidates if c.types])
        holds = iter(language.pack(scope, [step]).cover(cases)[:, 0])
        kept = [Case(state, [a for a in actions if next(holds)]) for state, actions in cases]
        if any(subjects for _, subjects in kept):
            scope, cases = scope.extended(*step), [case for case in kept if case.subjects]
    return scope, cases


@pytest.mark.parametrize("seed", range(8))
def test_packs_agree_with_plain_queries_on_the_whole_branch(blocks, seed):
    rng = random.Random(seed)
    world = blocks.with_parameters(blocks=range(3, 9), goal=rng.choice(["on", "stack"]))
    language = Language.of(world)
    scope, cases = random_scope(language, cases_of(world, 12, 100 * seed), rng, depth=seed % 4)
    candidates = language.candidates(scope, cases)
    cases = [Case(state, subjects[:3]) for state, subjects in cases[:3]]
    picked = sorted(rng.sample(range(len(candidates)), 250))
    plain = PlainPack(
        language.module, scope.root, [scope.held + candidates[i].test for i in picked]
    )
    expected = plain.cover(cases)
    assert 0 < expected.mean() < 1
    assert (language.pack(scope, candidates).cover(cases)[:, picked] == expected).all()


@pytest.mark.parametrize("name", ["digger", "tetris", "logistics", "keys"])
def test_packs_agree_with_plain_queries_in_other_worlds(name):
    world = rrl.load_world(name)
    language, rng = Language.of(world), random.Random(0)
    steps = rrl.play(world, lambda state: rng.choice(state.actions), 12, seed=1).transitions
    for kind, root in enumerate(language.roots):
        cases = language.cases((step.state for step in steps), kind)[-3:]
        cases = [Case(state, actions[:2]) for state, actions in cases]
        tests = [c.test for c in language.candidates(Scope.of(root), cases)]
        picked = sorted(rng.sample(range(len(tests)), min(len(tests), 200)))
        expected = PlainPack(language.module, root, [tests[i] for i in picked]).cover(cases)
        assert (Pack(language.module, root, tests).cover(cases)[:, picked] == expected).all()


@pytest.mark.parametrize("seed", range(4))
def test_a_trees_clauses_follow_tildes_semantics(blocks, seed):
    rng, language = random.Random(seed), Language.of(blocks)
    root, cases = language.roots[0], cases_of(blocks, 15, seed)
    leaves = iter(range(100))

    def grow(scope, depth):
        if not depth:
            return Leaf(next(leaves))
        step = rng.choice(language.candidates(scope, cases, chains=0))
        return Split(step.test, grow(scope.extended(*step), depth - 1), grow(scope, depth - 1))

    def sort(node, held, case):
        if isinstance(node, Leaf):
            return node.value
        if PlainPack(language.module, root, [held + node.test]).cover([case])[0, 0]:
            return sort(node.yes, held + node.test, case)
        return sort(node.no, held, case)

    top = grow(Scope.of(root), 4)
    program = Program(language.module, Tree((root,), (top,)).clauses())
    for state, actions in cases:
        assert program.values(state, actions) == [sort(top, (), Case(state, [a])) for a in actions]


def test_a_later_test_may_choose_another_binding(blocks):
    """`clear(X)` first binds X to a, but the whole conjunction holds for c."""
    state = blocks.domain.read_state(
        "on(a,floor), on(b,floor), on(c,b), clear(a), clear(c), goal(on(a,b))", {}
    )
    inner = Split((literal("on(_x,_y)", 4, 1),), Leaf(1), Leaf(2))
    tree = Tree(Language.of(blocks).roots, (Split((literal("clear(_x)", 4),), inner, Leaf(3)),))
    assert set(rrl.TreePolicy(blocks, tree).values(state).values()) == {1}


def test_the_derived_bias_has_chains_thresholds_and_comparisons(blocks):
    found = texts(blocks)
    assert {"above(C,A)", "equal(D,floor)", "height(C,E), E >= 2"} <= found
    assert "height(C,E), height(D,F), E > F" in found
    assert len({"on(C,E), above(E,A)", "above(E,A), on(C,E)"} & found) == 1
    assert not any(re.search(r"[(,][a-e][,)]|moves_left\([A-Z]", text) for text in found)


def test_inputs_are_bound_and_types_fit(write_world):
    world = rrl.load_world(
        write_world(LAMPS + "fluent(wired(lamp, plug)).\nbackground(hot(+plug)).\nhot(_).")
    )
    found = texts(world)
    assert "wired(A,B), hot(B)" in found
    assert not any(text.startswith("hot(") or "wired(B,A)" in text for text in found)


def test_rmodes_replace_the_derived_bias(write_world):
    rmodes = "rmode(1: broken(+-L)).\nrmode(off(-L)).\nlookahead(off(L), working(L)).\n"
    rmodes += "rmode(size(+L, #[1,2])).\nsize(_, 1).\n"
    world = rrl.load_world(write_world(LAMPS + rmodes))
    assert texts(world) == {
        "broken(A)",
        "broken(B)",
        "off(B)",
        "off(B), working(B)",
        "size(A,1)",
        "size(A,2)",
    }
    language = Language.of(world)
    scope = Scope.of(language.roots[0])
    below = language.candidates(scope.extended(*language.candidates(scope, [])[0]), [])
    assert not any("broken" in conjunction(c.test) for c in below)


def test_an_error_in_a_test_is_not_false(write_world):
    world = rrl.load_world(
        write_world(LAMPS + "background(odd(+lamp)).\nodd(L) :- X is L / 0, X > 1.\n")
    )
    with pytest.raises(rrl.PrologError, match=r"world.pl:19: in odd/1: .*zero_divisor"):
        rrl.train(world, "tg", episodes=300)


def test_too_many_candidates_are_refused(write_world):
    wide = f"fluent(wide({', '.join(['lamp'] * 12)}))."
    with pytest.raises(rrl.RRLError, match="more than 50,000 candidate tests"):
        texts(rrl.load_world(write_world(LAMPS + wide)))


@pytest.fixture(scope="module")
def root_pack(blocks):
    language = Language.of(blocks)
    scope = Scope.of(language.roots[0])
    return language.pack(scope, language.candidates(scope, cases_of(blocks, 20)))


@given(st.integers(0, 10**6), st.permutations("abcde"), st.randoms())
def test_renaming_objects_and_reordering_facts_changes_nothing(blocks, root_pack, seed, names, rng):
    def renamed(text):
        return re.sub(r"\b[a-e]\b", lambda m: "x" + names["abcde".index(m[0])], text)

    state = blocks.start(seed)
    facts = re.findall(r"\w+\([^)]*\)+", renamed(state.facts))
    rng.shuffle(facts)
    other = blocks.domain.read_state(", ".join(facts), {})
    rows = root_pack.cover(
        [Case(state, state.actions), Case(other, list(map(renamed, state.actions)))]
    )
    assert np.array_equal(*np.split(rows, 2))
