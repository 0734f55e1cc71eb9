"""From each photo's fruit to each tree's count."""

from django.db.models import Count, Window

from detection.detections import Detections
from orchards.core.readiness import distribution
from orchards.models import Analysis, Job, PassResult, Run, TreeCount


def tally(analysis: Analysis, passes: set[int]) -> None:
    """Count these passes again. The caller holds the run's lock.

    Photos of one side of a tree may show the same fruit, and they are not linked, so their sum
    could count it twice. The fullest photo stands for the side instead.
    """
    fullest = (
        analysis.frame_results.filter(frame__of_pass__in=passes, frame__of_pass__tree__isnull=False)
        .annotate(photos=Window(Count("id"), partition_by="frame__of_pass"))
        .order_by("frame__of_pass_id", "-fruit", "frame__file__sha256")
        .distinct("frame__of_pass_id")
        .values_list("frame__of_pass_id", "frame__of_pass__tree_id", "frame__of_pass__side", "detections", "photos")
    )
    results, counts = [], []
    for pass_id, tree_id, side, packed, photos in fullest:
        fruit = Detections.unpack(packed)
        results.append(PassResult(analysis=analysis, of_pass_id=pass_id, distinct_fruit=packed))
        ripeness = distribution(fruit.ripeness)
        counts.append(
            TreeCount(analysis=analysis, tree_id=tree_id, side=side, fruit=len(fruit), ripeness=ripeness, photos=photos)
        )
    PassResult.objects.bulk_create(
        results,
        update_conflicts=True,
        unique_fields=["analysis", "of_pass"],
        update_fields=["distinct_fruit", "updated_at"],
    )
    TreeCount.objects.bulk_create(
        counts,
        update_conflicts=True,
        unique_fields=["analysis", "tree", "side"],
        update_fields=["fruit", "ripeness", "photos", "updated_at"],
    )


def settle(run: Run) -> None:
    """A finished run with no jobs left is done. The caller holds its lock."""
    if (
        run.state == Run.State.PROCESSING
        and not Job.objects.filter(analysis__run=run, state__in=Job.UNFINISHED).exists()
    ):
        run.change(state=Run.State.DONE)
