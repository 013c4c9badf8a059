"""Report pages, and the pictures of trees and policies."""

import base64
import csv
import json
import shutil
from html.parser import HTMLParser
from itertools import combinations
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import LAMPS, process

import rrl
from rrl.experiments import compare, report
from rrl.formats.diagrams import Box, dot, svg

ODD = '=<script>alert("x")</script> & $\\frac$'
ODD_WORLD = LAMPS.replace("off(", "'<i>&\"off'(") + "parameter('=<b>', a, 'Odd').\n"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.links = set(), [], []
        self.feed(path.read_text())
        data = [link.partition("base64,")[2] for link in self.links]
        self.pictures = [texts(base64.b64decode(each)) for each in data if each]

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def parts(picture, tag):
    return list(ElementTree.fromstring(picture).iter(f"{{http://www.w3.org/2000/svg}}{tag}"))


def texts(picture):
    return [part.text or "" for part in parts(picture, "text")]


def test_a_comparisons_odd_names_stay_text(write_world, tmp_path):
    world = rrl.load_world(write_world(ODD_WORLD, "<b>'x'.pl"))
    options = {"variants": {ODD: {}, "_plain": {}}, "vary": {"=<b>": "@a"}, "seeds": 2, "jobs": 1}
    options |= {"test_on": {"lamps": [2, 4]}, "test_episodes": 3, "test_max_steps": 9}
    result = compare(world, "tg", episodes=20, out=tmp_path, **options)
    with (tmp_path / "results.csv").open(newline="") as file:
        first = next(csv.DictReader(file))
    assert (first["variant"], first["'=<b>"]) == (f"'{ODD}", "'@a")
    page = Page(report(tmp_path))
    assert page.tags.isdisjoint({"script", "b", "i"})
    assert all(link.startswith("data:") for link in page.links)
    assert {"A comparison in <b>'x'", ODD} <= {*page.texts}
    assert any(run["policy"] in page.texts for run in result.runs)
    assert any({ODD, "_plain", "test lamps"} <= {*picture} for picture in page.pictures)
    figures = tmp_path / "report-figures"
    assert (figures / "solved-by-test_lamps.png").read_bytes().startswith(b"\x89PNG")
    assert "simulator steps" in texts((figures / "training_return-by-steps.svg").read_bytes())


def test_a_runs_page_has_its_policy_curves_sizes_and_settings(write_world, tmp_path):
    world = rrl.load_world(write_world(ODD_WORLD))
    policy = rrl.train(world, "tg", episodes=60, min_examples=20, out=tmp_path / "run").policy
    page = Page(report(tmp_path / "run", out=tmp_path / "page.html", title=ODD, test_episodes=3))
    assert page.tags.isdisjoint({"script", "b", "i"})
    assert {ODD, str(policy), "versions: swipl", "settings: min_examples", "6"} <= {*page.texts}
    axes = {"training episodes", "simulator steps", "seconds of training", "lamps", "yes"}
    assert axes <= {text for picture in page.pictures for text in picture}


def test_what_cannot_be_reported_is_refused(tmp_path):
    with pytest.raises(rrl.RRLError, match="holds no run"):
        report(tmp_path)
    (tmp_path / "comparison.json").write_text(json.dumps({"format": 1, "rows": 3}))
    with pytest.raises(rrl.RRLError, match=r"comparison\.json: the file is damaged"):
        report(tmp_path)


def test_policies_draw_themselves_or_fall_back_on_their_text(blocks):
    policy = rrl.train(blocks.with_parameters(blocks=3), "tg", episodes=100).policy
    assert policy._repr_svg_() == policy.q_tree._repr_svg_()
    assert texts(policy._repr_svg_()).count("yes") == policy.q_tree.inner_nodes > 0
    assert policy.to_dot().count("label=no") == policy.q_tree.inner_nodes
    table = rrl.train(blocks.with_parameters(blocks=3), "table", episodes=2).policy
    assert table._repr_svg_() is None
    assert str(table).splitlines()[0] in table.to_dot()


@pytest.mark.parametrize(("learner", "episodes"), [("replay", 30), ("tilde", 3)])
def test_rule_lists_and_p_trees_show_the_words_of_their_text(blocks, learner, episodes):
    policy = rrl.train(blocks.with_parameters(blocks=3), learner, episodes=episodes).policy
    shown = {word.rstrip(",") for text in texts(policy._repr_svg_()) for word in text.split()}
    literals = {word.rstrip(",.") for word in str(policy).split() if "(" in word}
    assert literals and all(any(literal in word for word in shown) for literal in literals)


labels = st.text("ab <>&\"'\\(),", min_size=1, max_size=70)
boxes = st.recursive(st.builds(Box, labels), lambda inner: st.builds(Box, labels, inner, inner))


@given(st.lists(boxes, min_size=1, max_size=3))
def test_boxes_never_overlap_or_leave_the_picture(tops):
    def edges(rectangle):
        x, y, width, height = (float(rectangle.get(n, 0)) for n in ("x", "y", "width", "height"))
        return x, y, x + width, y + height

    whole, *drawn = map(edges, parts(svg(tops), "rect"))
    assert len(drawn) == dot(tops).count("fillcolor")
    assert all(box[2] <= whole[2] and box[3] <= whole[3] for box in drawn)
    for a, b in combinations(drawn, 2):
        assert a[2] < b[0] or b[2] < a[0] or a[3] < b[1] or b[3] < a[1]


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_graphviz_shows_odd_text_as_it_is():
    odd = 'A \\== B, "x" &amp; <b>\\N'
    result = process("dot", "-Tsvg", input=dot([Box(odd, Box("1"), Box("2"))]))
    assert {*texts(result.stdout)} == {odd, "yes", "no", "1", "2"}
