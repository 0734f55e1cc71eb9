"""Resumable uploads: tus 1.0, with creation, checksum, termination and expiration."""

import base64
import hashlib
import io
import tempfile
from contextlib import suppress
from typing import IO, Any
from uuid import UUID

from django.conf import settings
from django.core.files import File as Stream
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.http import UnreadablePostError
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.http import http_date
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.exceptions import APIException
from rest_framework.request import Request
from rest_framework.response import Response

from detection.videos import MAX_BYTES
from orchards.api.base import FarmViewSet
from orchards.errors import Conflict, Refused
from orchards.models import Upload
from orchards.runs import intake, parts
from orchards.runs.serializers import FileDetailsSerializer

VERSION, CHECKSUMS, MOST_PARTS = "1.0.0", ("sha1", "sha256", "md5"), 20_000
OFFERED = {
    "Tus-Version": VERSION,
    "Tus-Extension": "creation,checksum,termination,expiration",
    "Tus-Checksum-Algorithm": ",".join(CHECKSUMS),
    "Tus-Max-Size": str(MAX_BYTES),
}


class Failure(APIException):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status_code = status


class MetadataSerializer(FileDetailsSerializer):
    run = serializers.UUIDField()
    filename = serializers.CharField(max_length=1000)


def number_in(request: Request, header: str) -> int:
    if not (text := request.headers.get(header, "")).isdecimal() or len(text) > 18:
        raise Refused(_("This header must be a whole number."), header)
    return int(text)


def metadata_in(request: Request) -> dict[str, str]:
    try:
        pairs = (pair.strip().partition(" ") for pair in request.headers.get("Upload-Metadata", "").split(","))
        return {key: base64.b64decode(value, validate=True).decode() for key, _space, value in pairs if value}
    except ValueError as error:
        raise Refused(_("Each value must be UTF-8 text in Base64."), "Upload-Metadata") from error


class Uploads(FarmViewSet):
    lookup_value_converter = "uuid"
    for_devices = "metadata", "create", "retrieve", "partial_update", "destroy"
    schema = None  # its own specification describes it

    def get_queryset(self) -> QuerySet[Upload]:
        return Upload.objects.filter(run__in=self.runs, updated_at__gte=timezone.now() - parts.KEPT_FOR)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        response.headers["Tus-Resumable"], response.headers["Tus-Version"] = VERSION, VERSION
        return super().finalize_response(request, response, *args, **kwargs)

    def require_version(self) -> None:
        if self.request.headers.get("Tus-Resumable") != VERSION:
            raise Failure(412, _("Send the header Tus-Resumable: 1.0.0."))

    def told(self, upload: Upload, status: int, **headers: str) -> Response:
        expires = http_date((upload.updated_at + parts.KEPT_FOR).timestamp())
        sizes = {"Upload-Offset": str(upload.offset), "Upload-Length": str(upload.size_bytes)}
        return Response(
            status=status, headers=sizes | {"Upload-Expires": expires, "Cache-Control": "no-store"} | headers
        )

    def options(self, request: Any, *args: Any, **kwargs: Any) -> Response:
        return Response(status=204, headers=OFFERED)

    @transaction.atomic
    def create(self, request: Request) -> Response:
        """With `sha256` in its metadata, an upload that was begun is found again, so a sender need remember nothing."""
        self.require_version()
        size_bytes, metadata = number_in(request, "Upload-Length"), metadata_in(request)
        if size_bytes > MAX_BYTES:
            raise Failure(413, _("The limit for a file is %(size)s GB.") % {"size": MAX_BYTES // 10**9})
        run = get_object_or_404(self.runs, id=self.checked(MetadataSerializer, metadata)["run"])
        details = {"run": run, "size_bytes": size_bytes, "metadata": metadata}
        if begun := "sha256" in metadata and self.get_queryset().filter(**details).first():
            upload = parts.settled(begun)
        else:
            upload = Upload.objects.create(**details)
            if not size_bytes:
                self.complete(upload)
        return self.told(upload, 201, Location=request.build_absolute_uri(f"{upload.id}/"))

    def retrieve(self, request: Request, pk: UUID) -> Response:
        upload = parts.settled(self.get_object())
        pairs = (f"{key} {base64.b64encode(value.encode()).decode()}" for key, value in upload.metadata.items())
        return self.told(upload, 200, **{"Upload-Metadata": ",".join(pairs)})

    def destroy(self, request: Request, pk: UUID) -> Response:
        upload = self.get_object()
        self.require_version()
        parts.remove(upload)
        return Response(status=204)

    def partial_update(self, request: Request, pk: UUID) -> Response:
        upload = self.get_object()
        self.require_version()
        if request.content_type != "application/offset+octet-stream":
            raise Failure(415, _("Send the header Content-Type: application/offset+octet-stream."))
        offset = number_in(request, "Upload-Offset")
        require_offset(upload, offset)
        if (
            offset + int(request.headers.get("Content-Length") or 0) > upload.size_bytes
            or len(upload.parts) >= MOST_PARTS
        ):
            raise Failure(413, _("That is more than the upload's length, or more than 20,000 parts."))
        with parts.receiving(upload), tempfile.TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR) as part:
            if size := received(request, part):
                upload = self.add(upload, offset, part, size)
        return self.told(upload, 204)

    def add(self, upload: Upload, offset: int, part: IO[bytes], size: int) -> Upload:
        try:
            with transaction.atomic():
                upload = get_object_or_404(Upload.objects.select_for_update(), id=upload.id)
                require_offset(upload, offset)
                name = default_storage.save(f"uploads/{self.farm.id}/{upload.id}-{offset}", Stream(part))
                upload.change(parts=[*upload.parts, (name, size)])
                if upload.offset == upload.size_bytes:
                    self.complete(upload)
        except Refused:
            if upload.offset == upload.size_bytes and not upload.is_complete:  # the run won't take it
                parts.remove(upload)
            raise
        return upload

    def complete(self, upload: Upload) -> None:
        details = self.checked(MetadataSerializer, upload.metadata)
        details |= {"run": upload.run, "name": details.pop("filename")}
        with io.BufferedReader(parts.Joined(upload.parts), 1 << 16) as content:
            intake.add_file(content=content, **details)
        parts.discard(upload.parts)
        upload.change(parts=[], is_complete=True)


def require_offset(upload: Upload, offset: int) -> None:
    if offset != upload.offset:
        raise Conflict(_("The upload has reached byte %(offset)s.") % {"offset": upload.offset}, "Upload-Offset")


def received(request: Request, part: IO[bytes]) -> int:
    """Copy the body, and say how much there was. If the link drops, what came is kept, unless it has a checksum."""
    algorithm, _space, checksum = request.headers.get("Upload-Checksum", "").partition(" ")
    if algorithm and algorithm not in CHECKSUMS:
        raise Refused(_("The checksum must be one of %(names)s.") % {"names": ", ".join(CHECKSUMS)}, "Upload-Checksum")
    digest = hashlib.new(algorithm) if algorithm else None
    with suppress(UnreadablePostError):
        while request.stream and (chunk := request.stream.read(1 << 18)):
            part.write(chunk)
            if digest:
                digest.update(chunk)
    if digest and base64.b64encode(digest.digest()).decode() != checksum:
        raise Failure(460, _("The part's checksum is not the one given."))
    return part.tell()
