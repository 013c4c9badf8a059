"""What a labeller hands to a policy class."""

from collections.abc import Sequence
from typing import NamedTuple

from rrl.arrays import Bits, Floats
from rrl.induction.rule_search import NEGLIGIBLE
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
    price_share: float = 1
    """Of the usual price, where much of any list's regret is noise that no test can remove."""
    is_local: bool = False
    """Whether to prefer features near the action, since no larger case will catch others out."""
    unlike: Sequence[State] = ()
    """States of a new kind, on which features that have seemed the same may differ."""
    gains: Floats | None = None
    """For each example, what it gains on its state's mean. With these, tests may have weights."""
    floor: float = NEGLIGIBLE
    """A mean regret so small that a fit does not care to remove a share of it."""
    is_decisive: bool = False
    """Whether they tell close candidates apart better than play could."""
    lenient: Floats | None = None
    """Regrets that forgive a move towards any lasting progress, though not the shortest way."""
    planned: Sequence[State] = ()
    """States on plans for larger problems. They have no labels."""
