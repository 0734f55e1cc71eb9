"""Django's upload handlers, reading in steps that suit photos rather than its 64 kB."""

from django.conf import settings
from django.core.files import uploadhandler

from tallyrow.storage import require_room


class InMemory(uploadhandler.MemoryFileUploadHandler):
    chunk_size = 1 << 20


class OnDisk(uploadhandler.TemporaryFileUploadHandler):
    chunk_size = InMemory.chunk_size

    def receive_data_chunk(self, raw_data: bytes, start: int) -> bytes | None:
        require_room(settings.HOME.incoming, len(raw_data))
        return super().receive_data_chunk(raw_data, start)
