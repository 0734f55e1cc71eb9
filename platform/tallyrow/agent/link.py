"""Calling the server over a link that drops."""

import io
import random
import threading
import time
from collections.abc import Callable
from typing import IO, Any, TypeVar

import requests

from detection.errors import BadInput

Result = TypeVar("Result")
FIRST_WAIT_S, LONGEST_WAIT_S = 0.2, 60
TIMEOUTS_S = 15, 300  # to connect; and for an answer, which for a large video comes only once it is stored
PASSING = {408, 423, 429, 500, 502, 503, 504}


class Dropped(Exception):
    """Trying again may work."""


class Rejected(BadInput):
    """The server won't take this request, though it may take others."""

    def __init__(self, message: str, status: int, field: str | None) -> None:
        super().__init__(message)
        self.status, self.field = status, field


class Halted(BadInput):
    """Nothing can be sent until a person acts."""


class Link:
    """Times are monotonic, since a vehicle's clock jumps."""

    def __init__(
        self, url: str, token: str, *, patience_s: float, bytes_a_second: float | None, tell: Callable[[str], None]
    ) -> None:
        self.url, self._token, self._patience_s, self._rate, self._tell = (
            url.rstrip("/"),
            token,
            patience_s,
            bytes_a_second,
            tell,
        )
        self._local, self._lock, self._free_at = threading.local(), threading.Lock(), 0.0
        self.halt = threading.Event()

    def once(self, method: str, path: str, **options: Any) -> requests.Response:
        if not hasattr(self._local, "session"):
            self._local.session = requests.Session()
            self._local.session.auth = self._signed
        try:
            response = self._local.session.request(
                method, f"{self.url}/api/v1/{path}", timeout=TIMEOUTS_S, allow_redirects=False, **options
            )
        except requests.exceptions.SSLError as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error) and "not yet valid" not in str(error):
                raise Halted(
                    f"The certificate of {self.url} can't be verified. Is REQUESTS_CA_BUNDLE needed?"
                ) from error
            raise Dropped("its secure connection failed") from error
        except requests.RequestException as error:
            raise Dropped("it can't be reached") from error
        if response.status_code < 300:
            return response
        raise self._failure(response)

    def _signed(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    def _failure(self, response: requests.Response) -> Exception:
        status, is_ours = (
            response.status_code,
            "json" in response.headers.get("Content-Type", "") and bool(response.content),
        )
        answer = response.json() if is_ours else {}
        if status in PASSING:
            return Dropped(f"it answered {status}")
        if status == 401:
            return Halted("The token is wrong or has been revoked. Make a new one under Settings, Devices.")
        if status in (403, 507):
            return Halted(answer.get("error") or f"The server refused with status {status}.")
        if not is_ours and status != 413 and response.request.method != "HEAD":
            return Halted(f"{self.url} answered {status}, and not as Tallyrow does. Check the address.")
        return Rejected(answer.get("error") or "A proxy refused it as too large.", status, answer.get("field"))

    def insist(self, attempt: Callable[[], Result], progress: Callable[[], int] = lambda: 0) -> Result:
        """Wait longer after each failure, until patience runs out. Any `progress` restores it."""
        wait_s, since, reached = FIRST_WAIT_S, time.monotonic(), progress()
        while not self.halt.is_set():
            try:
                return attempt()
            except Dropped as cause:
                if progress() > reached:
                    wait_s, since, reached = FIRST_WAIT_S, time.monotonic(), progress()
                if time.monotonic() - since >= self._patience_s:
                    raise Halted(f"Gave up on {self.url}: {cause}. Run this again to go on from here.") from cause
                if wait_s > 3:
                    self._tell(f"Waiting for {self.url}: {cause}.")
            self.halt.wait(wait_s * random.uniform(0.5, 1))
            wait_s = min(2 * wait_s, LONGEST_WAIT_S)
        raise Halted("Stopped.")

    def call(self, method: str, path: str, **options: Any) -> Any:
        def attempt() -> Any:
            try:
                return self.once(method, path, **options).json()
            except requests.JSONDecodeError as error:  # as a hotspot's sign-in page does
                raise Dropped("something else answered in its place") from error

        return self.insist(attempt)

    def pace(self, size: int) -> None:
        """All threads share the one rate."""
        if self.halt.is_set():
            raise Halted("Stopped.")
        if self._rate:
            with self._lock:
                self._free_at = due = max(self._free_at, time.monotonic() - 0.1) + size / self._rate
            self.halt.wait(due - time.monotonic())


class Body:
    """A request's body: the next so many bytes of each stream, in constant memory and at the link's pace."""

    def __init__(self, link: Link, *pieces: bytes | tuple[IO[bytes], int]) -> None:
        self._link = link
        self._pieces = [(io.BytesIO(piece), len(piece)) if isinstance(piece, bytes) else piece for piece in pieces]

    def __len__(self) -> int:
        return sum(size for _, size in self._pieces)

    def __iter__(self) -> Any:
        for stream, left in self._pieces:
            while left:
                if not (chunk := stream.read(min(left, 1 << 18))):
                    raise Rejected("It shrank while it was being sent.", 0, None)
                left -= len(chunk)
                self._link.pace(len(chunk))
                yield chunk
