"""What a labeller hands to a policy class."""

from collections.abc import Sequence
from typing import NamedTuple

from rrl.arrays import Bits, Floats
from rrl.induction.tree import Tree
from rrl.policy.paired import Objective
from rrl.world import State


class Labels(NamedTuple):
    """An *example* is a state and one of its `actions`, which need not be all the legal ones."""

    states: list[State]
    values: Floats
    """For each example, its estimated return."""
    regrets: Floats
    """For each example, what it loses against the best: about 1 for a poor move, and at most 4."""
    trust: Floats
    """For each example, how much evidence is behind those."""
    weights: Floats
    """For each state, how much it matters."""
    on_path: Bits
    """For each state, whether best play from a start leads through it."""
    objective: Objective
    noise: float
    """A regret too small to learn from."""
    depth: int
    """The most literals in a test that so much evidence supports."""
    has_gaps: bool = False
    """Whether much is untried, so that the regrets may miss a difference."""
    q_tree: Tree | None = None
    """If the labeller has fitted one already."""
    derives: bool = False
    """Whether there is evidence enough for derived features."""
    may_derive: bool = False
    """Whether there is, or will be if plain conditions fall short."""
    least_price: float = 0
    """Of a test, in fitting: among few noisy labels, one that helps a little may do so by luck."""
    lenient: Floats | None = None
    """Regrets that forgive a move towards any lasting progress, though not the shortest way."""
    planned: Sequence[State] = ()
    """States on plans for larger problems. They have no labels."""
