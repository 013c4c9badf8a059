"""A validator of plans, for ADL with costs, that shares nothing with rrl: no parser, no Prolog.

As a script: python tests/plan_validator.py DOMAIN PROBLEM PLAN
"""

import itertools
import re
import sys
from pathlib import Path


class Invalid(Exception):
    pass


def read(text):
    stack = [[]]
    for token in re.findall(r"[()]|[^\s()]+", re.sub(r";[^\n]*", "", text).lower()):
        if token == "(":
            stack.append([])
        else:
            item = stack.pop() if token == ")" else token
            stack[-1].append(item)
    return stack[0]


def section(definition, name):
    return next((part[1:] for part in definition if part[0] == name), [])


def typed(items):
    """Return (name, its types) for each name of a typed list."""
    if "-" not in items:
        return [(name, ["object"]) for name in items]
    dash = items.index("-")
    kind = items[dash + 1]
    kinds = kind[1:] if isinstance(kind, list) else [kind]
    return [(name, kinds) for name in items[:dash]] + typed(items[dash + 2 :])


class Problem:
    def __init__(self, domain, problem):
        self.parents = dict(typed(section(domain, ":types")))
        named = section(domain, ":constants"), section(problem, ":objects")
        self.objects = dict(typed(named[0]) + typed(named[1]))
        init = section(problem, ":init")
        self.state = {tuple(fact) for fact in init if fact[0] != "="}
        self.values = {tuple(fact[1]): float(fact[2]) for fact in init if fact[0] == "="}

    def is_a(self, kind, wanted):
        above = self.parents.get(kind, []) if kind != "object" else []
        return wanted in (kind, "object") or any(self.is_a(parent, wanted) for parent in above)

    def fits(self, thing, kinds):
        return any(self.is_a(own, kind) for own in self.objects.get(thing, []) for kind in kinds)

    def bindings(self, variables, binding):
        pairs = typed(variables)
        choices = (
            [(name, x) for x in self.objects if self.fits(x, kinds)] for name, kinds in pairs
        )
        return (binding | dict(each) for each in itertools.product(*choices))

    def holds(self, formula, binding):
        match formula:
            case None | []:
                return True
            case ["and" | "or" as word, *parts]:
                return (all if word == "and" else any)(self.holds(x, binding) for x in parts)
            case ["not", part]:
                return not self.holds(part, binding)
            case ["imply", condition, part]:
                return not self.holds(condition, binding) or self.holds(part, binding)
            case ["forall" | "exists" as word, variables, part]:
                cases = (self.holds(part, each) for each in self.bindings(variables, binding))
                return (all if word == "forall" else any)(cases)
        atom = ground(formula, binding)
        return atom[1] == atom[2] if atom[0] == "=" else atom in self.state

    def changes(self, effect, binding):
        """Yield each atom that is added or deleted, and each cost."""
        match effect:
            case None | []:
                pass
            case ["and", *parts]:
                yield from (x for part in parts for x in self.changes(part, binding))
            case ["forall", variables, part]:
                for each in self.bindings(variables, binding):
                    yield from self.changes(part, each)
            case ["when", condition, part]:
                yield from self.changes(part, binding) if self.holds(condition, binding) else ()
            case ["increase", ["total-cost"], str(amount)]:
                yield "cost", float(amount)
            case ["increase", ["total-cost"], function]:
                yield "cost", self.values[ground(function, binding)]
            case ["not", atom]:
                yield "delete", ground(atom, binding)
            case _:
                yield "add", ground(effect, binding)


def ground(atom, binding):
    return tuple(binding.get(word, word) for word in atom)


def validate(domain_file, problem_file, plan):
    """Return the cost of the plan in the text `plan`, or raise `Invalid`."""
    domain, text = (read(Path(f).read_text("utf-8-sig"))[0] for f in (domain_file, problem_file))
    problem, steps, cost = Problem(domain, text), read(plan), 0
    actions = {
        part[1]: dict(zip(part[2::2], part[3::2], strict=True))
        for part in domain
        if part[0] == ":action"
    }
    for number, (name, *arguments) in enumerate(steps, 1):
        parameters = typed(actions.get(name, {}).get(":parameters", []))
        if name not in actions or len(parameters) != len(arguments):
            raise Invalid(f"step {number} is no action")
        binding = {}
        for (variable, kinds), thing in zip(parameters, arguments, strict=True):
            if not problem.fits(thing, kinds):
                raise Invalid(f"step {number}: {thing} is not of the type {kinds}")
            binding[variable] = thing
        if not problem.holds(actions[name].get(":precondition"), binding):
            raise Invalid(f"step {number} needs what does not hold")
        changes = list(problem.changes(actions[name].get(":effect"), binding))
        problem.state -= {atom for kind, atom in changes if kind == "delete"}
        problem.state |= {atom for kind, atom in changes if kind == "add"}
        cost += sum(amount for kind, amount in changes if kind == "cost")
    if not problem.holds(section(text, ":goal")[0], {}):
        raise Invalid("the goal needs what does not hold")
    return cost if section(text, ":metric") else len(steps)


if __name__ == "__main__":
    print("valid, of cost", validate(*sys.argv[1:3], Path(sys.argv[3]).read_text()))
