"""A vehicle's cameras."""

from typing import Any

from django.db import transaction

from orchards.counting.steps import place_season_again
from orchards.counting.tasks import wake_workers
from orchards.models import Camera, Rig

CAMERA_FIELDS = "name", "facing", "ahead_of_antenna_m", "right_of_antenna_m", "clock_ahead_s"
MOST_CAMERAS = 16


@transaction.atomic
def save_rig(*, rig: Rig, cameras: list[dict[str, Any]] | None) -> Rig:
    """With these cameras in place of its own. The season's runs are then placed again."""
    rig.save()
    if cameras is not None:
        rig.cameras.all().delete()
        Camera.objects.bulk_create(Camera(rig=rig, **camera) for camera in cameras)
        place_season_again(rig.farm, rig.runs.all())
        transaction.on_commit(wake_workers)
    return rig
