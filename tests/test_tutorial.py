"""The tutorial's own blocks are run."""

import re

from support import PROJECT, cli, python

PAGE = (PROJECT / "docs" / "tutorial.md").read_text()


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_the_tutorial_goes_from_an_empty_file_to_a_policy(tmp_path):
    (tmp_path / "shop.pl").write_text("\n".join(blocks("prolog")))
    commands = re.findall(r"^\$ rrl (.*)", "".join(blocks("console")), re.MULTILINE)
    checked, trained, played = results = [cli(*line.split(), cwd=tmp_path) for line in commands]
    assert [result.returncode for result in results] == [0, 0, 0], results
    assert checked.stdout.endswith("0 errors, 0 warnings\n")
    assert [trained.stdout, trained.stderr.split("\n\n")[-1]] == blocks("text")
    assert re.search(r"solved +100\.0%", played.stdout)
    used = python(*blocks("python"), cwd=tmp_path)
    assert "ranked_by([least(2/1)])" in used.stdout, used.stderr
