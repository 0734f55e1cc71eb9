"""Applying a run's frames.csv to its frames."""

from orchards.core.frames_table import note_for, read_notes
from orchards.counting.tally import tally
from orchards.models import File, Frame, Job, Run, Tree
from orchards.register.trees import tree_or_new
from orchards.review.applying import Kind, in_force
from orchards.runs.passes import pass_for

NOTED = ["of_pass", "taken_at", "lat", "lon", "heading_deg", "is_rtk"]


def apply_notes(run: Run) -> None:
    """A later table overrules an earlier one. The caller holds the run's lock."""
    for table in run.files.filter(kind=File.Kind.TABLE, error="").order_by("id"):
        with table.original.open() as content:
            notes = read_notes(table.name, content.read(), run.farm.zone)
        frames = list(Frame.objects.filter(file__run=run, offset_s=0).select_related("file", "of_pass__tree"))
        trees: dict[str, Tree] = {}
        passes, regrouped = {}, set()
        moved = set(in_force().filter(frame__file__run=run, kind=Kind.MOVE).values_list("frame", flat=True))
        for frame in frames:
            if not (note := note_for(frame.file.name, table.name, notes)):
                continue
            before, is_video = frame.of_pass, frame.file.kind == File.Kind.VIDEO
            if note.tree and note.tree not in trees:
                trees[note.tree] = tree_or_new(block=run.block, label=note.tree)
            details = trees.get(note.tree, before.tree), note.side or before.side, note.camera or before.camera
            if frame.id in moved:
                details = before.tree, before.side, before.camera
            if (before.id, details) not in passes:
                passes[before.id, details] = pass_for(frame.file, *details)
            frame.of_pass = passes[before.id, details]
            if not is_video and (
                frame.of_pass != before or note.of_frame.get("taken_at", frame.taken_at) != frame.taken_at
            ):
                regrouped |= {before.id, frame.of_pass.id}
            for field, value in note.of_frame.items():
                if not is_video or field == "taken_at":
                    setattr(frame, field, value)
        columns = [*NOTED, "updated_at"]
        Frame.objects.bulk_create(frames, 2000, update_conflicts=True, unique_fields=["id"], update_fields=columns)
        analysis = run.analyses.latest("id")
        analysis.jobs.filter(kind=Job.Kind.LINK, of_pass__in=regrouped).delete()
        analysis.pass_results.filter(of_pass__in=regrouped).delete()
        run.passes.filter(frames=None).delete()
        analysis.tree_counts.filter(by_label=True).delete()
        tally(analysis, set(run.passes.exclude(tree=None).values_list("tree", flat=True)))
