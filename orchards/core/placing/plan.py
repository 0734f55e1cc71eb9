"""The trees that fruit may be placed on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from detection.arrays import Array

LONE_CROWN_M, WIDEST_CROWN_M, NARROWEST_CROWN_M = 3, 6, 0.25  # radii


def xy(places: Array) -> Array:
    return np.stack([places.real, places.imag], -1)


def unit(steps: Array) -> Array:
    return steps * (1 / np.maximum(np.abs(steps), 1e-12))


@dataclass(frozen=True)
class Plan:
    sites: Array  # NaN for a tree with no coordinates
    blocks: Array
    rows: Array  # a number that only the trees of one row share, or -1 where there are no rows
    positions: Array  # in the row, or NaN
    is_standing: Array
    directions: Array  # of the block's rows as it states them, or NaN

    @cached_property
    def located(self) -> Array:
        return np.flatnonzero(~np.isnan(self.sites))

    @cached_property
    def index(self) -> KDTree:
        return KDTree(xy(self.sites[self.located]))

    @cached_property
    def standing(self) -> Array:
        return self.located[self.is_standing[self.located]]

    @cached_property
    def _standing_index(self) -> KDTree:
        return KDTree(xy(self.sites[self.standing]))

    def nearest(self, places: Array) -> tuple[Array, Array]:
        """The nearest standing tree to each place, and how many crown radii away it is."""
        metres, found = self._standing_index.query(xy(places))
        return self.standing[found], metres / self.crowns_m[self.standing[found]]

    @cached_property
    def crowns_m(self) -> Array:
        """The radius that each tree has room for: half its block's usual spacing."""
        crowns = np.full(len(self.sites), float(LONE_CROWN_M))
        apart_m, blocks = self.index.query(self.index.data, [2])[0][:, 0], self.blocks[self.located]
        for block in np.unique(blocks) if len(blocks) > 1 else []:
            crowns[self.blocks == block] = np.median(apart_m[blocks == block]) / 2
        return np.clip(crowns, NARROWEST_CROWN_M, WIDEST_CROWN_M)

    @cached_property
    def alongs(self) -> Array:
        """The way each tree's row runs there, which may bend; NaN with no row. Side a is on its left."""
        alongs = self.directions.copy()
        in_rows = self.located[self.rows[self.located] >= 0]
        in_rows = in_rows[np.argsort(self.rows[in_rows], kind="stable")]
        for row in np.split(in_rows, np.flatnonzero(np.diff(self.rows[in_rows])) + 1):
            if len(row) > 1:
                row = self.in_order(row)
                at = np.arange(len(row))
                along = unit(self.sites[row[np.minimum(at + 2, at[-1])]] - self.sites[row[np.maximum(at - 2, 0)]])
                alongs[row] = -along if (along * self.directions[row].conj()).real.sum() < 0 else along
        return alongs

    def in_order(self, row: Array) -> Array:
        """By position, or else as they stand, starting from the end nearer the first listed."""
        if not np.isnan(self.positions[row]).any():
            return row[np.argsort(self.positions[row], kind="stable")]
        if np.isnan(self.sites[row]).any():
            return row
        end = self.sites[row][np.argmax(np.abs(self.sites[row] - self.sites[row[0]]))]
        return row[np.argsort(-np.abs(self.sites[row] - end), kind="stable")]

    def only(self, trees: Array) -> "Plan":
        """The same trees, of which only these have a place."""
        sites = np.full(len(self.sites), np.nan, complex)
        sites[trees] = self.sites[trees]
        return Plan(sites, self.blocks, self.rows, self.positions, self.is_standing, self.directions)
