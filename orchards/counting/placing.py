"""A job of placing a run's fruit on the register's trees."""

from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from detection.crops import CROPS
from detection.linking.distinct import Linked
from orchards.core.placing.passes import Filmed, Mount
from orchards.core.placing.place import place
from orchards.core.readiness import distribution
from orchards.core.tracks import Track, fixes_in
from orchards.counting.coverage import placing_of
from orchards.counting.steps import mark_changed
from orchards.models import Analysis, Camera, File, Frame, Pass, PassResult, Run, TreeCount
from orchards.register.plans import Planned, planned
from orchards.runs.dating import date_unless_stated


class Placing(NamedTuple):
    results: list[PassResult]
    counts: list[TreeCount]
    ended_at: datetime | None  # by the track's clock


def place_run(analysis: Analysis) -> Placing:
    run, crop = analysis.run, analysis.detector.crop
    results = list(analysis.pass_results.filter(of_pass__tree=None).select_related("of_pass").order_by("of_pass"))
    results, track = [result for result in results if result.frames], track_of(run)
    passes = [filmed(result, mount_of(result.of_pass, run, crop), track) for result in results]
    positions = np.vstack([track.coordinates if track else np.zeros((0, 2)), *(one.coordinates for one in passes)])
    trees = planned([run.block] if run.block else list(run.farm.blocks.filter(crop=crop)), positions)
    passes = [along_row(one, result.of_pass, trees) for one, result in zip(passes, results, strict=True)]
    placed, sides = place(passes, track, trees.plan, trees.plane)

    counts, shown = [], {frame for seen in sides for frame in seen.frames}
    for seen in sides:
        frames = [results[number].frames[frame] for number, frame in seen.frames]
        fruit = {"fruit": len(seen.ripeness), "ripeness": distribution(seen.ripeness).tobytes(), "by_label": False}
        photos = {"photos": len(frames), "photos_used": len(frames), "frames": frames[:1]}
        tree = {"tree_id": trees.ids[seen.tree], "block_id": int(trees.plan.blocks[seen.tree])}
        counts.append(TreeCount(analysis=analysis, **tree, side=seen.side, **fruit, **photos))
    ends_s = []
    for number, (result, one, outcome) in enumerate(zip(results, passes, placed, strict=True)):
        unused = sum((number, frame) not in shown for frame in np.flatnonzero(one.linked.frames["is_kept"]).tolist())
        result.placing = placing_of(result, outcome, trees.plane, one.by_order, unused)._asdict()
        if track and outcome.clock_ahead_s is not None and not np.isnan(outcome.frame_places).all():
            ends_s.append(one.times_s[-1] - outcome.clock_ahead_s)
    return Placing(results, counts, datetime.fromtimestamp(max(ends_s), UTC) if ends_s else None)


def store_placing(analysis: Analysis, run: Run, placing: Placing) -> None:
    mark_changed(run, is_settled=False)  # the blocks that it leaves
    analysis.tree_counts.filter(by_label=False).delete()
    TreeCount.objects.bulk_create(placing.counts, 2000, ignore_conflicts=True)  # a label outranks a position
    PassResult.objects.bulk_update(placing.results, ["placing"])
    date_unless_stated(run, placing.ended_at)


def track_of(run: Run) -> Track | None:
    """Where two files cover the same time, the one sent later stands."""
    fixes = np.zeros((0, 4))
    for file in run.files.filter(kind=File.Kind.TRACK, error="").order_by("id"):
        with file.original.open() as content:
            later = np.array(fixes_in(file.name, content.read()))
        fixes = np.vstack([fixes[(fixes[:, 0] < later[:, 0].min()) | (fixes[:, 0] > later[:, 0].max())], later])
    return Track.of(fixes) if len(fixes) else None


def mount_of(of_pass: Pass, run: Run, crop: str) -> Mount:
    """The rig's camera that the pass or a folder of it is named for, or its only one. A name can be a facing too."""
    path = PurePosixPath(of_pass.video.name).with_suffix("") if of_pass.video else PurePosixPath(of_pass.folder)
    names = [name.casefold() for name in (of_pass.camera, *reversed(path.parts))]
    cameras = {camera.name.casefold(): camera for camera in Camera.objects.filter(rig=run.rig_id)}
    named = [cameras[name] for name in names if name in cameras] or (
        list(cameras.values()) if len(cameras) == 1 else []
    )
    for camera in named[:1]:
        ahead_s = camera.clock_ahead_s if of_pass.clock_ahead_s is None else of_pass.clock_ahead_s
        return Mount(camera.facing, camera.ahead_of_antenna_m, camera.right_of_antenna_m, ahead_s)
    usual = "" if CROPS[crop].is_fruit else Camera.Facing.DOWN
    return Mount(next((name for name in names if name in Camera.Facing.values), usual), 0, 0, of_pass.clock_ahead_s)


def filmed(result: PassResult, mount: Mount, track: Track | None) -> Filmed:
    fields = "offset_s", "lat", "lon", "heading_deg", "look_deg", "is_rtk"
    frames = {
        frame: (taken_at and taken_at.timestamp(), *rest)
        for frame, taken_at, *rest in Frame.objects.filter(of_pass=result.of_pass).values_list(
            "id", "taken_at", *fields
        )
    }
    values = np.array([frames[frame] for frame in result.frames], float)
    times_s, offsets_s, _, _, headings_deg, looks_deg, is_rtk = values.T
    stamps = [stamp for stamp, *_ in frames.values() if stamp is not None]
    if result.of_pass.video_id:
        times_s = offsets_s + (stamps[0] if stamps else track.times_s[0] if track else 0)
    where = values[:, 2:4], headings_deg, looks_deg, bool(is_rtk.mean() > 0.95)
    return Filmed(Linked.unpack(result.linked), times_s, *where, mount, is_dated=bool(stamps))


def along_row(one: Filmed, of_pass: Pass, trees: Planned) -> Filmed:
    if of_pass.first_tree_id:
        return one.along(trees.from_to(of_pass.first_tree_id, of_pass.last_tree_id), by_order=True)
    return one.along(trees.of_row(of_pass.row), by_order=False) if of_pass.row else one
