"""`rrl check`: read a world, play it at random, and say what is wrong."""

import random
import textwrap
import warnings
import weakref
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from rrl import engine
from rrl.errors import RRLError
from rrl.features import Case, Language
from rrl.features.bias import NUMBER
from rrl.formats.files import PathLike, Paths
from rrl.logic.literals import letter
from rrl.logic.scopes import Scope
from rrl.logic.terms import parse
from rrl.runs.config import Config
from rrl.runs.proofreading import proofread
from rrl.seeds import derived_seed
from rrl.world import Domain, Episode, State, World, play
from rrl.world.loading import Parameters, WorldLike, open_world

SAMPLED_STATES = 40
ENOUGH_TESTS = 20_000
"""Once so many have been run, those of further actions are not."""
_passed: weakref.WeakSet[Domain] = weakref.WeakSet()


@dataclass
class Report:
    """Each error and warning starts `FILE:LINE:` where there is one."""

    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    played: str = ""
    bias: list[str] = field(default_factory=list)
    """The literals that tests are made of, with `+` on an argument that must be bound."""
    candidates: dict[str, int] = field(default_factory=dict)
    """For each action, how many tests a tree may begin with."""
    untried: int = 0
    """The actions that those leave out."""

    @property
    def ok(self) -> bool:
        return not self.errors

    @property
    def findings(self) -> str:
        return "\n".join([*self.errors, *(f"warning: {text}" for text in self.warnings)])

    @property
    def summary(self) -> str:
        lines = [self.played] if self.played else []
        if self.candidates:
            lines += ["", "Tests are made of:", *(f"  {mode}" for mode in self.bias), ""]
            lines.append(f"Candidate tests at the root: {sum(self.candidates.values()):,}")
            lines += [f"  {head}: {count:,}" for head, count in self.candidates.items()]
            lines += [f"  and {self.untried:,} more actions, not counted"] * bool(self.untried)
            lines.append("")
        counts = {"error": len(self.errors), "warning": len(self.warnings)}
        verdict = ", ".join(f"{n} {word}{'s' * (n != 1)}" for word, n in counts.items())
        return "\n".join([*lines, verdict])

    def __str__(self) -> str:
        return f"{self.findings}\n\n{self.summary}".strip()


@engine.exclusively()
def check(
    world: WorldLike,
    parameters: Parameters = None,
    *,
    problems: Paths = (),
    background: PathLike | None = None,
    steps: int = 2000,
    seed: int = 0,
) -> Report:
    """Return what is wrong with a world, which may be a name or a path, and its bias.

    It plays a copy of the world, for about `steps` steps.
    """
    if steps < 1:
        raise RRLError(f"a check needs at least one step, not {steps}")
    report, suspects = Report(), list[str]()
    try:
        with warnings.catch_warnings(record=True) as heard:
            warnings.simplefilter("always")
            loaded, _ = open_world(world, parameters, problems, background)
        report.warnings += [str(warning.message) for warning in heard]
        for kind, message in proofread(loaded):
            lists = {"warning": report.warnings, "chance": suspects}
            lists.get(kind, report.errors).append(message)
        Config.of(loaded)  # refuses a mistake in default/2
        if report.ok:
            _play(loaded, steps, seed, report)
    except RRLError as error:
        # Play shows that a draw is stray, and the clauses show where it is.
        located = suspects if "drew a random number" in str(error) else []
        report.errors += located or [str(error)]
        suspects = []
    report.warnings += suspects
    return report


def quick_check(world: World) -> None:
    """Raise the errors that a world's clauses show. It takes no step, and draws no number."""
    if world.domain in _passed:
        return
    findings = proofread(world)
    if errors := [message for kind, message in findings if kind == "error"]:
        raise RRLError("\n".join(errors))
    for _, message in findings:
        warnings.warn(message, stacklevel=3)
    _passed.add(world.domain)


def _play(world: World, steps: int, seed: int, report: Report) -> None:
    rng, episodes, left = random.Random(seed), list[Episode](), steps
    length = world.defaults.get("max_steps", 100)
    while left > 0:
        start = derived_seed(seed, "check", len(episodes))
        episodes.append(play(world, lambda s: rng.choice(s.actions), min(length, left), start))
        left -= max(len(episodes[-1].transitions), 1)
    moves = [move for episode in episodes for move in episode.transitions]
    report.played = (
        f"Played {len(episodes):,} episodes at random, {len(moves):,} steps: "
        f"{sum(e.end.terminal for e in episodes):,} ended, "
        f"and {sum(move.reward != 0 for move in moves):,} steps had a reward."
    )
    seen = list(dict.fromkeys([episodes[0].start, *(move.after for move in moves)]))
    states = rng.sample(seen, min(len(seen), SAMPLED_STATES))
    language = Language.of(world)
    report.errors += _wrong_types(world, language, states)
    report.warnings += _oddities(world, language, episodes)
    if report.ok:
        _try_bias(language, [state for state in states if state.actions], report)


def _wrong_types(world: World, language: Language, states: list[State]) -> list[str]:
    """A number may stand for objects of several types, but a name is one object."""
    errors: dict[str, str] = {}
    known: dict[str, dict[str, str]] = {}
    for state in states:
        where = world.domain.module, state.parameters, state.facts
        found = engine.ask("checks:objects", *where, f"[{','.join(state.actions[:50])}]")
        for thing, is_number, types, term, place in found:
            type_ = "|".join(dict.fromkeys(types))
            if is_number == "true" or "term" in types:
                continue
            if type_ == NUMBER:
                errors.setdefault(place, f"{place}{term} has {thing} where its type is number")
            for other, example in known.setdefault(thing, {}).items():
                if not language.bias.fits(type_, other):
                    cause = f"{thing} has the type {type_} in {term}, but {other} in {example}"
                    hint = "are arguments swapped, or is a subtype/2 missing?"
                    errors.setdefault(place, f"{place}{cause}: {hint}")
                    break
            else:
                known[thing].setdefault(type_, term)
    return list(errors.values())


def _oddities(world: World, language: Language, episodes: list[Episode]) -> Iterator[str]:
    def at(*heads: str) -> str:
        place = engine.call("checks:place", world.domain.module, list(map(parse, heads)))
        return place or f"{next(iter(world.domain.sources))}: "

    moves = [move for episode in episodes for move in episode.transitions]
    ends = dict.fromkeys(e.end for e in episodes if e.end.terminal and not e.end.solved)
    stuck = (
        e
        for e in ends
        if engine.call("checks:is_terminal", world.domain.module, e.parameters, e.facts) == "false"
    )
    if dead := next(stuck, None):
        facts = textwrap.shorten(dead.facts.replace("),", "), "), 300, placeholder=" ...]")
        yield f"{at('legal(_)')}a dead end: no action is legal, and terminal/0 fails, in {facts}"
    if not moves:
        yield f"{at('terminal', 'start(_)')}every episode has ended at its start"
        return
    if not any(move.reward > 0 for move in moves) and len({move.reward for move in moves}) == 1:
        ended = any(episode.end.terminal for episode in episodes)
        if moves[0].reward == 0 or not ended:
            yield (
                f"{at('reward(_,_)', 'effect(_,_,_,_)', 'terminal')}no reward was ever reached: "
                f"each step gave {moves[0].reward:g}. Unless it is rare, there is nothing to learn"
            )
    legal: set[int] = set()
    tried, useful = Counter[int](), set[int]()
    for state, action, reward, after in moves:
        kinds = language.kinds(state, state.actions)
        legal.update(kinds)
        tried[kind := kinds[state.actions.index(action)]] += 1
        if after != state or reward != moves[0].reward or reward > 0:
            useful.add(kind)
    for kind, root in enumerate(language.roots):
        head = root.head.text(lambda _: "_")
        if kind not in legal:
            yield f"{at(f'legal({head})', f'action({head})')}{head} was never legal"
        elif tried[kind] >= 20 and kind not in useful:
            place = at(f"effect({head},_,_)", f"effect({head},_,_,_)")
            yield f"{place}{head} changed nothing in {tried[kind]:,} tries"


def _try_bias(language: Language, states: list[State], report: Report) -> None:
    """Run each first test as a learner would, which calls the background in all its modes."""
    for literals, slots, *_ in language.bias.modes:
        marked = ["+" * (slot.direction == "old") + slot.type for slot in slots]
        report.bias.append(", ".join(literal.text(marked.__getitem__) for literal in literals))
    seen = {kind for state in states for kind in language.kinds(state, state.actions)}
    counts: dict[int, int] = {}
    for kind in sorted(range(len(language.roots)), key=lambda kind: kind not in seen):
        if sum(counts.values()) > ENOUGH_TESTS:
            break
        cases = [Case(state, actions[:10]) for state, actions in language.cases(states, kind)]
        candidates = language.candidates(scope := Scope.of(language.roots[kind]), cases)
        language.pack(scope, candidates).cover(cases)
        counts[kind] = len(candidates)
    report.candidates = {language.roots[k].head.text(letter): counts[k] for k in sorted(counts)}
    report.untried = len(language.roots) - len(counts)
