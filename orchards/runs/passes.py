"""Sorting frames into passes, and what people say of a pass."""

from pathlib import PurePosixPath
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from orchards.counting.steps import place_again
from orchards.counting.tasks import wake_workers
from orchards.errors import Refused
from orchards.models import File, Pass, Tree
from orchards.register.trees import tree_named


def folder_of(file: File) -> str:
    return str(PurePosixPath(file.name).parent).removeprefix(".")[-500:]


def pass_for(file: File, tree: Tree | None, side: str, camera: str) -> Pass:
    if file.kind == File.Kind.VIDEO:
        details = {"tree": tree, "side": side, "camera": camera, "folder": folder_of(file)}
        return Pass.objects.update_or_create(run_id=file.run_id, video=file, defaults=details)[0]
    if tree:
        return Pass.objects.get_or_create(run_id=file.run_id, tree=tree, side=side, video=None)[0]
    folder = "" if camera else folder_of(file)
    return Pass.objects.get_or_create(
        run_id=file.run_id, tree=None, side=side, video=None, camera=camera, folder=folder
    )[0]


def describe_pass(*, of_pass: Pass, **said: Any) -> None:
    """Any of `row`, `first_tree` and `last_tree` (labels), `camera` and `clock_ahead_s`."""
    block = of_pass.run.block if said else None
    for field in ("row", "first_tree", "last_tree"):
        if said.get(field) and not block:
            raise Refused(_("A row or a tree can only be named in a run that names its block."), field)
        if field != "row" and field in said:
            said[field] = tree_named(block=block, label=said[field], field=field) if block and said[field] else None
    if block and said.get("row"):
        if not (tree := block.trees.filter(row__iexact=said["row"].strip()).first()):
            raise Refused(_("%(block)s has no row “%(row)s”.") % {"block": block.name, "row": said["row"]}, "row")
        said["row"] = tree.row
    first, last = (said.get(field, getattr(of_pass, field)) for field in ("first_tree", "last_tree"))
    if last and not first:
        raise Refused(_("Give the first tree too."), "first_tree")
    if first and (not first.row or (last and last.row != first.row)):
        raise Refused(
            _("The register must put the first and last trees in one row."), "last_tree" if last else "first_tree"
        )
    if said:
        of_pass.change(**said)


@transaction.atomic
def correct_pass(*, of_pass: Pass, **said: Any) -> None:
    describe_pass(of_pass=of_pass, **said)
    place_again(of_pass.run)
    transaction.on_commit(wake_workers)
