"""When a run was captured."""

from datetime import UTC, datetime, timedelta

from django.db.models import F, Max
from django.utils import timezone

from orchards.models import File, Frame, Run

CLOCKS_SET_SINCE = datetime(2005, 1, 1, tzinfo=UTC)  # a camera that lost its clock starts at 1970, 1980 or 2000
CLOCK_SLACK = timedelta(days=1)
ZONES_APART_S, WRITTEN_WITHIN_S = 900, 10


def is_believable(moment: datetime) -> bool:
    return CLOCKS_SET_SINCE <= moment <= timezone.now() + CLOCK_SLACK


def undo_clock_jumps(run: Run) -> None:
    """A computer with no battery learns the time at its first GPS fix. Frames from before that are moved with it.

    That is only right for a camera that takes its time from that computer, as its files' own dates show.
    """
    for jump in run.clock_jumps:
        early = Frame.objects.filter(
            file__run=run, file__modified_ms__range=(1000 * jump["from_s"], 1000 * jump["to_s"])
        )
        moved = []
        for frame, taken_at, modified_ms, kind in early.exclude(taken_at=None).values_list(
            "id", "taken_at", "file__modified_ms", "file__kind"
        ):
            late_s = (modified_ms or 0) / 1000 - (taken_at.timestamp() if taken_at else 0)
            off_s = abs((late_s + ZONES_APART_S / 2) % ZONES_APART_S - ZONES_APART_S / 2)
            if abs(late_s) < CLOCK_SLACK.total_seconds() and (kind == File.Kind.VIDEO or off_s < WRITTEN_WITHIN_S):
                moved.append(frame)
        Frame.objects.filter(id__in=moved).update(taken_at=F("taken_at") + timedelta(seconds=jump["by_s"]))


def date_by_frames(run: Run) -> None:
    believable = Frame.objects.filter(file__run=run, taken_at__range=(CLOCKS_SET_SINCE, timezone.now() + CLOCK_SLACK))
    date_unless_stated(run, believable.aggregate(time=Max("taken_at"))["time"])


def date_unless_stated(run: Run, moment: datetime | None) -> None:
    if moment and is_believable(moment) and not run.captured_at_is_stated:
        run.change(captured_at=moment)
