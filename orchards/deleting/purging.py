"""Freeing the space of what can no longer be brought back."""

from datetime import timedelta

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from orchards.deleting.services import KINDS, UNDO_FOR
from orchards.locks import Lock, try_lock
from orchards.models import Block, HandCount, Invitation, Run, Tree, TreeCount
from orchards.runs import parts

FILES_AT_ONCE = 500
GRACE = timedelta(hours=1)  # for an undoing that began just in time


@transaction.atomic
def purge_some() -> bool:
    """False if there was nothing to do. Files go before their rows, so that none is forgotten after a crash."""
    before = timezone.now() - UNDO_FOR - GRACE
    if not try_lock(Lock.REMOVING_FILES):
        return False
    if run := Run.with_deleted.filter(deleted_at__lt=before).first():
        files = dict(run.files.values_list("id", "original")[:FILES_AT_ONCE])
        for name in files.values():
            default_storage.delete(name or "")
        for upload in run.uploads.all():
            parts.remove(upload)
        (run.files.filter(id__in=files) if files else run).delete()
        return True
    if block := Block.with_deleted.filter(deleted_at__lt=before).first():
        Run.with_deleted.filter(block=block, deleted_at=None).update(deleted_at=block.deleted_at)
        if not Run.with_deleted.filter(block=block).exists():
            TreeCount.objects.filter(block=block).delete()
            HandCount.with_deleted.filter(tree__block=block).delete()
            block.delete()
        return True
    for kind in KINDS.values():
        if kind.model not in (Block, Run, Tree):  # a tree's row stays, since runs may point to it
            kind.model.with_deleted.filter(deleted_at__lt=before).delete()
    Invitation.objects.filter(expires_at__lt=timezone.now()).delete()
    return False
