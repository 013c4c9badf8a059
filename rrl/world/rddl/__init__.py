"""RDDL domains as ordinary Prolog worlds."""

from pathlib import Path

from rrl.errors import RRLError
from rrl.formats.files import PathLike, Paths
from rrl.formats.rddl import domain_name, read_model, read_rddl
from rrl.formats.rddl_faults import Source, compiling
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
from rrl.world.episodes import Episode
from rrl.world.prolog import PrologWorld
from rrl.world.protocol import World
from rrl.world.rddl.names import OWN_NAMES, Names
from rrl.world.rddl.text import world_text


def load_rddl(domain: PathLike, problems: Paths, background: PathLike | None = None) -> PrologWorld:
    """Return a world whose episodes each start from one of `problems`. It needs the extra `rddl`.

    Args:
        problems: instance files, or folders of them.
        background: a Prolog file with more `background/1` declarations, and their clauses.
    """
    path, extra, instances = Path(domain), Path(background) if background else None, {}
    source = Source(path, read_rddl(path))
    for name, file in files_by_name(problems, _is_instance, "RDDL").items():
        read, instances[name] = read_model(source, file)
    wanted = [(name, len(x.types) + (x.range != "bool")) for name, x in read.fluents.items()]
    wanted += [(name, 1) for name in read.types]
    names = Names(read.fluents, read.types, taken_names(wanted, OWN_NAMES))
    with compiling(source):
        text = world_text(names, read, source.text, instances, extra.name if extra else None)
    return PrologWorld(Domain(generated_path(read.name, extra), text), {})


def open_files(
    domain: PathLike, problems: Paths, background: PathLike | None
) -> tuple[World, list[Episode]]:
    return load_rddl(domain, problems, background), []


def world_name(domain: Path) -> str:
    return file_stem(domain_name(read_rddl(domain)) or domain.stem)


def at_problem(world: World, problem: PathLike) -> PrologWorld:
    """Return an RDDL world in which each episode starts from this instance, trained on or not."""
    text, taken = rddl_source(world)
    domain, instance = read_model(Source(Path(world.domain.name), text), Path(problem))
    facts = Names(domain.fluents, domain.types, taken).start(instance)
    return OneProblem(world.domain, world.domain.changed(world.parameters), f"[{','.join(facts)}]")


def rddl_source(world: World) -> tuple[str, list[str]]:
    """Return the text of a world's domain, and those of its names that were taken."""
    if not (source := source_of(world, "rddl")):
        raise RRLError(f"the world {world.domain.name} was not made from an RDDL domain")
    return source[0].text, source[1]


def origin(world: World) -> object:
    return origin_of(world, "rddl")


def _is_instance(path: Path) -> bool:
    is_rddl = path.suffix.lower() == ".rddl" and not path.name.startswith(".")
    return is_rddl and not domain_name(read_rddl(path))
