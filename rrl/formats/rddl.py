"""Reading RDDL. pyRDDLGym parses and checks it."""

import copy
import math
import os
import re
import warnings
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from rrl.errors import RRLError
from rrl.formats.files import read_text
from rrl.formats.rddl_faults import NotCovered, Source, compiling, fault
from rrl.formats.rddl_model import (
    ACTION,
    CPF,
    FIXED,
    STATE,
    Aggregation,
    Constant,
    Draw,
    Expression,
    Fluent,
    Instance,
    Operation,
    RDDLDomain,
    Signature,
    Variable,
    fluents_in,
    negated,
    pieces,
)

MAX_GROUND_FLUENTS = 5_000_000


def read_rddl(path: Path) -> str:
    """The competitions' files have bytes that are not UTF-8, in comments."""
    return read_text(path, errors="replace")


def read_model(domain: Source, instance: Path) -> tuple[RDDLDomain, Instance]:
    own, parser = Source(instance, read_rddl(instance)), _parser()
    if not domain_name(domain.text):
        raise RRLError(f"{domain.path}: the domain is missing")
    if others := list(own.lines(r"instance\s+[\w-]+\s*({|$)"))[1:]:
        raise RRLError(f"{instance}:{others[0]}: a second instance needs a file of its own")
    try:
        with warnings.catch_warnings(action="error"):  # or it would skip a stray character
            parser.lexer.build()  # which counts lines from 1 again
            tree = parser.parse(f"{domain.text}\n{own.text}\n")
        if not isinstance(tree.instance.horizon, int):
            raise ValueError("the <horizon> of an instance must be a whole number")
        _must_be_small(tree)
        model = _module("compiler.model").RDDLLiftedModel(tree)
        # It would neither check these constraints nor obey them.
        checked = copy.copy(model)
        checked.preconditions = [*model.preconditions, *tree.domain.constraints]
        order = [name for name, *_ in _module("simulator").RDDLSimulator(checked).cpfs]
    except Exception as error:  # its errors have no common class
        raise fault(error, domain, own) from error
    with compiling(domain):
        return _domain(model, order), instance_of(model)


def domain_name(text: str) -> str | None:
    found = re.search(r"(?<![\w-])domain\s+([\w-]+)\s*\{", re.sub("//.*", "", text))
    return found[1] if found else None


def instance_of(model: Any) -> Instance:
    """Take the instance from a model of pyRDDLGym."""
    values = [
        (name, objects, value)
        for name, own in (model.non_fluents | model.state_fluents).items()
        for objects, value in zip(
            model.ground_types(model.variable_params[name]), np.ravel(own).tolist(), strict=True
        )
    ]
    limits = int(model.horizon), float(model.discount), int(model.max_allowed_actions)
    return Instance(model.type_to_objects, values, *limits)


def signatures_of(model: Any) -> dict[str, Signature]:
    return {
        name: Signature(kind, model.variable_params[name], model.variable_ranges[name])
        for name, kind in model.variable_types.items()
    }


def _module(name: str) -> Any:
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # it would greet on standard output
    try:
        return import_module(f"pyRDDLGym.core.{name}")
    except ModuleNotFoundError as error:
        raise RRLError("RDDL needs an extra: pip install 'relational-rl[rddl]'") from error


@cache
def _parser() -> Any:
    parser, quiet = _module("parser.parser").RDDLParser(), import_module("ply.yacc").NullLogger()
    parser.build(write_tables=False, debug=False, errorlog=quiet)
    return parser


def _must_be_small(tree: Any) -> None:
    """pyRDDLGym lists every ground fluent, even those that are false."""
    types = [*tree.domain.types, *filter(None, tree.non_fluents.objects or [])]
    sizes = {name: len(objects) for name, objects in types}
    for fluent in tree.domain.pvariables:
        if math.prod(sizes.get(x, 1) for x in fluent.param_types or []) > MAX_GROUND_FLUENTS:
            raise ValueError(f"<{fluent.name}> has over {MAX_GROUND_FLUENTS:,} ground fluents")


def _domain(model: Any, order: list[str]) -> RDDLDomain:
    fluents = signatures_of(model)
    for name, (kind, _, range_) in fluents.items():
        if kind == "observ-fluent":
            raise NotCovered(name, f"partial observation, as in {name}")
        if kind == ACTION and (range_ != "bool" or model.variable_defaults[name]):
            raise NotCovered(name, f"the action {name}: it must be a bool, and false by default")

    def read(tree: Any) -> Expression:
        return _expression(tree, fluents)

    # pyRDDLGym ignores these. Those on the state alone say nothing of what may be done.
    constraints = [
        x
        for x in map(read, model.ast.domain.constraints)
        if any(fluents[name].kind not in (STATE, FIXED) for name in fluents_in(x))
    ]
    preconditions = [*map(read, model.preconditions), *constraints]
    endings = [*map(read, model.terminations), *(negated(read(x)) for x in model.invariants)]
    for piece in (x for whole in (*preconditions, *endings) for x in pieces(whole)):
        if isinstance(piece, Draw) or (isinstance(piece, Fluent) and piece.name in model.cpfs):
            raise NotCovered(piece.name, f"{piece.name} in a constraint or a termination")
    return RDDLDomain(
        model.domain_name,
        {x: own if x in model.enum_types else [] for x, own in model.type_to_objects.items()},
        fluents,
        {name: CPF(dict(model.cpfs[name][0]), read(model.cpfs[name][1])) for name in order},
        read(model.reward),
        preconditions,
        endings,
    )


def _expression(tree: Any, fluents: dict[str, Signature]) -> Expression:
    def read(*trees: Any) -> tuple[Expression, ...]:
        return tuple(_expression(x, fluents) for x in trees)

    if isinstance(tree, str):
        return Variable(tree) if tree.startswith("?") else Constant(tree.removeprefix("@"))
    match tree[0], tree[1]:
        case "number" | "boolean", value:
            return Constant(value)
        case "pvar_expr", (name, args):
            return Fluent(name, read(*args or ())) if name in fluents else read(name)[0]
        case "randomvar", ("KronDelta" | "DiracDelta", (inner,)):
            return read(inner)[0]
        case "randomvar", ("Discrete" | "UnnormDiscrete" as name, (_, *cases)):
            return Draw(name, read(*(x for _, pair in cases for x in pair)))
        case "randomvar", (name, args) if not name.endswith("(p)"):
            return Draw(name, read(*args))
        case "func", (name, args):
            return Operation(name, read(*args))
        case "randomvar" | "randomvector" | "pyfunc", (name, _):
            raise NotCovered(word := name.removesuffix("(p)"), f"this use of {word}")
        case "det" | "inverse" | "pinverse" | "cholesky" as name, _:
            raise NotCovered(name, f"matrices, as in {name}")
        case "switch", (subject, *cases):
            *others, (kind, last) = sorted(cases, key=lambda case: case[0] == "default")
            (whole,) = read(last if kind == "default" else last[1])
            for _, (value, own) in reversed(others):
                whole = Operation("if", (Operation("==", read(subject, value)), *read(own), whole))
            return whole
        case name, (tuple(("typed_var", _)), *_) as args:
            variables, (body,) = dict(x for _, x in args[:-1]), read(args[-1])
            if name == "forall":
                return negated(Aggregation("exists", variables, negated(body)))
            return Aggregation(name, variables, body)
        case "~", (inner,):
            return negated(*read(inner))
        case "=>", (first, second):
            return Operation("|", (negated(*read(first)), *read(second)))
    return Operation({"&": "^"}.get(tree[0], tree[0]), read(*tree[1]))
