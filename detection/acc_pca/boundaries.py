"""Ways to draw the boundary of the target's features, on their principal axes.

A boundary scores each pixel, higher the further inside it lies. Its size is the threshold on that
score, which `fitting` chooses.
"""

from typing import NamedTuple, Self

import numpy as np

from detection.arrays import Array

KINDS = ("box", "ellipsoid", "quadric")
FAR = 6  # standard deviations; further out, one pixel would outweigh all its neighbours


class Boundary(NamedTuple):
    kind: str
    form: Array  # a quadric's score is p·form·p, where p is the features followed by 1

    @classmethod
    def fit(cls, kind: str, points: Array, is_target: Array) -> Self:
        """Box and ellipsoid know only the target. The quadric is a logistic regression against the background too."""
        form = np.zeros((points.shape[1] + 1,) * 2, np.float32)
        if kind == "quadric":
            from sklearn.linear_model import LogisticRegression

            padded, (rows, columns) = with_one(points), np.triu_indices(len(form))
            terms = (padded[:, rows] * padded[:, columns]).astype(float)
            regression = LogisticRegression(C=0.1, fit_intercept=False, solver="newton-cholesky")
            form[rows, columns] = regression.fit(terms, is_target).coef_[0]
        return cls(kind, form)

    def scores(self, points: Array) -> Array:
        if self.kind == "box":
            return -np.minimum(np.maximum.reduce(list(np.abs(points).T)), FAR)
        if self.kind == "ellipsoid":
            return -np.minimum(np.sqrt(np.einsum("ij,ij->i", points, points)), FAR)
        padded = with_one(points)
        return np.tanh(np.einsum("ij,ij->i", padded @ self.form, padded) / 2)


def with_one(points: Array) -> Array:
    return np.column_stack([np.clip(points, -FAR, FAR), np.ones(len(points), points.dtype)])
