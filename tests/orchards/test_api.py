"""What holds for the whole API, and its resumable uploads."""

import base64
import hashlib
import io
import threading
from datetime import timedelta
from http.client import HTTPConnection
from urllib.parse import urlsplit

import av
import requests
import schemathesis
from django.utils import timezone
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance
from tusclient.client import TusClient

from orchards.models import Upload
from orchards.runs.parts import remove_expired
from tests.photos import exif, photo_of


def test_every_call_answers_as_the_openapi_description_says(installation):
    farm = installation.new_farm()
    farm.upload(run := farm.open_run(), "A1", photo_of(14, ripeness=0.35))
    farm.finish(run)
    ours = {
        "runs": run.split("/")[1],
        **{kind: farm.call("GET", f"{kind}/")["results"][0]["id"] for kind in ("blocks", "cultivars")},
    }
    farm.call("POST", f"blocks/{ours['blocks']}/hand-counts/", json={"tree": "A1", "fruit": 9000})
    operations = [
        found.ok() for found in schemathesis.openapi.from_url(f"{farm.url}/api/v1/openapi.json").get_all_operations()
    ]
    for operation in sorted(operations, key=lambda one: (one.method.upper() == "DELETE", one.method.upper() != "GET")):
        ids = (
            {"id": ours[kind]}
            if (kind := operation.path.split("/")[3]) in ours and operation.path.count("{") == 1
            else {}
        )

        @settings(max_examples=6, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
        @given(operation.as_strategy(**({"path_parameters": ids} if ids else {})))
        def check(case):
            checks = [not_a_server_error, status_code_conformance, response_schema_conformance]
            case.call_and_validate(headers={"Authorization": f"Bearer {farm.token}"}, checks=checks)

        check()
    assert len(operations) > 60


def test_the_reference_page_lists_the_calls(client):
    assert "blocks/{id}/estimate/" in client.get("/api/docs/").text


def test_lists_can_be_filtered_and_asked_what_changed(grower):
    grower.scan({"A1": 1})
    since, later = timezone.now().isoformat().replace("+", "%2B"), grower.open_run()
    for query in (f"changed_since={since}", f"state=open&block={grower.block}"):
        assert [f"runs/{run['id']}/" for run in grower.get(f"runs/?{query}")["results"]] == [later]
    assert grower.get(f"blocks/{grower.block}/trees/?changed_since={since}")["count"] == 0
    assert grower.http.get("/api/v1/runs/?changed_since=Tuesday").json()["field"] == "changed_since"


def test_tuspy_uploads_in_parts_with_checksums_and_goes_on_after_a_stop(installation):
    farm, content = installation.new_farm(), photo_of(6)
    run, client = (
        farm.open_run(),
        TusClient(f"{farm.url}/api/v1/uploads/", headers={"Authorization": f"Bearer {farm.token}"}),
    )
    options = {"chunk_size": 10_000, "upload_checksum": True}
    metadata = {"run": run.split("/")[1], "filename": "荔枝.jpg", "tree": "A1"}
    first = client.uploader(file_stream=io.BytesIO(content), metadata=metadata, **options)
    first.upload(stop_at=20_000)
    second = client.uploader(file_stream=io.BytesIO(content), url=first.url, **options)
    assert second.offset == 20_000
    second.upload()
    assert farm.finish(run) == {"A1": 6}
    assert farm.call("GET", f"{run}images/")["results"][0]["sha256"] == hashlib.sha256(content).hexdigest()


def test_an_uploads_offset_is_told_only_once_a_part_that_was_cut_off_is_stored(installation):
    farm = installation.new_farm()
    token = {"Authorization": f"Bearer {farm.token}"}
    metadata = {"run": farm.open_run().split("/")[1], "filename": "a.jpg"}
    uploader = TusClient(f"{farm.url}/api/v1/uploads/", headers=token).uploader(
        file_stream=io.BytesIO(bytes(31_000_000)), metadata=metadata
    )
    uploader.set_url(uploader.create_url())
    link, sizes = HTTPConnection("127.0.0.1", installation.port), {"Upload-Offset": 0, "Content-Length": 31_000_000}
    kind = {"Tus-Resumable": "1.0.0", "Content-Type": "application/offset+octet-stream"}
    link.request("PATCH", urlsplit(uploader.url).path, bytes(30_000_000), token | kind | sizes)  # too much to buffer
    threading.Timer(0.5, link.close).start()
    assert uploader.get_offset() == 30_000_000
    assert requests.delete(uploader.url, headers=token | kind, timeout=10).status_code == 204


def test_tus_refuses_a_wrong_part_and_ends_or_expires_an_upload(grower):
    def call(method, url, body=b"", **headers):
        headers = {name.replace("_", "-"): value for name, value in ({"Tus_Resumable": "1.0.0"} | headers).items()}
        return grower.http.generic(method, url, body, "application/offset+octet-stream", headers=headers)

    def create(**metadata):
        pairs = ",".join(
            f"{key} {base64.b64encode(text.encode()).decode()}" for key, text in (metadata | named).items()
        )
        return call("POST", "/api/v1/uploads/", Upload_Length="4", Upload_Metadata=pairs)["Location"]

    named = {"run": grower.open_run().split("/")[1], "filename": "a.jpg"}
    assert call("OPTIONS", "/api/v1/uploads/")["Tus-Extension"] == "creation,checksum,termination,expiration"
    url = create()
    assert call("PATCH", url, b"ab", Upload_Offset="0", Upload_Checksum="sha1 AAAA").status_code == 460
    assert call("PATCH", url, b"ab", Upload_Offset="1").status_code == 409
    assert call("PATCH", url, b"abcde", Upload_Offset="0").status_code == 413
    assert call("PATCH", url, b"ab", Upload_Offset="0", Tus_Resumable="0.2").status_code == 412
    assert call("PATCH", url, b"ab", Upload_Offset="0")["Upload-Offset"] == call("HEAD", url)["Upload-Offset"] == "2"
    assert [call(method, url).status_code for method in ("DELETE", "HEAD")] == [204, 404]
    assert call("PATCH", create(sha256="0" * 64), b"abcd", Upload_Offset="0").json()["field"] == "sha256"
    create()
    assert Upload.objects.update(updated_at=timezone.now() - timedelta(8)) == 1
    remove_expired()
    assert not Upload.objects.exists()


def test_photos_from_before_a_jump_of_the_vehicles_clock_are_moved_with_it(grower):
    run, at_s = grower.open_run(), 946_684_900  # early in 2000, where its clock starts
    grower.upload(run, photo_of(1, exif=exif(taken="2000:01:01 00:01:40")), modified_ms=1000 * at_s)
    grower.upload(
        run, photo_of(2, exif=exif(taken="2026:06:01 00:03:00")), modified_ms=1000 * at_s
    )  # with its own clock
    grower.send("put", f"{run}vehicle/", clock_jumps=[{"from_s": at_s - 100, "to_s": at_s + 5, "by_s": 9648 * 86_400}])
    grower.finish(run)
    assert [image["taken_at"] for image in grower.get(f"{run}images/")["results"]] == [
        "2026-06-01T00:01:40Z",
        "2026-06-01T00:03:00Z",
    ]


def test_a_fragmented_video_cut_by_a_power_loss_is_counted_as_far_as_it_goes(grower, film):
    with (
        av.open(str(film.path)) as source,
        av.open(out := io.BytesIO(), "w", "mp4", {"movflags": "frag_keyframe+empty_moov"}) as copy,
    ):
        stream = copy.add_stream_from_template(source.streams.video[0])
        for packet in filter(lambda packet: packet.pts is not None, source.demux(video=0)):
            packet.stream = stream
            copy.mux(packet)
    run, content = grower.open_run(), out.getvalue()
    grower.upload(run, content[: len(content) // 3], "cut.mp4")
    grower.finish(run)
    [video] = grower.get(f"{run}images/")["results"]
    assert video["is_cut_short"] and not video["error"] and 20 < video["fruit"] < len(film.counted.linked.counted)
