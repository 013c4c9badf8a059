"""What training did to the rules that it started from."""

import difflib
import re

from rrl.runs.train import Run


def changes(run: Run) -> str:
    """List the lines that went and came. A rule that has only a new number has not changed."""
    if run.before is None:
        return ""
    old, new = (list(filter(None, str(x).splitlines())) for x in (run.before, run.policy))
    went, came = ([re.sub(r"^\d+\. ", "", line) for line in lines] for lines in (old, new))
    lines = []
    for tag, a, b, c, d in difflib.SequenceMatcher(None, went, came).get_opcodes():
        if tag != "equal":
            lines += [f"- {line}" for line in old[a:b]] + [f"+ {line}" for line in new[c:d]]
    if not lines:
        return "The given rules are unchanged."
    return "\n".join(["Changes to the given rules:", *lines])
