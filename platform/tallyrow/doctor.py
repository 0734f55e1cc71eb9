"""Looking an installation over. Each finding says what to do about it."""

import hashlib
import shutil
import uuid
from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple

import requests
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.utils import timezone
from tqdm import tqdm

from orchards.broker import broker
from orchards.models import Job, Run
from orchards.runs.stored import Stored, stored_files
from tallyrow import health
from tallyrow.servers.broker import why_unreachable

LOW_ON_SPACE = 4  # times what is kept free
WAITED_TOO_LONG, CLOCKS_APART = timedelta(hours=1), timedelta(seconds=30)


class Finding(NamedTuple):
    is_fault: bool
    text: str


def of_this_machine() -> Iterator[Finding]:
    home, free = settings.HOME, shutil.disk_usage(settings.HOME.path).free
    if free < LOW_ON_SPACE * settings.KEEP_FREE_BYTES:
        kept = settings.KEEP_FREE_BYTES / 1e6
        yield Finding(True, f"{home.path} has {free / 1e6:,.0f} MB free; uploads stop at {kept:,.0f}. Free some space.")
    for path in (home.path / "secret-key", home.files, home.logs, home.backups):
        if path.exists() and path.stat().st_mode & 0o077:
            yield Finding(True, f"Other users can read {path}. Run: chmod go= {path}")
    try:
        default_storage.delete(default_storage.save(f"uploads/doctor-{uuid.uuid4()}", ContentFile(b"")))
    except OSError as error:
        yield Finding(True, f"Files can't be stored: {error}")
    else:
        yield Finding(False, f"Files can be stored, and this disk has {free / 1e9:,.1f} GB free.")


def of_the_services() -> Iterator[Finding]:
    if problem := why_unreachable():
        yield Finding(True, f"The broker can't be reached, so nothing is counted. Check REDIS_URL: {problem}")
    elif not broker.exists(health.ANY_WORKER):
        yield Finding(True, "No worker is alive, so nothing is counted. Start `tallyrow worker`, or see its log.")
    else:
        yield Finding(False, "The broker and a worker answer.")
    if settings.PUBLIC_URL:
        try:
            answer = requests.get(f"{settings.PUBLIC_URL}/sign-in/", timeout=10, allow_redirects=False)
        except requests.exceptions.SSLError:
            yield Finding(False, "This machine doesn't trust TALLYROW_URL's certificate. Phones must be told to.")
        except requests.RequestException:
            yield Finding(True, f"{settings.PUBLIC_URL} doesn't answer. Is the proxy running, and TALLYROW_URL right?")
        else:
            advice = "The proxy must pass on Host, and set X-Forwarded-Proto." * (answer.status_code != 200)
            yield Finding(bool(advice), f"{settings.PUBLIC_URL} answers {answer.status_code}. {advice}".strip())


def of_the_database() -> Iterator[Finding]:
    with connection.cursor() as cursor:
        cursor.execute("SELECT now(), current_setting('fsync'), current_setting('synchronous_commit')")
        now, *syncing = cursor.fetchone()
    yield Finding(False, "The database answers, and its tables are this release's.")
    if "off" in syncing:
        yield Finding(True, "A power cut could lose data. Turn on PostgreSQL's fsync and synchronous_commit.")
    if abs(now - timezone.now()) > CLOCKS_APART:
        yield Finding(True, "This machine's clock and the database's differ. Run NTP on both.")
    if late := Job.objects.filter(state=Job.State.WAITING, updated_at__lt=now - WAITED_TOO_LONG).count():
        yield Finding(False, f"{late:,} jobs have waited over an hour. More workers would help.")
    for run in Run.objects.filter(state=Run.State.FAILED):
        yield Finding(True, f"Run {run.id} failed: {run.error} Its page can count it again.")


def of_the_files(*, quick: bool) -> Iterator[Finding]:
    files = 0
    for stored in tqdm(stored_files(), unit=" files", disable=None):
        files += 1
        if fault := fault_of(stored, quick):
            yield Finding(True, f"{stored.about} {fault}. Copy files/{stored.name} from a backup, which is a ZIP file.")
    yield Finding(False, f"Checked {files:,} stored files by their {'size' if quick else 'SHA-256'}.")


def fault_of(stored: Stored, quick: bool) -> str:
    try:
        if stored.size_bytes not in (default_storage.size(stored.name), None):
            return "is damaged"
        if quick or not stored.sha256:
            return ""
        with default_storage.open(stored.name) as file:
            digest = hashlib.file_digest(file, "sha256")
        return "" if digest.hexdigest() == stored.sha256 else "is damaged"
    except FileNotFoundError:
        return "is missing"
