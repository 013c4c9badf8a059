"""Writing a run folder, which stands alone: it carries its own world and Prolog runtime."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

from rrl import engine
from rrl.engine.terms import show
from rrl.errors import RRLError
from rrl.formats.files import OVERWRITE, read_text
from rrl.formats.folders import Files
from rrl.formats.records import record_text
from rrl.world import World

if TYPE_CHECKING:
    from rrl.policy.base import Policy

CHECKPOINT, CURVE, RECORD, DATA = "checkpoint.zip", "curve.csv", "run.json", "policy.json"
PROGRAM, WORLD, RUNTIME = "policy.pl", "world", "runtime"

_PROGRAM = """\
:- encoding(utf8).
:- module(policy, [best_action/2, value/3, why/3]).

% A policy learned by rrl. It needs only SWI-Prolog, and the folders beside this file.
%
{picture}

:- prolog_load_context(directory, Here),
   atom_concat(Here, '/runtime', Runtime),
   assertz(user:file_search_path(rrl, Runtime)).
:- use_module(rrl(standalone), [use_world/2, use_parameters/1]).
:- use_world({world}, {parameters}).

%!  best_action(+Facts, -Action) is semidet.
%!  value(+Facts, ?Action, -Value) is nondet.
%!  why(+Facts, ?Action, -Reasons) is nondet.
%   Facts is a list of ground facts. See runtime/standalone.pl.

best_action(Facts, Action) :- rrl_standalone:best_action(policy, Facts, Action).
value(Facts, Action, Value) :- rrl_standalone:value(policy, Facts, Action, Value).
why(Facts, Action, Reasons) :- rrl_standalone:why(policy, Facts, Action, Reasons).

{clauses}"""


def holds_run(folder: Path) -> bool:
    """Whether writing a run here would replace anything."""
    names = CHECKPOINT, CURVE, RECORD, DATA, PROGRAM, WORLD, RUNTIME
    return any((folder / name).exists() for name in names)


def claim(folder: Path, *, overwrite: bool) -> None:
    """Make sure that a new run may go here."""
    if holds_run(folder) and not overwrite:
        raise RRLError(f"{folder} already holds a run; choose another folder, {OVERWRITE}")


def world_files(world: World) -> Files:
    files: Files = {f"{WORLD}/{name}": text for name, text in world.domain.sources.items()}
    runtime = sorted(engine.PROLOG_FOLDER.glob(f"{RUNTIME}/*.pl"))
    return files | {f"{RUNTIME}/{path.name}": read_text(path) for path in runtime}


def policy_files(policy: "Policy") -> Files:
    world, domain = policy.world, policy.world.domain
    main = f"{WORLD}/{next(iter(domain.sources))}"
    place = {"world": main, "parameters": domain.changed(world.parameters)}
    return {
        PROGRAM: _PROGRAM.format(
            picture=textwrap.indent(str(policy), "%   ", lambda _: True),
            world=show(main),
            parameters=domain.parameters_text(world.parameters, drawn=True),
            clauses=policy.clauses(),
        ),
        DATA: record_text({"kind": policy.kind} | policy.to_data(), indent=None),
        RECORD: record_text(policy.record | place),
    }
