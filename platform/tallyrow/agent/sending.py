"""Sending one file: whole if it is small, and by tus if it is large."""

import base64
import hashlib
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import IO

from urllib3 import encode_multipart_formdata

from tallyrow.agent.link import Body, Dropped, Link, Rejected

WHOLE_UP_TO, PART_BYTES, LEAST_PART_BYTES = 8_000_000, 32_000_000, 500_000
TUS = {"Tus-Resumable": "1.0.0"}


@dataclass(frozen=True)
class Outgoing:
    name: str
    size: int
    modified_ms: int
    open: Callable[[], IO[bytes]] = field(compare=False)
    details: dict[str, str] = field(default_factory=dict, compare=False)

    @property
    def key(self) -> tuple[str, int, int]:
        return self.name, self.size, self.modified_ms

    def sha256(self) -> str:
        with self.open() as content:
            return hashlib.file_digest(content, "sha256").hexdigest()  # type: ignore[call-overload]


class Sending:
    def __init__(self, link: Link, run: str, file: Outgoing, sha256: str, advance: Callable[[int], object]) -> None:
        self._link, self._run, self._file, self._advance = link, run, file, advance
        self._details = {"modified_ms": str(file.modified_ms), "sha256": sha256} | file.details
        self._is_tried, self._arrived, self._part_bytes = False, 0, PART_BYTES

    def send(self) -> None:
        self._link.insist(self._attempt, lambda: self._arrived)
        self._reach(self._file.size)

    def _attempt(self) -> None:
        """After a failure the server is asked what it has, since it may be only the answer that was lost."""
        is_retry, self._is_tried = self._is_tried, True
        asked = {"sha256": self._details["sha256"]}
        if (
            is_retry
            and self._file.size
            and self._link.once("GET", f"runs/{self._run}/files/", params=asked).json()["count"]
        ):
            return
        if self._file.size <= min(WHOLE_UP_TO, self._part_bytes):
            self._shrinking(self._whole)
        else:
            self._shrinking(self._in_parts)

    def _shrinking(self, send: Callable[[], None]) -> None:
        """A proxy may allow less in a request than a part."""
        try:
            send()
        except Rejected as error:
            if error.status != 413 or self._part_bytes <= LEAST_PART_BYTES:
                raise
            self._part_bytes //= 4
            raise Dropped("it takes only smaller requests") from error

    def _whole(self) -> None:
        mark = uuid.uuid4().hex
        form, kind = encode_multipart_formdata({"name": self._file.name, **self._details, "file": ("file", mark)})
        before, after = form.split(mark.encode())
        with self._file.open() as content:
            body = Body(self._link, before, (content, self._file.size), after)
            self._confirmed(
                self._link.once("POST", f"runs/{self._run}/files/", data=body, headers={"Content-Type": kind}).text
            )

    def _confirmed(self, answer: str) -> None:
        if self._details["sha256"] not in answer:
            raise Dropped("something else answered in its place")

    def _in_parts(self) -> None:
        metadata = {"run": self._run, "filename": self._file.name} | self._details
        pairs = ",".join(f"{key} {base64.b64encode(value.encode()).decode()}" for key, value in metadata.items())
        answer = self._link.once(
            "POST", "uploads/", headers=TUS | {"Upload-Length": str(self._file.size), "Upload-Metadata": pairs}
        )
        upload = "uploads/" + answer.headers.get("Location", "").rpartition("/uploads/")[2]
        with self._file.open() as content:
            while (
                "Upload-Offset" in answer.headers and (offset := int(answer.headers["Upload-Offset"])) < self._file.size
            ):
                self._reach(content.seek(offset))
                headers = TUS | {"Upload-Offset": str(offset), "Content-Type": "application/offset+octet-stream"}
                body = Body(self._link, (content, min(self._part_bytes, self._file.size - offset)))
                try:
                    answer = self._link.once("PATCH", upload, data=body, headers=headers)
                except Rejected as error:
                    if error.field == "Upload-Offset" or error.status == 404:
                        raise Dropped("the upload has moved on") from error
                    raise
        if "Upload-Offset" not in answer.headers:
            raise Dropped("something else answered in its place")

    def _reach(self, arrived: int) -> None:
        self._advance(arrived - self._arrived)
        self._arrived = arrived
