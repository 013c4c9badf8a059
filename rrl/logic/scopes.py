"""The variables that a test may use, and what binds them."""

from msgspec import Struct

from rrl.logic.literals import Atom, Test, renumbered, variables


class Root(Struct, frozen=True, cache_hash=True, omit_defaults=True):
    """What every test may use: a query with one solution in each state, and a head.

    The head matches the subject of an example, which for a Q-tree is an action.
    """

    query: Test
    head: Atom
    types: tuple[str, ...]
    """The type of each of their variables."""
    held: Test = ()
    """ACE's `root/1`, which may have many solutions: a yes-branch above the whole tree."""
    held_types: tuple[str, ...] = ()


class Scope(Struct, frozen=True, cache_hash=True):
    """A place in a tree: the root, and the tests that held on the way down."""

    root: Root
    held: Test
    types: tuple[str, ...]
    sources: tuple[int, ...] = ()
    """The rmodes used so far."""

    @classmethod
    def of(cls, root: Root) -> "Scope":
        return cls(root, root.held, root.types + root.held_types)

    def extended(self, test: Test, types: tuple[str, ...] = (), source: int = 0) -> "Scope":
        """Return the scope of the yes-branch of `test`, whose new variables have these types."""
        sources = (*self.sources, source) if source else self.sources
        return Scope(self.root, self.held + test, self.types + types, sources)

    def closed(self, test: Test) -> Test:
        """Return a test that means the same here, and needs only the root.

        In TILDE a test holds if it has a solution together with the yes-branch above it.
        Only the literals linked to it by variables outside the root can matter. The result is
        in a standard form, so it also serves as a key under which to cache results.
        """
        fixed = len(self.root.types)
        linked = {v for v in variables(test) if v >= fixed}
        if not linked:
            return test
        size = 0
        while size != len(linked):
            size = len(linked)
            for literal in self.held:
                if not linked.isdisjoint(literal.variables):
                    linked.update(v for v in literal.variables if v >= fixed)
        needed = [literal for literal in self.held if not linked.isdisjoint(literal.variables)]
        return renumbered([*needed, *test], fixed)

    def opened(self, closed: Test) -> Test:
        """Return a test that needs only the root, with new variables that are new here too."""
        return renumbered(closed, len(self.root.types), len(self.types))


def pair_type(first: str, second: str) -> str:
    """Return the type of the objects `A-B`. Two arguments of an action make one, side by side."""
    return f"{first}-{second}"
