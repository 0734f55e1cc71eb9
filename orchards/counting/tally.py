"""The counts of trees whose photos or videos are labelled."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from django.db.models import Q
from django.db.models.functions import Coalesce

from detection import correcting
from detection.arrays import Array
from detection.detections import Detections
from detection.linking.distinct import Linked
from orchards.core.readiness import distribution
from orchards.models import Analysis, TreeCount

FRAMES_SHOWN = 6


class Candidate(NamedTuple):
    tree: int
    side: str
    ripeness: Array
    frames: list[int]


def tally(analysis: Analysis, trees: set[int]) -> None:
    """Count these trees again. The caller holds the run's lock.

    What isn't linked may show the same fruit, so the fullest photo or linked stretch stands for a side.
    """
    results = analysis.frame_results.filter(frame__of_pass__tree__in=trees)
    frames = list(
        results.order_by("frame__file__sha256").values_list(
            "frame__of_pass__tree",
            "frame__of_pass__side",
            Coalesce("corrected", "detections"),
            "frame",
            "unusable",
            "frame__of_pass__video",
        )
    )
    photos = [
        Candidate(tree, side, correcting.standing(Detections.unpack(packed)).ripeness, [frame])
        for tree, side, packed, frame, unusable, video in frames
        if not unusable and not video
    ]
    candidates = sorted([*stretches(analysis, trees), *photos], key=lambda candidate: -len(candidate.ripeness))
    fullest = {(candidate.tree, candidate.side): candidate for candidate in reversed(candidates)}
    taken = Counter((tree, side) for tree, side, *_ in frames)
    labelled = analysis.tree_counts.filter(by_label=True, tree__in=trees).values_list("id", "tree", "side")
    if unseen := [id for id, tree, side in labelled if (tree, side) not in fullest]:
        TreeCount.objects.filter(id__in=unseen).delete()
    TreeCount.objects.bulk_create(
        [
            TreeCount(
                analysis=analysis,
                tree_id=tree,
                block_id=analysis.run.block_id or 0,  # only a run with a block has labels
                side=side,
                fruit=len(ripeness),
                ripeness=distribution(ripeness).tobytes(),
                photos=taken[tree, side],
                photos_used=len(used),
                frames=used[:: -(-len(used) // FRAMES_SHOWN)],
                by_label=True,
            )
            for tree, side, ripeness, used in fullest.values()
        ],
        update_conflicts=True,
        unique_fields=["analysis", "tree", "side"],
        update_fields=["fruit", "ripeness", "photos", "photos_used", "frames", "by_label", "updated_at"],
    )


def stretches(analysis: Analysis, trees: set[int]) -> Iterator[Candidate]:
    results = analysis.pass_results.filter(of_pass__tree__in=trees).exclude(
        Q(of_pass__video__error__gt="") | Q(of_pass__video__is_cut_short=True)
    )
    for tree, side, packed, frames in results.order_by("of_pass").values_list(
        "of_pass__tree", "of_pass__side", "linked", "frames"
    ):
        if frames:
            linked = Linked.unpack(packed)
            in_fullest = linked.frames["stretch"] == linked.fruit_by_stretch.argmax()
            ripeness = linked.counted["ripeness"][in_fullest[linked.counted["frame"]]]
            yield Candidate(tree, side, ripeness, np.array(frames)[in_fullest].tolist())
