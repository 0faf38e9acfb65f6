"""The likelihood behind the ratings, its maximum, and the covariance of that maximum.

The parameters are k ratings followed by the first move's advantage, all in logits. Each pairing of
a first and a second engine has a lead, which is linear in them: `lead = X·theta`.
"""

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


class RatingModel:
    def __init__(
        self, k: int, first: Ints, second: Ints, points: Floats, games: Floats, advantage: bool
    ) -> None:
        """`points` are the first engine's in each pairing."""
        self.k, self.first, self.second, self.games = k, first, second, games
        self.group = _groups(k, first, second)
        self._group_size = np.bincount(self.group)[self.group]
        self._advantage = float(advantage)
        totals = np.bincount(first, games, k) + np.bincount(second, games, k)
        self._prior = _PRIOR_DRAWS * games * (1 / totals[first] + 1 / totals[second]) / 2
        self._points, self._weight = points + self._prior / 2, games + self._prior

    def expected(self, theta: Floats) -> Floats:
        score: Floats = (1 + np.tanh(self._lead(theta) / 2)) / 2
        return score

    def solve(self) -> Floats:
        """Newton's method, halving any step that overshoots."""
        theta = np.zeros(self.k + 1)
        for _ in range(100):
            p = self.expected(theta)
            slope = self._by_parameter(self._points - self._weight * p) - self._penalty(theta)
            step = self._newton_step(self._weight * p * (1 - p), slope)
            loss = self._loss(theta) * (1 + 1e-12)
            while self._loss(theta + step) > loss and np.abs(step).max() > 1e-7:
                step /= 2
            theta = theta + step
            if np.abs(step).max() < 1e-6:
                break
        return theta

    def covariance(self, theta: Floats, scatter: Floats) -> "Covariance":
        """`scatter` is each pairing's sum of squared residuals."""
        p = self.expected(theta)
        hessian = self._hessian(self._weight * p * (1 - p))
        invert = np.linalg.inv if self.k <= _LARGEST_DENSE else _invert_in_place
        inverse = np.asarray(invert(hessian), np.float64)
        # The prior's share keeps a handful of identical results from looking exact.
        return Covariance(inverse, self._outer(scatter + self._prior / 2))

    def _newton_step(self, curvature: Floats, slope: Floats) -> Floats:
        if self.k <= _LARGEST_DENSE:
            return np.asarray(np.linalg.solve(self._hessian(curvature), slope), np.float64)
        from scipy.sparse import diags_array
        from scipy.sparse.linalg import LinearOperator, cg

        outer = self._outer(curvature)
        hessian = LinearOperator(outer.shape, lambda v: outer @ v + self._penalty(v), dtype=float)
        diagonal = outer.diagonal() + np.append(1 / self._group_size, _PRIOR_ADVANTAGE)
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
        means = np.bincount(self.group, theta[:-1])[self.group] / self._group_size
        return np.concatenate([means, _PRIOR_ADVANTAGE * theta[-1:]])

    def _by_parameter(self, values: Floats) -> Floats:
        """Xᵀ·values."""
        net = np.bincount(self.first, values, self.k) - np.bincount(self.second, values, self.k)
        return np.append(net, self._advantage * values.sum())

    def _outer(self, weights: Floats) -> Any:
        """Xᵀ·diag(weights)·X, which is sparse for a large field."""
        if self.k > _LARGEST_DENSE:
            from scipy.sparse import csr_array, diags_array

            n = len(weights)
            columns = np.column_stack([self.first, self.second, np.full(n, self.k)]).ravel()
            entries = np.tile([1, -1, self._advantage], n), columns, np.arange(0, 3 * n + 1, 3)
            x = csr_array(entries, shape=(n, self.k + 1))
            return (x.T @ (diags_array(weights) @ x)).tocsr()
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
            matrix[rows, :-1] += (self.group[rows, None] == self.group) / self._group_size
        matrix[-1, -1] += _PRIOR_ADVANTAGE
        return matrix


class Covariance:
    """The ratings' sandwich estimate, H⁻¹·S·H⁻¹.

    It is kept as its factors, because the product would double the memory of a large field.
    """

    def __init__(self, inverse_hessian: Floats, scatter: Any) -> None:
        self._inverse, self._scatter = inverse_hessian[:-1], scatter
        self.variances = np.zeros(len(self._inverse))
        for rows in _row_blocks(len(self._inverse)):
            block = np.ascontiguousarray(self._inverse[rows].T)
            self.variances[rows] = np.einsum("ij,ij->j", block, scatter @ block)

    def gap_variances(self, engine: int) -> Floats:
        """Of the difference between this engine's rating and each other's."""
        shared = self._inverse @ (self._scatter @ self._inverse[engine])
        variances: Floats = np.maximum(self.variances[engine] + self.variances - 2 * shared, 0.0)
        variances[engine] = 0.0
        return variances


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
