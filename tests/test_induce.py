"""TILDE on ACE's files."""

import json
import re

import pytest
from support import DATA, assert_refused, cli, needs_data, swipl

from rrl import RRLError
from rrl.induction.criteria import expected_errors
from rrl.induction.induce import induce

FRUIT = [("apple", 1.5), ("pear", 2.5), ("stone", 3.5), ("nail", 4.5)] * 3
BACKGROUND = "edible(apple).\nedible(pear).\n"
MODELS_S = "classes([food,junk]).\nrmode(holds(-X)).\nrmode(edible(+X)).\n"
MODELS_S += "lookahead(holds(X), edible(X)).\n"
KEYS_S = "predict(box(+key,-class)).\nrmode(holds(+K,-X)).\nrmode(edible(+X)).\n"
KEYS_S += "lookahead(holds(K,X), edible(X)).\n"


def kind(item):
    return "food" if item in ("apple", "pear") else "junk"


MODELS_KB = "".join(
    f"begin(model({n})).\n{kind(item)}.\nholds({item}).\nweight({w}).\nend(model({n})).\n"
    for n, (item, w) in enumerate(FRUIT)
)
KEYS_KB = "".join(
    f"box({n},{kind(item)}).\nholds({n},{item}).\nweight({n},{w}).\n"
    for n, (item, w) in enumerate(FRUIT)
)


@pytest.fixture
def task(write_world):
    def write(s=MODELS_S, kb=MODELS_KB, bg=BACKGROUND):
        write_world(kb, "t.kb"), write_world(bg, "t.bg")
        return write_world(s, "t.s")

    return write


@needs_data
@pytest.mark.filterwarnings("ignore:.*has no effect")
@pytest.mark.parametrize(
    ("file", "nodes", "correct", "examples"),
    [
        ("mach/examples/mach.s", 2, 15, 15),
        ("mach/keys/mach.s", 2, 15, 15),
        ("bongard/examples/bongard.s", 7, 392, 392),
        ("bongard/keys/bongard.s", 7, 392, 392),
        ("muta/muta.s", 8, 180, 230),
    ],
)
def test_the_trees_are_those_of_ace(file, nodes, correct, examples):
    found = induce(DATA / "ace" / file)
    assert (found.tree.inner_nodes, *found.training[:2]) == (nodes, examples, correct)
    assert found.test((DATA / "ace" / file).with_suffix(".kb"))[1] == found.training


def test_a_tree_predicts_models_here_and_in_plain_prolog(task, write_world, tmp_path):
    found = induce(task(), folds=3)
    assert "holds(A), edible(A) ?" in str(found)
    assert found.validation.accuracy == 1
    new = "begin(model(a)). holds(pear). end(model(a)). begin(model(b)). end(model(b))."
    assert found.predict(write_world(new, "new.kb")) == {"a": "food", "b": "junk"}
    found.save(tmp_path / "tree.pl")
    goal = "classify([holds(pear)],class,X), classify([],class,Y), print(X-Y)"
    assert swipl(goal, tmp_path / "tree.pl") == "food-junk"
    with pytest.raises(RRLError, match="already exists"):
        found.save(tmp_path / "t.kb")


def test_new_keys_inherit_the_shared_facts_and_no_others(task, write_world, tmp_path):
    found = induce(task(KEYS_S, BACKGROUND + KEYS_KB, bg=""))
    new = write_world("holds(0,nail). holds(2,pear). box(1,?). box(7,food).", "new.kb")
    predicted, score = found.test(new)
    assert predicted == {"0": "junk", "1": "junk", "2": "food", "7": "junk"}
    assert score[:2] == (1, 0)
    found.save(tmp_path / "tree.pl")
    assert swipl("classify([holds(k,pear)],box(k),X), print(X)", tmp_path / "tree.pl") == "food"


def test_cross_validation_tests_on_what_it_has_not_seen(task):
    kb = "".join(
        f"begin(model({n})). {'pos' if n % 2 else 'neg'}. id({n}). end(model({n})).\n"
        for n in range(10)
    )
    found = induce(task("rmode(id(#)).", kb), folds=5, minimal_cases=1, pruning="none")
    assert (found.training.accuracy, found.validation.accuracy) == (1, 0.5)


def test_numbers_are_discretised(task):
    rmode = "rmode(#(1*10*C: threshold(weight(W), [W], C), (weight(-V), V < C)))."
    assert "weight(A), A < 3.0 ?" in str(induce(task("classes([food,junk]). " + rmode)))


@pytest.mark.parametrize(
    ("s", "kb"),
    [
        ("predict(weight(+k,-n)). rmode(holds(+K,#)).", KEYS_KB),
        ("predict(weight(-n)). rmode(holds(#)).", MODELS_KB),
        ("euclid(weight(X), X). rmode(holds(#[apple,pear,nail])).", MODELS_KB),
    ],
)
def test_regression(task, s, kb):
    found = induce(task("tilde_mode(regression). " + s, kb))
    assert sorted(found.tree.leaves()) == [1.5, 2.5, 3.5, 4.5]
    assert found.training.rmse == 0


def test_tests_cannot_see_the_class(task):
    s = "classes([food,junk]).\nrmode(food).\nrmode(tasty).\n"
    with pytest.warns(match=r"t\.s:2: a test of what is to be predicted"):
        assert induce(task(s, bg="tasty :- food.")).tree.inner_nodes == 0


def test_what_has_no_effect_is_named(task):
    with pytest.warns() as heard:
        induce(task("talking(3).\nuse_packs(0).\ntype(a(b)).\n" + KEYS_S, KEYS_KB + "holds(99,a)."))
    wanted = ["t.s:1: the setting talking(3)", "t.s:2:", "t.s:3:", "t.kb:37: the key 99"]
    assert all(part in str(x.message) for part, x in zip(wanted, heard, strict=True))


@pytest.mark.parametrize("term", ["pruning(vsb)", "accuracy(0.9)", "discretization(bounds(2))"])
def test_a_setting_that_could_change_the_tree_is_refused(task, term):
    with pytest.raises(RRLError, match=rf"t\.s:2: the setting {re.escape(term)} is not supported"):
        induce(task(f"minimal_cases(1).\n{term}.\n" + KEYS_S, KEYS_KB))


@pytest.mark.parametrize(
    "marks",
    [("+key,-class", "+,-", "+"), ("+,-", "+key,-item", "+item"), ("+,-", "+,+-", "+")],
)
def test_a_mark_needs_no_variable(task, marks):
    text = "predict(box({})).\nrmode(holds({})).\nrmode(edible({})).\n"
    ahead = "lookahead(holds(K,X), edible(X))."
    usual = induce(task(KEYS_S, KEYS_KB))
    assert str(induce(task(text.format(*marks) + ahead, KEYS_KB))) == str(usual)
    assert usual.training.accuracy == 1


def test_confidence_follows_the_table_of_c45(task):
    assert induce(task(KEYS_S + "confidence_level(0.95).", KEYS_KB)).training.accuracy == 1
    assert expected_errors({"a": 8, "b": 2}, 1) == 2.5


@needs_data
@pytest.mark.filterwarnings("ignore:.*has no effect")
def test_expected_errors_are_those_that_ace_prints():
    leaves = induce(DATA / "ace/muta/muta.s").tree.leaves()
    assert sum(expected_errors(x, 0.25) for x in leaves) == pytest.approx(66.6546, abs=1e-4)


def test_line_ends_a_byte_order_mark_and_comments_change_nothing(task):
    plain = str(induce(task()))
    odd = ("\ufeff" + x.replace("\n", " % so\r\n\r\n") for x in (MODELS_S, MODELS_KB, BACKGROUND))
    assert str(induce(task(*odd))) == plain


@pytest.mark.parametrize(
    ("s", "more", "message"),
    [
        (
            MODELS_S,
            "begin(model(x)).\nholds(a).\nend(model(x)).",
            r"kb:61: model\(x\) has no class",
        ),
        (MODELS_S, "begin(model(x)).\nfood.\njunk.\nend(model(x)).", "kb:63: .* both food and"),
        (MODELS_S, "begin(model(x)).\nfood.", "kb:61: .* has no end"),
        (MODELS_S, "begin(model(x)).\nend(model(y)).", "kb:62: .* before the end"),
        (MODELS_S, "begin(model(0)).\nfood.\nend(model(0)).", "kb:61: there is already"),
        (MODELS_S, "holds(a).", "kb:61: .* outside"),
        (MODELS_S, "begin(model(x)).\nedible(a).\nend(model(x)).", "kb:62: edible/1 is in the b"),
        (KEYS_S, "\nholds(1 a).", "kb:38: Syntax error"),
        (KEYS_S, "holds(1,X).", "kb:37: .* variable"),
        (KEYS_S, "box(0,junk).", "kb:37: the example 0 is both"),
        (KEYS_S + "classes([food,junk]).", "box(50,fod).", "kb:37: .* not among"),
        (KEYS_S + "tilde_mode(regression).", "", "kb:1: .* needs a number"),
        (KEYS_S, "length(1,2).", "kb:37: the name length/2 is taken"),
        (KEYS_S, "holds(1,a) :- true.", "kb:37: .* only facts"),
        (KEYS_S, "user:holds(1,a).", "kb:37: .* only facts"),
        (KEYS_S + "minimal_cases(0).", "", "t.s:5: the setting minimal_cases"),
        (KEYS_S + "rmode(hold(+K)).", "", "t.s:5: hold/1 is neither"),
        (KEYS_S + "rmode(holds(+K,#a)).", "", "t.s:5: .* needs a list"),
        (KEYS_S + "rmode(X).", "", "t.s:5: write an rmode"),
        (KEYS_S + "predict(box(-a,-b)).", "", "t.s:5: predict/1 needs one output"),
        (KEYS_S + "tilde_mode(cluster).", "", "t.s:5: .* not supported"),
    ],
)
def test_bad_input_is_reported_with_its_line(task, s, more, message):
    with pytest.raises(RRLError, match=message):
        induce(task(s, (MODELS_KB if s == MODELS_S else KEYS_KB) + more))


def test_examples_are_never_run(task, tmp_path):
    with pytest.raises(RRLError, match="only facts"):
        induce(task(KEYS_S, f":- open('{tmp_path}/ran', write, S), close(S).\n{KEYS_KB}"))
    assert not (tmp_path / "ran").exists()


def test_an_error_in_the_background_does_not_count_as_false(task):
    with pytest.raises(RRLError, match=r"edible.*not a function"):
        induce(task(bg="edible(X) :- X > 1, true."))


def test_the_command(task, tmp_path):
    file = task(MODELS_S + "use_packs(0).")
    result = cli("induce", file, "--json", "--folds", 2, "--predict", tmp_path / "t.kb")
    data = json.loads(result.stdout)
    assert (data["examples"], data["accuracy"], data["nodes"]) == (12, 1, 1)
    assert data["predictions"]["2"] == "junk"
    assert "use_packs(0)" in result.stderr
    assert_refused(cli("induce", tmp_path / "none.s"), "none.s")


def test_a_root_binds_variables_for_the_whole_tree(tmp_path):
    models = [(n, "pos" if n % 2 else "neg") for n in range(8)]
    facts = (
        f"car({n}, {label}). tows({n}, t{n}). {f'heavy(t{n}).' * (n % 2)}" for n, label in models
    )
    (tmp_path / "a.kb").write_text("\n".join(facts))
    (tmp_path / "a.s").write_text(
        "predict(car(+key, -class)). classes([pos, neg]).\n"
        "root((car(C, _), tows(C, T))). rmode(heavy(+T)).\n"
    )
    found = induce(tmp_path / "a.s")
    assert "heavy(B) ?" in str(found)
    assert "8/8" in str(found)
