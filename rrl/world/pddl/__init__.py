"""PDDL domains as ordinary Prolog worlds."""

from pathlib import Path

from rrl import engine
from rrl.errors import RRLError
from rrl.formats.files import PathLike, Paths
from rrl.formats.pddl import read_domain, read_pddl, read_plan, read_problem
from rrl.formats.pddl_model import Atom, PDDLDomain
from rrl.logic.terms import Compound, parse
from rrl.world.compiling import (
    OneProblem,
    file_stem,
    files_by_name,
    generated_path,
    origin_of,
    source_of,
    taken_names,
)
from rrl.world.domain import Domain
from rrl.world.episodes import Episode, Transition
from rrl.world.pddl.goals import ground_goals
from rrl.world.pddl.names import Names
from rrl.world.pddl.needs import Needs
from rrl.world.pddl.text import LATER_NAMES, OWN_NAMES, world_text
from rrl.world.prolog import PrologWorld
from rrl.world.protocol import World
from rrl.world.state import Action


def load_pddl(domain: PathLike, problems: Paths, background: PathLike | None = None) -> PrologWorld:
    """Return a world whose episodes each start from one of `problems`.

    Args:
        problems: problem files, or folders of them.
        background: a Prolog file with more `background/1` declarations, and their clauses.
    """
    read = read_domain(Path(domain))
    starts = {name: read_problem(path, read) for name, path in problem_files(problems).items()}
    goals = {name: ground_goals(problem, read) for name, problem in starts.items()}
    needs = Needs.of(read, list(starts.values()), [x for own in goals.values() for x in own])
    names, extra = Names(read, _taken(read, needs), needs), Path(background) if background else None
    text, origins = world_text(names, starts, goals, extra.name if extra else None)
    return PrologWorld(Domain(generated_path(read.name, extra), text, origins), {})


def _taken(domain: PDDLDomain, needs: Needs) -> set[str]:
    wanted = [(name, len(types)) for name, types in domain.predicates.items()]
    wanted += [(name, len(domain.functions[name]) + 1) for name in needs.kept]
    wanted += [(name, 1) for name in domain.parents]
    effects = (effect for schema in domain.actions.values() for effect in schema.effects)
    is_strips = needs == Needs(kept=[]) and all(isinstance(effect, Atom) for effect in effects)
    return taken_names(wanted, (*OWN_NAMES, *(() if is_strips else LATER_NAMES)))


def at_problem(world: World, problem: PathLike) -> PrologWorld:
    """Return a PDDL world in which each episode starts from this problem, trained on or not."""
    facts = problem_facts(pddl_names(world), problem)
    return OneProblem(world.domain, world.domain.changed(world.parameters), facts)


def open_files(
    domain: PathLike, problems: Paths, background: PathLike | None
) -> tuple[World, list[Episode]]:
    world = load_pddl(domain, problems, background)
    return world, load_plans(world, problems)


def world_name(domain: Path) -> str:
    return file_stem(read_domain(domain).name)


def problem_files(problems: Paths) -> dict[str, Path]:
    """Return the files by name. In a folder they are the `.pddl` files that define no domain."""
    return files_by_name(problems, _is_problem, "PDDL")


def _is_problem(path: Path) -> bool:
    if path.suffix.lower() != ".pddl" or path.name.startswith("."):
        return False
    code = "".join(line.partition(";")[0] for line in read_pddl(path).lower().splitlines())
    return "(define(problem" in (text := "".join(code.split())) or "(define(domain" not in text


def pddl_names(world: World) -> Names:
    """Return the PDDL domain that a world was made from, with its names in Prolog."""
    source = source_of(world, "pddl")
    if not source:
        raise RRLError(f"the world {world.domain.name} was not made from a PDDL domain")
    text, taken = source
    pay, kept, has_formulas = engine.ask("pddl:needs", world.domain.module)
    needs = Needs(pay, kept, has_formulas == "true")
    return Names(read_domain(Path(world.domain.name), text.text), taken, needs)


def origin(world: World) -> object:
    return origin_of(world, "pddl")


def problem_facts(names: Names, problem: PathLike) -> str:
    """Return the start of a PDDL problem, as a Prolog list."""
    read = read_problem(Path(problem), names.domain)
    return f"[{','.join(names.facts(read, ground_goals(read, names.domain)))}]"


def load_plans(world: World, problems: Paths) -> list[Episode]:
    """Return, as guidance, the plan of each problem `NAME.pddl` that has a `NAME.plan`."""
    names, episodes = pddl_names(world), []
    for problem in problem_files(problems).values():
        if not (path := problem.with_suffix(".plan")).is_file():
            continue
        episode, line = Episode(world.domain.read_state(problem_facts(names, problem), {}), []), 1
        for line, step in read_plan(path):
            if (state := episode.end).solved:
                break
            legal = {plan_step(action): action for action in state.actions if step.name in action}
            if not (action := legal.get(str(step))):
                raise RRLError(f"{path}:{line}: {step} is not applicable at this point of the plan")
            episode.transitions.append(Transition(state, action, *world.step(state, action)))
        if not episode.end.solved:
            raise RRLError(f"{path}:{line}: the plan ends before the goal of {problem.name} is met")
        episodes.append(episode)
    return episodes


def plan_step(action: Action) -> str:
    """Write an action as PDDL does.

    >>> plan_step("'load-truck'(p1,t)")
    '(load-truck p1 t)'
    """
    read = parse(action)
    name, args = (read.name, read.args) if isinstance(read, Compound) else (str(read), ())
    return str(Atom(name, tuple(map(str, args))))
