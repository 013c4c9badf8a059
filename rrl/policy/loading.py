"""Reading a policy back from its run folder."""

import os
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from rrl.errors import RRLError
from rrl.formats.folders import finish_commit
from rrl.formats.records import expecting_fields, read_record
from rrl.policy.base import Policy
from rrl.policy.folder import DATA, RECORD
from rrl.world import Domain, PrologWorld, World

_KINDS = {
    "tree": "rrl.policy.trees:TreePolicy",
    "p_tree": "rrl.policy.p_trees:PTreePolicy",
    "table": "rrl.policy.tables:TablePolicy",
    "rules": "rrl.policy.rules:RulePolicy",
    "lookahead": "rrl.policy.lookahead:LookaheadPolicy",
    "linear": "rrl.policy.linear:LinearPolicy",
}


def load_policy(path: str | os.PathLike[str]) -> Policy:
    """Load the policy in a run folder, on the folder's own copy of the world.

    A run folder is a program, as a Python script is: load only those that you trust.
    """
    folder = Path(path)
    finish_commit(folder)
    if not (folder / RECORD).is_file():
        raise RRLError(f"{folder} is not a run folder: it has no {RECORD}")
    record = read_record(folder / RECORD)
    with expecting_fields(folder / RECORD):
        world = PrologWorld(Domain(folder / record["world"]), record["parameters"])
    data = read_record(folder / DATA)
    with expecting_fields(folder / DATA):
        policy = policy_from_data(world, data)
        policy.clauses()  # so that damage shows now
    policy.record = record
    return policy


def policy_from_data(world: World, data: dict[str, Any]) -> Policy:
    """Return a policy from its `to_data`, to which its `kind` has been added."""
    policy: Policy = resolve_name(_KINDS[data["kind"]]).from_data(world, data)
    return policy
