"""A bounded memory of episodes."""

from collections import Counter, deque
from collections.abc import Iterator
from typing import Any

from rrl.formats.records import typed
from rrl.world import Action, Episode, State, Transition


class Memory:
    """Forgets its oldest episodes first, and never a trace of guidance.

    Its size is the number of legal actions over all distinct states, since each needs a row of
    test results, plus the number of steps.
    """

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.tries: Counter[tuple[State, Action]] = Counter()
        self._own: deque[list[Transition]] = deque()
        self._traces: dict[tuple[Transition, ...], None] = {}
        self._uses: Counter[State] = Counter()
        self._size = 0

    def __iter__(self) -> Iterator[Transition]:
        for episode in (*self._traces, *self._own):
            yield from episode

    def starts(self) -> list[State]:
        return [steps[0].state for steps in (*self._traces, *self._own) if steps]

    def add(self, episode: Episode) -> None:
        self._own.append(episode.transitions)
        self._count(episode.transitions, 1)
        while self._size > self.capacity and len(self._own) > 1:
            self._count(self._own.popleft(), -1)

    def add_trace(self, trace: Episode) -> None:
        """A trace that is shown again is no new evidence."""
        if (steps := tuple(trace.transitions)) not in self._traces:
            self._traces[steps] = None
            self.tries.update((step.state, step.action) for step in steps)

    def _count(self, steps: list[Transition], sign: int) -> None:
        for state, action, _, _ in steps:
            was_known = state in self._uses
            _adjust(self._uses, state, sign)
            _adjust(self.tries, (state, action), sign)
            self._size += sign + len(state.actions) * ((state in self._uses) - was_known)

    def snapshot(self) -> dict[str, Any]:
        states: dict[State, int] = {}

        def numbered(steps: Any) -> list[Any]:
            return [
                [states.setdefault(s, len(states)), a, r, states.setdefault(t, len(states))]
                for s, a, r, t in steps
            ]

        episodes = {
            "own": list(map(numbered, self._own)),
            "traces": list(map(numbered, self._traces)),
        }
        return episodes | {"states": list(states)}

    def restore(self, data: dict[str, Any]) -> None:
        states = typed(data["states"], list[State])
        for name, keep in (("traces", self.add_trace), ("own", self.add)):
            for rows in data[name]:
                steps = [Transition(states[s], a, r, states[t]) for s, a, r, t in rows]
                if steps:
                    keep(Episode(steps[0].state, steps))


def _adjust(counts: Counter[Any], key: Any, change: int) -> None:
    counts[key] += change
    if not counts[key]:
        del counts[key]
