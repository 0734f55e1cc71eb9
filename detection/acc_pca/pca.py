"""The paper's appendix, equations 24 to 27."""

from typing import NamedTuple, Self

import numpy as np

from detection.arrays import Array


class Axes(NamedTuple):
    mean: Array
    rows: Array  # [A]: the eigenvectors, by falling eigenvalue
    spread: Array  # the square root of each eigenvalue

    @classmethod
    def of(cls, samples: Array) -> Self:
        """From the covariance matrix of (n, channels) samples (eqs. 24 and 25)."""
        variances, vectors = np.linalg.eigh(np.cov(samples.T))
        spread = np.sqrt(np.maximum(variances[::-1], 1e-6))
        return cls(*(part.astype(np.float32) for part in (samples.mean(0), vectors.T[::-1], spread)))

    def project(self, samples: Array) -> Array:
        """Equation 26."""
        return (samples - self.mean) @ self.rows.T

    def restore(self, projected: Array) -> Array:
        """Equation 27. [A] is orthonormal, so its inverse is its transpose."""
        return projected @ self.rows + self.mean

    def standard(self, samples: Array) -> Array:
        """Projected, in standard deviations of the target."""
        return self.project(samples) / self.spread
