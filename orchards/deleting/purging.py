"""Freeing the space of what can no longer be brought back."""

from contextlib import suppress
from datetime import datetime, timedelta

from django.contrib.sessions.backends.db import SessionStore
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from orchards.deleting.services import KINDS, UNDO_FOR
from orchards.locks import Lock, try_lock
from orchards.models import Block, HandCount, Invitation, Run, Tree, TreeCount
from orchards.runs import parts

FILES_AT_ONCE = 500
GRACE = timedelta(hours=1)  # for an undoing that began just in time


def erased_before() -> datetime:
    return timezone.now() - UNDO_FOR - GRACE


@transaction.atomic
def purge_some() -> bool:
    """False if there was nothing to do. Files go before their rows, so that none is forgotten after a crash."""
    before = erased_before()
    if not try_lock(Lock.REMOVING_FILES):
        return False
    if run := Run.with_deleted.filter(deleted_at__lt=before).first():
        for upload in run.uploads.all():
            parts.remove(upload)
        if files := dict(run.files.values_list("id", "original")[:FILES_AT_ONCE]):
            for name in files.values():
                default_storage.delete(name)
            run.files.filter(id__in=files).delete()
        else:
            with suppress(FileNotFoundError):  # an upload that was cut off may have left a file with no row
                for name in default_storage.listdir(run.folder)[1]:
                    default_storage.delete(f"{run.folder}/{name}")
            default_storage.delete(run.folder)
            run.delete()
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
    SessionStore.clear_expired()
    return False
