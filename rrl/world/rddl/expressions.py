"""RDDL's expressions, as the goals of a Prolog clause.

The variable `Known` lists the step's actions, and the values computed so far that others read.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

from rrl.formats.rddl_faults import NotCovered
from rrl.formats.rddl_model import (
    COMPARISONS,
    FIXED,
    STATE,
    Aggregation,
    Constant,
    Draw,
    Expression,
    Fluent,
    Operation,
    Variable,
    Variables,
    free_variables,
    is_random,
    operands,
    pieces,
)
from rrl.logic.terms import show
from rrl.world.compiling import OneClause, all_of, any_of, term
from rrl.world.rddl.names import NUMBERS, Names

_SAME = "abs floor cos sin tan acos asin atan cosh sinh tanh exp sqrt"
FUNCTIONS = {(name, 1): f"{name}({{0}})" for name in _SAME.split()}
FUNCTIONS |= {(name, 2): f"({{0}} {name} {{1}})" for name in ("+", "-", "*", "/", "div", "mod")}
FUNCTIONS |= {
    ("+", 1): "{0}",
    ("-", 1): "(0 - {0})",
    ("sgn", 1): "integer(sign({0}))",
    ("ceil", 1): "ceiling({0})",
    # A half goes to the even neighbour, as in pyRDDLGym.
    ("round", 1): "(ceiling({0} / 2 - 0.25) + floor({0} / 2 + 0.25))",
    ("ln", 1): "log({0})",
    ("log", 2): "(log({0}) / log({1}))",
    ("min", 2): "min({0}, {1})",
    ("max", 2): "max({0}, {1})",
    ("pow", 2): "({0} ** {1})",
    ("fmod", 2): "({0} - {1} * floor({0} / {1}))",
    ("hypot", 2): "sqrt({0} ** 2 + {1} ** 2)",
}
QUANTILES = {
    "Uniform": "({0} + ({1} - {0}) * {luck})",
    "Normal": "({0} + sqrt(-2 * {1} * log({luck})) * cos(2 * pi * random_float))",
    "Exponential": "(0 - {0} * log({luck}))",
    "Weibull": "({1} * (0 - log({luck})) ** (1 / {0}))",
    "Gumbel": "({0} - {1} * log(0 - log({luck})))",
}
"""Each makes a draw from a uniform number."""


class Bound(NamedTuple):
    name: str
    """In Prolog."""
    type: str


Scope: TypeAlias = Mapping[str, Bound]


class ClauseWriter(OneClause):
    def __init__(self, names: Names, cases: list[str]) -> None:
        """Each sum or other aggregation adds a clause of `case/4` to `cases`."""
        super().__init__("Known", "Value")
        self.names, self._cases = names, cases
        self.lucks: list[str] = []
        """Variables for which the clause must first draw a uniform number."""
        self._next_luck: int | None = 0

    def scope(self, variables: Variables, outer: Scope) -> Scope:
        return {**outer, **{x: Bound(self.fresh(x), type_) for x, type_ in variables.items()}}

    def range_of(self, whole: Expression) -> str:
        """Return `bool`, `number` or `object`."""
        match whole:
            case Constant(value):
                return {bool: "bool", str: "object"}.get(type(value), "number")
            case Fluent(name):
                own = self.names.signatures[name].range
                return own if own == "bool" else "number" if own in NUMBERS else "object"
            case Operation("if", (_, *branches)):
                first, second = (self.range_of(x) for x in branches)
                return first if first == second else "number"
            case Variable() | Draw("Discrete" | "UnnormDiscrete"):
                return "object"
        logical = "^", "|", "~", "<=>", "exists", "Bernoulli", *COMPARISONS
        return "bool" if whole.name in logical else "number"

    def holds(self, whole: Expression, scope: Scope) -> list[str]:
        """Return goals that succeed once if it is true. Its variables must be bound."""
        goals: list[str] = []
        match whole:
            case Constant(bool(truth)):
                return [] if truth else ["fail"]
            case Operation("^", parts):
                return [goal for part in parts for goal in self.holds(part, scope)]
            case Operation("|"):
                return [any_of([f"{self._test(x, scope)} -> true" for x in operands("|", whole)])]
            case Operation("~", (inner,)):
                return [f"\\+ ( {self._test(inner, scope)} )"]
            case Aggregation("exists"):
                return [f"( {self._test(whole, scope)} -> true )"]
            case Operation("if"):
                return [self._choice(whole, scope, None)]
            case _ if self.range_of(whole) != "bool":
                word = next((x.name for x in pieces(whole) if isinstance(x, Fluent)), "")
                raise NotCovered(word, "a number where true or false is needed")
            case Fluent():
                last = self._read(whole, scope, goals, "memberchk")
            case Draw(_, (chance,)):
                goals.append(
                    f"{(own := self.fresh('chance'))} is {self.value(chance, scope, goals)}"
                )
                last = f"bernoulli({own}, {self._luck(goals)})"
            case Operation(name, sides):
                relation = COMPARISONS.get(name, "=:=")
                if self.range_of(sides[0]) == "object":
                    relation = "==" if name == "==" else "\\=="
                    if name not in ("==", "~="):
                        raise NotCovered(name, f"{name} between objects")
                last = f" {relation} ".join(self.value(x, scope, goals) for x in sides)
        return [*goals, last]

    def value(self, whole: Expression, scope: Scope, goals: list[str]) -> str:
        """Return an object or an arithmetic expression, and add the goals that it needs."""
        if isinstance(whole, Constant):
            own = whole.value
            return show(own) if isinstance(own, str) else show(own + 0)
        if isinstance(whole, Variable):
            return scope[whole.name].name
        if self.range_of(whole) == "bool":
            bit = self.fresh("bit")
            goals.append(f"( {self._test(whole, scope)} -> {bit} = 1 ; {bit} = 0 )")
            return bit
        match whole:
            case Fluent(name):
                goals.append(self._read(whole, scope, goals, "memberchk", own := self.fresh(name)))
            case Operation("if"):
                goals.append(self._choice(whole, scope, own := self.fresh("choice")))
            case Aggregation(name):
                goals += self._aggregated(whole, scope, own := self.fresh(name))
            case Draw():
                goals.append(self._drawn(whole, scope, goals, own := self.fresh("drawn")))
            case Operation(name, args):
                if (name, len(args)) not in FUNCTIONS:
                    raise NotCovered(name, f"the function {name}")
                return FUNCTIONS[name, len(args)].format(
                    *(self.value(x, scope, goals) for x in args)
                )
        return own

    def join(self, parts: Iterable[Expression], unbound: Iterable[str], scope: Scope) -> list[str]:
        """Return goals with one solution for each value of the variables where all parts hold."""
        pending, left, goals = list(parts), list(unbound), list[str]()
        while left:
            # A draw is made anew for each value, even of a variable that it does not read.
            is_ready = [not (is_random(x) or free_variables(x) & {*left}) for x in pending]
            binders = [i for i, x in enumerate(pending) if self._binds(x)]
            if any(is_ready):
                goals += self.holds(pending.pop(is_ready.index(True)), scope)
            elif binders:
                best = pending.pop(min(binders, key=lambda i: self._spread(pending[i], left)))
                assert isinstance(best, Fluent)
                goals.append(self._read(best, scope, goals, "lists:member"))
                left = [x for x in left if x not in free_variables(best)]
            else:
                name, type_ = scope[left.pop(0)]
                goals.append(term(self.names.types[type_], [name]))
        return goals + self.holds(Operation("^", tuple(pending)), scope)

    def _binds(self, part: Expression) -> bool:
        is_plain = isinstance(part, Fluent) and all(
            isinstance(x, Variable | Constant) for x in part.args
        )
        return is_plain and self.range_of(part) == "bool"

    def _spread(self, binder: Expression, unbound: list[str]) -> tuple[bool, bool, int]:
        """Actions are fewest, and then the facts about something that is bound."""
        assert isinstance(binder, Fluent)
        free, kind = free_variables(binder), self.names.signatures[binder.name].kind
        return kind in (STATE, FIXED), free <= {*unbound}, kind == FIXED

    def _test(self, whole: Expression, scope: Scope) -> str:
        """Return a goal for a place where only its first solution counts."""
        if not (isinstance(whole, Aggregation) and whole.name == "exists"):
            return all_of(self.holds(whole, scope))
        before, self._next_luck = self._next_luck, None
        inner = self.scope(whole.variables, scope)
        goals = self.join(operands("^", whole.body), whole.variables, inner)
        self._next_luck = before
        return all_of(goals)

    def _read(self, fluent: Fluent, scope: Scope, goals: list[str], how: str, *value: str) -> str:
        args = [self.value(x, scope, goals) for x in fluent.args]
        atom = self.names.atom(fluent.name, [*args, *value])
        is_fact = self.names.signatures[fluent.name].kind in (STATE, FIXED)
        return atom if is_fact else f"{how}({atom}, Known)"

    def _choice(self, whole: Expression, scope: Scope, result: str | None) -> str:
        """Return a chain of conditions that binds `result` or, with none, holds or fails."""
        binds = "=" if self.range_of(whole) == "object" else "is"

        def branch(own: Expression) -> str:
            before, goals = self._next_luck, list[str]()
            if result:
                goals.append(f"{result} {binds} {self.value(own, scope, goals)}")
            text = all_of(goals or self.holds(own, scope))
            self._next_luck = before  # only one branch is taken, so all can share its luck
            return text

        branches = []
        while isinstance(whole, Operation) and whole.name == "if":
            condition, then, whole = whole.args
            branches.append(f"{self._test(condition, scope)}\n    ->  {branch(then)}")
        text = "(   " + "\n    ;   ".join([*branches, branch(whole)]) + "\n    )"
        self._next_luck = None if self._next_luck is None else len(self.lucks)
        return text

    def _luck(self, goals: list[str]) -> str:
        """Luck that is drawn before any test stays the same whichever action is taken."""
        if self._next_luck is None:
            goals.append(f"{(own := self.fresh('luck'))} is random_float")
            return own
        self._next_luck += 1
        if len(self.lucks) < self._next_luck:
            self.lucks.append(self.fresh("luck"))
        return self.lucks[self._next_luck - 1]

    def _drawn(self, draw: Draw, scope: Scope, goals: list[str], result: str) -> str:
        args = [self.value(x, scope, goals) for x in draw.args]
        if draw.name in QUANTILES:
            return f"{result} is {QUANTILES[draw.name].format(*args, luck=self._luck(goals))}"
        if draw.name in ("Poisson", "Binomial"):
            return term(draw.name.lower(), [*args, result])
        if draw.name not in ("Discrete", "UnnormDiscrete"):
            raise NotCovered(draw.name, f"the distribution {draw.name}")
        values, weights = f"[{', '.join(args[::2])}]", args[1::2]
        total = "1" if draw.name == "Discrete" else " + ".join(weights)
        return term(
            "discrete", [values, f"[{', '.join(weights)}]", total, self._luck(goals), result]
        )

    def _aggregated(self, whole: Aggregation, scope: Scope, result: str) -> list[str]:
        name, variables, body = whole
        if name == "avg":
            total, count = self.fresh("total"), self.fresh("count")
            return [
                *self._aggregated(Aggregation("sum", variables, body), scope, total),
                *self._aggregated(Aggregation("sum", variables, Constant(1)), scope, count),
                f"{result} is {total} / {count}",
            ]
        if name not in ("sum", "prod", "min", "max"):
            raise NotCovered(name, f"the aggregation {name}")
        conditions, body = self._guarded(name, body)
        own, outer = ClauseWriter(self.names, self._cases), sorted(free_variables(whole))
        own._next_luck = None
        given = own.scope({x: scope[x].type for x in outer}, {})
        inner = own.scope(variables, given)
        goals = own.join(conditions, variables, inner)
        goals.append(f"Value is {own.value(body, inner, goals)}")

        def case(known: Scope, value: str) -> str:
            return f"case({number}, [{', '.join(known[x].name for x in outer)}], Known, {value})"

        number, each = len(self._cases) + 1, self.fresh("each")
        self._cases.append(own.clause(case(given, "Value"), goals))
        if name == "prod":
            return [f"product({each}, {case(scope, each)}, {result})"]
        return [f"aggregate_all({name}({each}), {case(scope, each)}, {result})"]

    def _guarded(self, name: str, body: Expression) -> tuple[list[Expression], Expression]:
        """Split a term of a sum or a product into conditions, and its value where they hold."""
        neutral = {"sum": 0, "prod": 1}.get(name)
        match body:
            case Operation("if", (condition, then, Constant(value))) if value == neutral:
                conditions, rest = self._guarded(name, then)
                return [*operands("^", condition), *conditions], rest
            case _ if name == "sum" and self.range_of(body) == "bool":
                return list(operands("^", body)), Constant(1)
            case Operation("*", args) | Operation("-", (_,) as args) if name == "sum":
                parts = [self._guarded(name, x) for x in args]
                rests = tuple(rest for _, rest in parts)
                return [x for own, _ in parts for x in own], body._replace(args=rests)
        return [], body
