"""When a run was captured."""

from datetime import UTC, datetime, timedelta

from django.db.models import Max
from django.utils import timezone

from orchards.models import Frame, Run

CLOCKS_SET_SINCE = datetime(2005, 1, 1, tzinfo=UTC)  # a camera that lost its clock starts at 1970, 1980 or 2000
CLOCK_SLACK = timedelta(days=1)


def is_believable(moment: datetime) -> bool:
    return CLOCKS_SET_SINCE <= moment <= timezone.now() + CLOCK_SLACK


def date_by_frames(run: Run) -> None:
    believable = Frame.objects.filter(file__run=run, taken_at__range=(CLOCKS_SET_SINCE, timezone.now() + CLOCK_SLACK))
    date_unless_stated(run, believable.aggregate(time=Max("taken_at"))["time"])


def date_unless_stated(run: Run, moment: datetime | None) -> None:
    if moment and is_believable(moment) and not run.captured_at_is_stated:
        run.change(captured_at=moment)
