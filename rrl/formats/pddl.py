"""Reading PDDL domains, problems and plans.

A construct is read, or refused by name, whatever the file lists in `:requirements`.
"""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from rrl.errors import unknown
from rrl.formats.files import read_text
from rrl.formats.pddl_formulas import UNSUPPORTED, Reader, Scope, number
from rrl.formats.pddl_model import (
    REWARD,
    TOTAL_COST,
    TOTAL_TIME,
    TRUE,
    Atom,
    Expression,
    Operation,
    PDDLDomain,
    Problem,
    Schema,
    Type,
    atoms,
)
from rrl.formats.pddl_syntax import Group, Node, Source, Token

_DOMAIN = (
    ":requirements",
    ":types",
    ":constants",
    ":predicates",
    ":functions",
    ":derived",
    ":action",
)
_PROBLEM = ":domain", ":requirements", ":objects", ":init", ":goal", ":metric", ":goal-reward"
_HINTS = ":length", ":horizon"
_ACTION = ":parameters", ":precondition", ":effect"
_ONE = Atom("")
"""In a linear expression, what the constant is a multiple of."""


def read_pddl(path: Path) -> str:
    return read_text(path, errors="replace")  # old files have comments in Latin-1


def read_domain(path: Path, text: str | None = None) -> PDDLDomain:
    source = Source(path, text := read_pddl(path) if text is None else text)
    title, groups = source.definition("domain")
    reader = Reader(source, domain := PDDLDomain(str(title), path, text))
    sections = _sections(reader, groups, _DOMAIN)
    for section in sections[":types"]:
        for node, parents in source.typed_list(section[1:]):
            for each in (name := source.word(node, "a type"), *parents):
                domain.parents.setdefault(str(each), set())
            domain.parents[name] |= set(map(str, parents)) if name != "object" else set()
    domain.constants = _objects(reader, sections[":constants"], "constant")
    for node in (node for section in sections[":predicates"] for node in section[1:]):
        reader.add(domain.predicates, *_signature(reader, node), "predicate")
    for node, kinds in (
        x for section in sections[":functions"] for x in source.typed_list(section[1:])
    ):
        if kinds not in ([], ["number"]):
            raise reader.unsupported(node, "functions whose values are objects")
        name, types = _signature(reader, node)
        if name in domain.predicates:
            raise source.fault(name, f"{name} is declared as a predicate too")
        reader.add(domain.functions, name, types, "function")
    own = (x.name for x in (TOTAL_COST, TOTAL_TIME, REWARD) if x.name not in domain.predicates)
    domain.functions = {name: [] for name in own} | domain.functions
    for section in sections[":derived"]:
        head, rule = _rule(reader, section)
        domain.derived.setdefault(head, []).append(rule)
    _must_be_stratified(reader)
    for section in sections[":action"]:
        name = source.word(section[1] if section[1:] else section, "the name of an action")
        reader.add(domain.actions, name, _action(reader, section), "action")
    if not domain.actions:
        raise source.fault(title, "the domain has no action")
    return domain


def read_problem(path: Path, domain: PDDLDomain) -> Problem:
    source = Source(path, read_pddl(path))
    title, groups = source.definition("problem")
    reader = Reader(source, domain)
    sections = _sections(reader, groups, (*_PROBLEM, *_HINTS))
    for _, name in (source.group(x, "(:domain NAME)", 2) for x in sections[":domain"]):
        if source.word(name, "a name") != domain.name:
            raise source.fault(name, f"the problem is for the domain {name}, not {domain.name}")
    objects = domain.constants | _objects(reader, sections[":objects"], "object")
    init, values = _init(reader, (x for section in sections[":init"] for x in section[1:]), objects)
    if len(sections[":goal"]) != 1:
        raise source.fault(title, "a problem has one (:goal ...)")
    (goal,) = sections[":goal"]
    condition = reader.formula(source.group(goal, "one goal", 2)[1], objects) if goal[1:] else TRUE
    metric, goal_reward = dict[Atom, float](), 0.0
    for section in sections[":metric"]:
        metric = _metric(reader, section, objects, values)
    for _, node in (source.group(x, "(:goal-reward NUMBER)", 2) for x in sections[":goal-reward"]):
        terms = _linear(reader, node, reader.expression(node, objects), values)
        if terms.keys() != {_ONE}:
            raise reader.unsupported(node, "goal rewards that depend on the state")
        goal_reward = terms[_ONE]
    return Problem(path, objects, init, values, condition, metric, goal_reward)


def read_plan(path: Path) -> list[tuple[int, Atom]]:
    """Return each action of a plan in the competition's format, with its line."""
    source, steps = Source(path, read_pddl(path)), []
    for item in source.items:
        group = source.group(item, "an action in brackets")
        name, *args = (str(source.word(node, "a name")) for node in group or [group])
        steps.append((group.line, Atom(name, tuple(args))))
    return steps


def _sections(reader: Reader, groups: list[Group], names: Iterable[str]) -> dict[str, list[Group]]:
    """They may come in any order."""
    sections: dict[str, list[Group]] = {name: [] for name in names}
    for group in groups:
        if group.head in UNSUPPORTED:
            raise reader.unsupported(group, UNSUPPORTED[group.head])
        if group.head not in sections:
            raise reader.source.fault(group, str(unknown("section", str(group.head), sections)))
        sections[group.head].append(group)
    return sections


def _objects(reader: Reader, sections: list[Group], kind: str) -> dict[str, Type]:
    return {name: x for section in sections for name, x in reader.names(section[1:], kind).items()}


def _signature(reader: Reader, node: Node) -> tuple[Token, list[Type]]:
    head, *rest = reader.source.group(node, "a name and its parameters, in brackets") or [node]
    types = [reader.type(names) for _, names in reader.source.typed_list(rest)]
    return reader.source.word(head, "a name"), types


def _rule(reader: Reader, section: Group) -> tuple[str, Schema]:
    _, head, body = reader.source.group(section, "(:derived (NAME ...) CONDITION)", 3)
    name, types = _signature(reader, head)
    if len(types) != len(wanted := reader.find(reader.domain.predicates, name, "predicate")):
        raise reader.source.fault(name, f"{name} takes {len(wanted)} arguments, not {len(types)}")
    parameters = reader.names(head[1:], "parameter")  # type: ignore[arg-type]
    condition = reader.formula(body, reader.domain.constants | parameters)
    return str(name), Schema(parameters, condition, [], section.line)


def _must_be_stratified(reader: Reader) -> None:
    derived = reader.domain.derived
    calls = {name: atoms(*(rule.condition for rule in rules)) for name, rules in derived.items()}
    for name, rules in derived.items():
        reached = {atom.name for atom in calls[name] if not atom.holds}
        while more := {x.name for each in reached for x in calls.get(each, ())} - reached:
            reached |= more
        if name in reached:
            where = Token.at(rules[0].line, name)
            raise reader.source.fault(where, f"{name} is derived from its own negation")


def _action(reader: Reader, section: Group) -> Schema:
    source, parts = reader.source, dict[str, Node]()
    for place in range(2, len(section), 2):
        key = source.word(section[place], "a keyword, such as :effect")
        if key in UNSUPPORTED:
            raise reader.unsupported(key, UNSUPPORTED[key])
        reader.find(dict.fromkeys(_ACTION), key, "keyword")
        if key in parts or place + 1 == len(section):
            raise source.fault(key, f"an action has one {key}, with something after it")
        parts[key] = section[place + 1]
    parameters = reader.variables(parts[":parameters"]) if ":parameters" in parts else {}
    scope = reader.domain.constants | parameters
    condition = reader.formula(parts[":precondition"], scope) if ":precondition" in parts else TRUE
    effects = reader.effects(parts[":effect"], scope) if ":effect" in parts else []
    return Schema(parameters, condition, effects, section.line)


def _init(
    reader: Reader, nodes: Iterable[Node], objects: Scope
) -> tuple[list[Atom], dict[Atom, float]]:
    init, values, source = list[Atom](), dict[Atom, float](), reader.source
    for node in nodes:
        match node:
            case Group(["=", target, amount]):
                if (value := number(amount)) is None:
                    raise source.fault(node, "a function's first value must be a number")
                if values.setdefault(reader.atom(target, objects, "function"), value) != value:
                    raise source.fault(node, "this function has another value already")
            case Group(["at", _, Group()]):
                raise reader.unsupported(node, "timed initial literals")
            case Group(["probabilistic", _, Group(), *_]):
                raise reader.unsupported(node, "probabilistic initial states")
            case Group(["not", inner]):
                reader.atom(inner, objects)
            case Group(["and", *parts]):
                more, numbers = _init(reader, parts, objects)
                init, values = init + more, values | numbers
            case _:
                init.append(atom := reader.atom(node, objects))
                if atom.name in reader.domain.derived:
                    raise source.fault(node, f"{atom.name} is derived, so it cannot be given")
    return init, values


def _metric(
    reader: Reader, section: Group, objects: Scope, values: dict[Atom, float]
) -> dict[Atom, float]:
    match section:
        case Group([_, "maximize", "goal-achieved" | Group(["goal-achieved"])]):
            return {}
        case Group([_, "minimize" | "maximize" as aim, node]):
            terms = _linear(reader, node, reader.expression(node, objects), values)
            sign = 1 if aim == "minimize" else -1
            return {x: sign * weight for x, weight in terms.items() if weight and x != _ONE}
    raise reader.source.fault(section, "expected (:metric minimize EXPRESSION), or maximize")


def _linear(
    reader: Reader, node: Node, expression: Expression, values: dict[Atom, float]
) -> dict[Atom, float]:
    """Return the weight of each function that can change."""
    if isinstance(expression, Atom):
        if expression == TOTAL_TIME or expression.name in reader.domain.changing:
            return {expression: 1}
        return {_ONE: values.get(expression, 0)}
    if not isinstance(expression, Operation):
        return {_ONE: expression}
    left, right = (_linear(reader, node, part, values) for part in expression.parts)
    if expression.name in "+-":
        total = defaultdict(int, left)
        for term, weight in right.items():
            total[term] += weight if expression.name == "+" else -weight
        return dict(total)
    if expression.name == "*" and left.keys() == {_ONE}:
        left, right = right, left
    if right.keys() != {_ONE} or (expression.name == "/" and not right[_ONE]):
        raise reader.unsupported(node, "metrics that are not linear")
    factor = right[_ONE] if expression.name == "*" else 1 / right[_ONE]
    return {term: weight * factor for term, weight in left.items()}
