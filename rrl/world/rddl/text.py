"""An RDDL domain and its instances, written out as a Prolog world."""

from collections.abc import Iterator, Mapping

from rrl.formats.rddl_faults import in_formula
from rrl.formats.rddl_model import (
    ACTION,
    CPF,
    FIXED,
    STATE,
    Aggregation,
    Expression,
    Fluent,
    Instance,
    RDDLDomain,
    Variable,
    Variables,
    fluents_in,
    free_variables,
    is_random,
    operands,
    parts_of,
)
from rrl.formats.templates import filled
from rrl.logic.terms import String, show
from rrl.world.compiling import problem_clause
from rrl.world.rddl.expressions import ClauseWriter
from rrl.world.rddl.names import Names
from rrl.world.rddl.pairs import Pairs


def world_text(
    names: Names,
    domain: RDDLDomain,
    source: str,
    instances: Mapping[str, Instance],
    background: str | None,
) -> str:
    """`source` is the domain's own text, and `background` names a file."""
    writer = _Writer(names, domain)
    title = f"% The RDDL domain {show(domain.name)}. A state holds its instance's non-fluents."
    longest = max(1, *(x.horizon * max(x.most_actions, 1) for x in instances.values()))
    blocks = [
        [title, ":- style_check(-singleton).", ":- style_check(-no_effect)."],
        [*writer.declarations(max(x.most_actions for x in instances.values()) > 1)],
        [f"default(max_steps, {longest})."],
        [*writer.pairs],
        [*writer.rules_of_play()],
        *([writer.cpf(name, cpf)] for name, cpf in domain.cpfs.items()),
        [writer.reward()],
        writer.cases,
        [filled("rddl_world"), ":- style_check(+singleton)."],
        [f":- include({show(background)})."] if background else [],
        *([problem_clause(name, names.start(x))] for name, x in instances.items()),
        [
            "% The source, against which new instances are read, and its names that were taken.",
            f"rddl({show(String(source))}, {show(names.taken)}).",
        ],
    ]
    return "\n".join("".join(f"{x.rstrip()}\n" for x in block) for block in blocks if block)


class _Writer:
    def __init__(self, names: Names, domain: RDDLDomain) -> None:
        self.names, self.domain, self.pairs = names, domain, Pairs(names)
        self.cases: list[str] = []
        self._formulas = [(x, Variables()) for x in (domain.reward, *domain.preconditions)]
        self._formulas += [(x.body, x.variables) for x in domain.cpfs.values()]

    def _of_kind(self, *kinds: str) -> list[str]:
        return [name for name, own in self.domain.fluents.items() if own.kind in kinds]

    def declarations(self, is_concurrent: bool) -> Iterator[str]:
        names = self.names
        for type_, values in self.domain.types.items():
            yield f"fluent({show(names.types[type_])}(term))."
            yield from (f"constant({show(names.types[type_])}, {show(x)})." for x in values)
        for name in self._of_kind(STATE, FIXED):
            is_unread = name in self.pairs.replaced
            yield f"fluent({names.pattern(name, 'term') if is_unread else names.declared(name)})."
        for name in self._of_kind(ACTION):
            yield f"action({names.declared(name)})."
            yield from [f"fluent(chosen({names.declared(name)}))."] * is_concurrent
        yield from (f"changing({names.pattern(x)})." for x in self._of_kind(STATE))
        read = {name for whole, _ in self._formulas for name in fluents_in(whole)}
        first = [x for x in self.domain.cpfs if x in read]
        yield f"computed_first([{', '.join(map(names.pattern, first))}])."

    def rules_of_play(self) -> Iterator[str]:
        for name in self._of_kind(ACTION):
            uses = [x for whole, own in self._formulas for x in self._uses(name, whole, own, [])]
            always = [x for x in uses if not x[2]][:1]
            yield from dict.fromkeys(self._useful(*x) for x in always or uses)
        writer = self._writer()
        goals = [goal for x in self.domain.preconditions for goal in writer.holds(x, {})]
        yield writer.clause("allowed(Known)", goals)
        for ending in self.domain.endings:
            writer = self._writer()
            yield writer.clause("ending(Known)", writer.holds(ending, {}))

    def _uses(
        self, action: str, whole: Expression, variables: Variables, needs: list[Expression]
    ) -> Iterator[tuple[Fluent, Variables, list[Expression]]]:
        """Yield each use of an action, with facts without which it makes no difference there."""
        if isinstance(whole, Fluent) and whole.name == action:
            yield whole, variables, needs
        elif len(parts := operands("^", whole)) > 1:
            kinds = self.domain.fluents
            facts: list[Expression] = [
                x
                for x in parts
                if isinstance(x, Fluent)
                and kinds[x.name].kind in (STATE, FIXED)
                and all(isinstance(arg, Variable) for arg in x.args)
            ]
            for part in parts:
                yield from self._uses(action, part, variables, facts)
        else:
            inner = variables | (whole.variables if isinstance(whole, Aggregation) else {})
            for part in parts_of(whole):
                yield from self._uses(action, part, inner, [])

    def _useful(self, use: Fluent, variables: Variables, needs: list[Expression]) -> str:
        types = self.domain.fluents[use.name].types
        args = tuple(
            x if isinstance(x, Variable) and needs else Variable(f"#{type_}{i}")
            for i, (x, type_) in enumerate(zip(use.args, types, strict=True))
        )
        own = {x.name: type_ for x, type_ in zip(args, types, strict=True)}
        own |= {x: variables[x] for need in needs for x in sorted(free_variables(need))}
        writer = self._writer()
        scope = writer.scope(own, {})
        head = self.names.atom(use.name, (scope[x.name].name for x in args))
        return writer.clause(f"useful({head})", writer.join(needs, own, scope))

    def cpf(self, name: str, cpf: CPF) -> str:
        with in_formula(name):
            return self._cpf(name, cpf)

    def _cpf(self, name: str, cpf: CPF) -> str:
        writer, range_ = self._writer(), self.domain.fluents[name].range
        scope = writer.scope(cpf.variables, {})
        args, goals = [x.name for x in scope.values()], list[str]()
        is_join = range_ == "bool" and not is_random(cpf.body)
        each = writer.join(operands("^", cpf.body) if is_join else [], cpf.variables, scope)
        if range_ != "bool":
            forms = {
                "real": "Value is float({})",
                "int": "Value is {}, error:must_be(integer, Value)",
            }
            goals.append(
                forms.get(range_, "Value = {}").format(writer.value(cpf.body, scope, goals))
            )
            args.append("Value")
        elif not is_join:
            goals = writer.holds(cpf.body, scope)
        head = f"cpf({self.names.atom(name, args)}, Known)"
        return writer.clause(head, [*each, *_draws(writer), *goals])

    @in_formula("reward")
    def reward(self) -> str:
        writer, goals = self._writer(), list[str]()
        goals.append(f"Value is {writer.value(self.domain.reward, {}, goals)}")
        return writer.clause("paid(Known, Value)", [*_draws(writer), *goals])

    def _writer(self) -> ClauseWriter:
        return ClauseWriter(self.names, self.cases)


def _draws(writer: ClauseWriter) -> list[str]:
    return [f"{luck} is random_float" for luck in writer.lucks]
