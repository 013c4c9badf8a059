"""Linear regression on what sets a state's options apart, rather than on their values."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rrl.arrays import Bits, Floats, Indices

BAND = 0.7
"""An option's weight falls by 1/e for each BAND x the mean lead of the best over the second."""
_FARTHEST, _RIDGE = 9, 1e-9


@dataclass(frozen=True)
class Options:
    """A few actions of each state. Arrays have a row for each state, a column for each action."""

    rows: Indices
    """Of the feature matrix."""
    kinds: Indices
    """The root of each, or -1 where a state has no more."""
    numbers: Floats
    """For each, a 1 and then its numeric features."""
    values: Floats
    counts: Floats
    """The observations behind each value."""

    @property
    def matters(self) -> Bits:
        """Whether the options of each state differ in value."""
        return np.asarray(((self.values != self.values[:, :1]) & (self.kinds >= 0)).any(axis=1))

    def value_of(self, scores: Floats) -> Floats:
        """Return what the best-scored option of each state is worth; the mean, if several tie."""
        scores = np.where(self.kinds >= 0, scores, -np.inf)
        best = scores >= scores.max(axis=1, keepdims=True) - 1e-9 * np.abs(self.values).max()
        return np.asarray(np.average(self.values, axis=1, weights=best))

    def weights(self, scores: Floats) -> Floats:
        """Favour the options that compete for first place: a line cannot fit all the others too."""
        scores = np.where(self.kinds >= 0, scores, -np.inf)
        gaps = scores.max(axis=1, keepdims=True) - scores
        lead = np.sort(gaps, axis=1)[:, 1].mean()
        if lead <= 1e-9 * np.abs(self.values).max():
            return self.counts
        return np.asarray(self.counts * np.exp(-np.minimum(gaps / (BAND * lead), _FARTHEST)))


class Fit(NamedTuple):
    coefficients: Floats
    scores: Floats
    residuals: Floats
    """Flat, and scaled as by `Regression.centred`."""


class Regression:
    """Weighted least squares, with a free constant for each state. Columns lie along axis 0."""

    def __init__(self, options: Options, weights: Floats) -> None:
        self.weights = weights
        self._shares = weights / weights.sum(axis=1, keepdims=True)
        self._roots = np.sqrt(weights)
        self._target = self.centred(options.values[None])[0]

    def differences(self, columns: Floats) -> Floats:
        """Take each state's mean from its options; exactly 0 where they are all equal."""
        columns = columns - columns[:, :, :1]
        return np.asarray(columns - np.einsum("csk,sk->cs", columns, self._shares)[:, :, None])

    def centred(self, columns: Floats) -> Floats:
        return (self.differences(columns) * self._roots).reshape(len(columns), self.weights.size)

    def fit(self, columns: Floats) -> Fit:
        design = self.centred(columns)
        coefficients = solve(design @ design.T, design @ self._target)
        scores = np.tensordot(coefficients, columns, 1)
        return Fit(coefficients, scores, self._target - coefficients @ design)

    def gains(self, columns: Floats, fit: Fit, extra: Floats) -> Floats:
        """Return the fall in the sum of squares from adding each `extra` column to a fit."""
        design, added = self.centred(columns), self.centred(extra)
        shared = design @ added.T
        whole = np.einsum("cn,cn->c", added, added)
        new = whole - (shared * solve(design @ design.T, shared)).sum(axis=0)
        return np.asarray((added @ fit.residuals) ** 2 / np.where(new > 1e-6 * whole, new, np.inf))

    def evidence(self, old: Fit, new: Fit) -> float:
        """Return t squared for the improvement, whether or not all states are equally noisy."""
        if old.residuals @ old.residuals <= 1e-12 * (self._target @ self._target):
            return 0.0
        each = ((old.residuals - new.residuals) * old.residuals).reshape(self.weights.shape).sum(1)
        return float(each.sum() ** 2 / (each @ each)) if each.any() else 0.0


def mean_and_error(differences: Floats) -> tuple[float, float]:
    """Return the mean of a sample, and its standard error.

    >>> mean_and_error(np.array([1.0, 3.0, 1.0, 3.0]))
    (2.0, 0.5)
    """
    return float(differences.mean()), float(differences.std() / len(differences) ** 0.5)


def solve(gram: Floats, right: Floats) -> Floats:
    """Solve normal equations, even if some columns are empty or repeat others."""
    ridge = np.where(gram.diagonal() > 0, _RIDGE * gram.diagonal(), 1)
    return np.asarray(np.linalg.solve(gram + np.diag(ridge), right), np.float64)
