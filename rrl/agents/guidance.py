"""G-RRL: learning from given traces as well as from experience (Table 5 of the overview)."""

from collections.abc import Sequence
from dataclasses import dataclass

from rrl.settings import Settings, setting
from rrl.world import Episode


@dataclass(frozen=True, kw_only=True)
class Guidance(Settings):
    guide_every: int = setting(
        3, "own episodes between replays of one trace; 0 gives them at the start only"
    )
    guide_first: bool = setting(True, "give every trace before the first episode, as well")

    def due(self, traces: Sequence[Episode], episodes: int) -> Sequence[Episode]:
        """Return the traces to learn from once the agent has played this many episodes."""
        if episodes == 0 and (self.guide_first or not self.guide_every):
            return traces
        if traces and self.guide_every and episodes % self.guide_every == 0:
            return [traces[episodes // self.guide_every % len(traces)]]
        return []
