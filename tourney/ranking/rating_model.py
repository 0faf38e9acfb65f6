"""The likelihood behind the ratings, its maximum, and the covariance of that maximum.

The parameters are k ratings followed by the first move's advantage, all in logits. Each pairing of
a first and a second engine has a lead, which is linear in them: `lead = X·theta`. Fixed ratings
are held as they are. A group that has none is held by its mean, at zero.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from tourney.ranking.arrays import Floats, Ints

_PRIOR_DRAWS = 0.5
"""Imaginary draws for each engine, spread over its games. They keep a 100% score finite."""
_PRIOR_ADVANTAGE = 0.25
"""The precision, in logits, of a prior that fixes the advantage where the games cannot."""
_LARGEST_DENSE = 400
"""Up to this many engines, dense matrices take less time than importing scipy does."""
_ROWS_AT_ONCE = 128
_MOST_STEPS = 500
_LONGEST_STEP = 4.0
"""In logits. Far from the maximum the likelihood is nearly straight, and Newton's step is huge."""
_LEAST_CURVATURE = 1e-9
"""Of a game. Fixed ratings can put two engines so far apart that it would round to nothing."""


class RatingModel:
    def __init__(
        self,
        k: int,
        first: Ints,
        second: Ints,
        points: Floats,
        games: Floats,
        advantage: bool,
        fixed: Mapping[int, float],
    ) -> None:
        """`points` are the first engine's in each pairing."""
        self.k, self.first, self.second, self.games = k, first, second, games
        self._fixed = np.array(list(fixed), dtype=np.int64)
        # Fixed ratings are on one scale, which links them as games would.
        self.group = _groups(
            k, np.append(first, self._fixed[1:]), np.append(second, self._fixed[:-1])
        )
        self.is_anchored = self.group == (self.group[self._fixed[0]] if fixed else -1)
        self._share_of_mean = ~self.is_anchored / np.bincount(self.group)[self.group]
        self._is_free = np.bincount(self._fixed, minlength=k + 1) == 0
        self._start = np.zeros(k + 1)
        if fixed:
            self._start[:-1][self.is_anchored] = np.mean(list(fixed.values()))
            self._start[self._fixed] = list(fixed.values())
        self._advantage = float(advantage)
        totals = np.bincount(first, games, k) + np.bincount(second, games, k)
        self._prior = _PRIOR_DRAWS * games * (1 / totals[first] + 1 / totals[second]) / 2
        self._points, self._weight = points + self._prior / 2, games + self._prior

    def expected(self, theta: Floats) -> Floats:
        score: Floats = (1 + np.tanh(self._lead(theta) / 2)) / 2
        return score

    def solve(self) -> Floats:
        """Newton's method, halving any step that overshoots."""
        theta = self._start
        for _ in range(_MOST_STEPS):
            p = self.expected(theta)
            slope = self._by_parameter(self._points - self._weight * p) - self._penalty(theta)
            step = self._newton_step(self._curvature(p), slope * self._is_free)
            step /= max(1.0, np.abs(step).max() / _LONGEST_STEP)
            loss = self._loss(theta) * (1 + 1e-12)
            while self._loss(theta + step) > loss and np.abs(step).max() > 1e-7:
                step /= 2
            theta = theta + step
            if np.abs(step).max() < 1e-6:
                break
        return theta

    def covariance(self, theta: Floats, scatter: Floats) -> "Covariance":
        """`scatter` is each pairing's sum of squared residuals."""
        curvature = self._curvature(self.expected(theta))
        hessian = self._hessian(curvature)
        invert = np.linalg.inv if self.k <= _LARGEST_DENSE else _invert_in_place
        inverse = np.asarray(invert(hessian), np.float64)
        inverse[self._fixed, self._fixed] = 0.0
        own = inverse.diagonal()
        gaps = own[self.first] + own[self.second] - 2 * inverse[self.first, self.second]
        # The prior's share keeps a handful of identical results from looking exact. A pairing that
        # alone links two sets of engines has a leverage of 1, and gets as much as a lone engine's.
        unseen = np.maximum(self._prior / 2, curvature * gaps * _PRIOR_DRAWS / 4)
        order = np.lexsort((-theta[:-1], self.group))
        return Covariance(inverse, self._outer(scatter + unseen), order)

    def _curvature(self, expected: Floats) -> Floats:
        curvature: Floats = self._weight * np.maximum(expected * (1 - expected), _LEAST_CURVATURE)
        return curvature

    def _newton_step(self, curvature: Floats, slope: Floats) -> Floats:
        if self.k <= _LARGEST_DENSE:
            return np.asarray(np.linalg.solve(self._hessian(curvature), slope), np.float64)
        from scipy.sparse import diags_array
        from scipy.sparse.linalg import LinearOperator, cg

        outer = self._outer(curvature)
        hessian = LinearOperator(
            outer.shape, lambda v: (outer @ v + self._penalty(v)) * self._is_free, dtype=float
        )
        diagonal = outer.diagonal() + np.append(self._share_of_mean, _PRIOR_ADVANTAGE)
        diagonal[self._fixed] = 1.0
        step: Floats = cg(hessian, slope, rtol=1e-6, M=diags_array(1 / diagonal))[0]
        return step

    def _lead(self, theta: Floats) -> Floats:
        lead: Floats = theta[self.first] - theta[self.second] + self._advantage * theta[-1]
        return lead

    def _loss(self, theta: Floats) -> float:
        lead = self._lead(theta)
        misfit = self._weight @ np.logaddexp(0, lead) - self._points @ lead
        return float(misfit + theta @ self._penalty(theta) / 2)

    def _penalty(self, theta: Floats) -> Floats:
        """The gradient of a penalty that holds each group's mean at zero, as no game decides it."""
        means = np.bincount(self.group, theta[:-1])[self.group] * self._share_of_mean
        return np.concatenate([means, _PRIOR_ADVANTAGE * theta[-1:]])

    def _by_parameter(self, values: Floats) -> Floats:
        """Xᵀ·values."""
        net = np.bincount(self.first, values, self.k) - np.bincount(self.second, values, self.k)
        return np.append(net, self._advantage * values.sum())

    def _outer(self, weights: Floats) -> Any:
        """Xᵀ·diag(weights)·X, which is sparse for a large field."""
        if self.k > _LARGEST_DENSE:
            from scipy.sparse import csr_array, diags_array

            k, shape = self.k, (self.k + 1, self.k + 1)
            ends = self.first.astype(np.int32), self.second.astype(np.int32)
            border = self._advantage * self._by_parameter(weights)
            last_column = np.arange(k, dtype=np.int32), np.full(k, k, dtype=np.int32)
            half = csr_array((-weights, ends), shape) + csr_array((border[:-1], last_column), shape)
            totals = np.bincount(self.first, weights, k) + np.bincount(self.second, weights, k)
            return half + diags_array(np.append(totals, border[-1])) + half.T
        matrix = np.zeros((self.k + 1, self.k + 1))
        matrix[self.first, self.second] = -weights
        matrix += matrix.T
        np.fill_diagonal(matrix, -matrix.sum(axis=1))
        matrix[-1] = matrix[:, -1] = self._advantage * self._by_parameter(weights)
        return matrix

    def _hessian(self, curvature: Floats) -> Floats:
        outer = self._outer(curvature)
        matrix: Floats = outer if self.k <= _LARGEST_DENSE else outer.toarray()
        for rows in _row_blocks(self.k):
            matrix[rows, :-1] += (self.group[rows, None] == self.group) * self._share_of_mean
        matrix[-1, -1] += _PRIOR_ADVANTAGE
        matrix[self._fixed] = matrix[:, self._fixed] = 0.0
        matrix[self._fixed, self._fixed] = 1.0
        return matrix


class Covariance:
    """The ratings' sandwich estimate, H⁻¹·S·H⁻¹.

    It is kept as its factors, because the product would double the memory of a large field.
    """

    def __init__(self, inverse_hessian: Floats, scatter: Any, order: Ints) -> None:
        """The gaps between neighbours in `order` come with the variances, at no further cost."""
        self._order = order
        self._inverse, self._scatter = inverse_hessian[:-1], scatter
        self.model_variances: Floats = self._inverse.diagonal()
        """From H⁻¹ alone, so they depend on who played whom and not on the luck of the results.

        All in a group with no fixed rating are too large by the same amount.
        """

    @property
    def variances(self) -> Floats:
        """Against the fixed ratings, or against the mean of the whole group."""
        return self._band[0]

    def model_gap_variances(self, engine: int, others: Ints) -> Floats:
        own = self.model_variances
        variances: Floats = own[engine] + own[others] - 2 * self._inverse[engine, others]
        return np.maximum(variances, 0.0)

    def variances_against(self, engines: Ints, reference: Ints) -> Floats:
        """Of each engine's rating less the mean of the reference's."""
        mean = self._mean_row(reference)
        scattered = self._scatter @ mean
        shared = [self._inverse[engines[rows]] @ scattered for rows in _row_blocks(len(engines))]
        variances: Floats = self.variances[engines] - 2 * np.concatenate(shared) + mean @ scattered
        return np.maximum(variances, 0.0)

    def gap_variances(self, ones: Ints, others: Ints) -> Floats:
        """Of the difference within each pair."""
        own, with_next = self._band
        place, shared = np.argsort(self._order), with_next[ones]
        apart = np.flatnonzero(place[others] != place[ones] + 1)
        for pairs in (apart[rows] for rows in _row_blocks(len(apart))):
            scattered = self._scatter @ self._columns(ones[pairs])
            shared[pairs] = np.einsum("ij,ij->j", self._columns(others[pairs]), scattered)
        variances: Floats = np.maximum(own[ones] + own[others] - 2 * shared, 0.0)
        return variances

    def matrix(self, engines: Ints, reference: Ints) -> Floats:
        """Of these engines' ratings less the mean of the reference's, if that has any."""
        rows = self._inverse[engines] - self._mean_row(reference)
        matrix: Floats = rows @ (self._scatter @ rows.T)
        return matrix

    def _mean_row(self, engines: Ints) -> Floats:
        total = np.zeros(self._inverse.shape[1])
        for rows in _row_blocks(len(engines)):
            total += self._inverse[engines[rows]].sum(axis=0)
        return total / max(len(engines), 1)

    @cached_property
    def _band(self) -> tuple[Floats, Floats]:
        """Each engine's variance, and its covariance with the next in the order."""
        own, with_next = np.zeros((2, len(self._order)))
        for rows in _row_blocks(len(self._order)):
            engines = self._order[rows.start : rows.stop + 1]
            columns = self._columns(engines)
            scattered = self._scatter @ columns
            own[engines] = np.einsum("ij,ij->j", columns, scattered)
            with_next[engines[:-1]] = np.einsum("ij,ij->j", columns[:, 1:], scattered[:, :-1])
        return np.maximum(own, 0.0), with_next

    def _columns(self, engines: Ints) -> Floats:
        return np.ascontiguousarray(self._inverse[engines].T)


def _row_blocks(k: int) -> list[slice]:
    return [slice(start, min(start + _ROWS_AT_ONCE, k)) for start in range(0, k, _ROWS_AT_ONCE)]


def _invert_in_place(matrix: Floats) -> Floats:
    """For a positive definite matrix. LAPACK gives one triangle, which is then mirrored."""
    from scipy.linalg import lapack

    factor, failed = lapack.dpotrf(matrix.T, clean=False, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("the ratings' Hessian is not positive definite")
    inverse: Floats = lapack.dpotri(factor, overwrite_c=True)[0].T
    for rows in _row_blocks(len(inverse)):
        corner = inverse[rows, rows]
        corner[:] = np.tril(corner) + np.tril(corner, -1).T
        inverse[rows, rows.stop :] = inverse[rows.stop :, rows].T
    return inverse


def _groups(k: int, first: Ints, second: Ints) -> Ints:
    """Labels each engine with the lowest index that games link it to."""
    label = np.arange(k)
    while (label[first] != label[second]).any():
        np.minimum.at(label, label[first], label[second])
        np.minimum.at(label, label[second], label[first])
        while (label != label[label]).any():
            label = label[label]
    return label
