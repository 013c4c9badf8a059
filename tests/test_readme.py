"""The README's examples do what it says."""

import re
import shlex

from support import PROJECT, cli, python, swipl

README = (PROJECT / "README.md").read_text()


def block(language):
    return re.search(rf"```{language}\n(.*?)```", README, re.DOTALL)[1]


def test_the_commands_and_the_query(tmp_path):
    for command, shown in re.findall(
        r"^\$ \./run (.*)\n((?:[^$].*\n)*)", block("console"), re.MULTILINE
    ):
        assert cli(*shlex.split(command), cwd=tmp_path).stdout == shown
    goal, answer = re.fullmatch(r"\?- (.*)\.\nAction = (.*)\.\n", block("prolog")).groups()
    assert swipl(f"{goal}, Action == {answer}, write(yes)", tmp_path / "runs/on/policy.pl") == "yes"


def test_the_python(tmp_path):
    result = python(block("python"), cwd=tmp_path)
    assert "optimal      100.0%" in result.stdout, result.stderr


def test_links_in_the_docs_lead_somewhere():
    for page in [PROJECT / "README.md", PROJECT / "examples/README.md", *PROJECT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
