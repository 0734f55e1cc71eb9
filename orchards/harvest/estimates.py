"""A block's yield, with what it rests on."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from detection.crops import CROPS
from orchards.core.calibration import ADVISED_HAND_COUNTS, Total, ratio_total, spread_sample
from orchards.core.scans import Scan
from orchards.counting.standing import Standing, TreeStanding
from orchards.harvest.pairing import Pair, pairs
from orchards.models import HandCount


class Basis(TextChoices):
    SEEN = "seen", _("not calibrated")
    CARRIED = "carried", _("calibration carried over")
    CALIBRATED = "calibrated", _("calibrated")


@dataclass(frozen=True)
class Estimate:
    standing: Standing

    @cached_property
    def seen(self) -> int:
        return sum(scan.fruit for _, scan in self.standing.scanned)

    @cached_property
    def seen_kg(self) -> float:
        return sum(scan.fruit * entry.weight_g for entry, scan in self.standing.scanned) / 1000

    @property
    def trees_scanned(self) -> int:
        return len(self.standing.scanned)

    @property
    def scanned_on(self) -> date | None:
        latest = max((scan.captured_at for _, scan in self.standing.scanned), default=None)
        return latest and self.standing.block.farm.day_of(latest)

    @cached_property
    def kind(self) -> tuple[bool, int] | None:
        """The usual kind of scan. One factor can't fit another kind, so those trees are filled in as if unscanned."""
        kinds = Counter(scan.kind for _, scan in self.standing.scanned)
        return max(kinds, key=lambda kind: (kinds[kind], kind), default=None)

    @cached_property
    def alike(self) -> list[tuple[TreeStanding, Scan]]:
        return [(entry, scan) for entry, scan in self.standing.scanned if scan.kind == self.kind]

    @property
    def seen_per_tree(self) -> float:
        return sum(scan.fruit for _, scan in self.alike) / len(self.alike)

    @cached_property
    def hand_counts(self) -> list[Pair]:
        return list(pairs(self.standing, self.kind))

    @cached_property
    def sample(self) -> list[Pair]:
        return [pair for pair in self.hand_counts if not pair.unused]

    @property
    def is_carried(self) -> bool:
        return not all(pair.is_current for pair in self.sample)

    @cached_property
    def total(self) -> Total | None:
        return ratio_total(
            seen=np.array([scan.fruit for _, scan in self.alike]),
            camera=np.array([pair.scan.fruit for pair in self.sample if pair.scan]),
            hand=np.array([pair.hand.fruit for pair in self.sample]),
            trees=self.bearing_trees,
            outright=not self.is_carried and all(pair.hand.method == HandCount.Method.WHOLE for pair in self.sample),
        )

    @property
    def per_m2_for_each_seen(self) -> float | None:
        """What turns a count into a density, once quadrats have given a factor and the area of a section."""
        areas = [
            pair.hand.measurements["section_m2"] for pair in self.sample if pair.hand.method == HandCount.Method.QUADRAT
        ]
        return self.total.factor / float(np.mean(areas)) if self.total and areas else None

    @property
    def basis(self) -> Basis:
        return Basis.SEEN if not self.total else Basis.CARRIED if self.is_carried else Basis.CALIBRATED

    @property
    def bearing_trees(self) -> int:
        return max(self.standing.bearing_trees or 0, self.trees_scanned)

    @property
    def trees(self) -> int:
        """How many the figures cover."""
        return self.bearing_trees if self.total else self.trees_scanned

    @property
    def is_whole_block(self) -> bool:
        return self.standing.bearing_trees is not None and self.trees == self.bearing_trees

    @property
    def weight_g(self) -> float:
        return 1000 * self.seen_kg / self.seen if self.seen else CROPS[self.standing.block.crop].weight_g

    @property
    def weight_is_farms_own(self) -> bool:
        return all(entry.cultivar and entry.cultivar.weight_is_farms_own for entry, _ in self.standing.scanned)

    @property
    def kg(self) -> float | None:
        return self.weighed(self.total and self.total.fruit)

    @property
    def low_kg(self) -> float | None:
        return self.weighed(self.total and self.total.low)

    @property
    def high_kg(self) -> float | None:
        return self.weighed(self.total and self.total.high)

    def weighed(self, fruit: float | None) -> float | None:
        return None if fruit is None else fruit * self.weight_g / 1000

    @cached_property
    def trees_to_count(self) -> list[TreeStanding]:
        """The rest of an advised sample, spread from light trees to heavy."""
        counted = {pair.hand.tree_id for pair in self.sample}
        chosen = spread_sample(np.array([scan.fruit for _, scan in self.alike]), ADVISED_HAND_COUNTS)
        left = [self.alike[index][0] for index in chosen if self.alike[index][0].tree.id not in counted]
        return [
            left[index] for index in spread_sample(np.arange(len(left)), max(0, ADVISED_HAND_COUNTS - len(counted)))
        ]
