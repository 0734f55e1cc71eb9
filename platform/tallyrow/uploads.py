"""Django's upload handlers, reading in steps that suit photos rather than its 64 kB."""

from django.core.files import uploadhandler


class InMemory(uploadhandler.MemoryFileUploadHandler):
    chunk_size = 1 << 20


class OnDisk(uploadhandler.TemporaryFileUploadHandler):
    chunk_size = InMemory.chunk_size
