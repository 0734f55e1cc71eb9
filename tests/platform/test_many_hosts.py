"""The Compose file's commands as separate hosts, which share a database, a broker and a bucket, but no folder."""

import os
import subprocess
import uuid
from contextlib import ExitStack
from pathlib import Path

import boto3
import pytest
import requests
import yaml
from prometheus_client.parser import text_string_to_metric_families
from tusclient.client import TusClient

from tallyrow.home import Home
from tests.photos import photo_of
from tests.servers import COMMAND, Installation, Remote, eventually, free_port, program

SERVICES = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text())["services"]


@pytest.fixture
def start():
    def started(*command, **env):
        process = running.enter_context(
            subprocess.Popen(list(map(str, command)), env=os.environ | env, stdout=subprocess.DEVNULL)
        )
        running.callback(process.terminate)

    with ExitStack() as running:
        yield started


@pytest.fixture
def shared(installation, start, tmp_path):
    """The settings of every host. The database server is another installation's, and the bucket is MinIO's."""
    programs, sockets, broker, s3 = (
        installation.home / "programs/bin",
        Home(installation.home).sockets,
        free_port(),
        free_port(),
    )
    subprocess.run([programs / "createdb", "-h", sockets, "-U", "tallyrow", "apart"], check=True)
    start(programs / "valkey-server", "--bind", "127.0.0.1", "--port", broker, "--save", "")
    keys = {
        "MINIO_ROOT_USER": "orchard",
        "MINIO_ROOT_PASSWORD": "s3-password",
        "MINIO_BROWSER": "off",
        "MINIO_UPDATE": "off",
    }
    start(
        program("minio-server", "minio"),
        "server",
        "--quiet",
        "--address",
        f"127.0.0.1:{s3}",
        tmp_path,
        HOME=str(tmp_path),
        **keys,
    )
    eventually(lambda: requests.get(f"http://127.0.0.1:{s3}/minio/health/cluster", timeout=5).ok)
    aws = {"aws_access_key_id": "orchard", "aws_secret_access_key": "s3-password"}
    boto3.client("s3", endpoint_url=f"http://127.0.0.1:{s3}", **aws).create_bucket(Bucket="photos")
    return {name.upper(): value for name, value in aws.items()} | {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{s3}",
        "DATABASE_URL": f"postgresql://tallyrow@/apart?host={sockets}",
        "REDIS_URL": f"redis://127.0.0.1:{broker}/0",
        "TALLYROW_S3_BUCKET": "photos",
        "TALLYROW_SECRET_KEY": uuid.uuid4().hex * 2,
        "TALLYROW_METRICS_TOKEN": "for-prometheus",
        "TALLYROW_WORKERS": "1",
    }


def test_hosts_that_share_no_folder_do_the_job_together(shared, start, film, tmp_path):
    admin, *hosts = (Installation(is_new=True, **shared) for _ in range(5))
    assert "/join/" in admin.run(*SERVICES["migrate"]["command"]).stdout
    for web, worker in (hosts[:2], hosts[2:]):
        start(*COMMAND, *SERVICES["web"]["command"], "--host", "127.0.0.1", "--port", web.port, **web.env)
        start(*COMMAND, *SERVICES["worker"]["command"], **worker.env)
    admin.url, one, other = hosts[0].url, hosts[0].url, hosts[2].url
    first = admin.new_farm()
    second = Remote(other, first.token, first.username, first.password)
    eventually(lambda: all(requests.get(f"{url}/healthz", timeout=10).ok for url in (one, other)))
    assert admin.run(*SERVICES["worker"]["healthcheck"]["test"][2:]).returncode == 0

    first.upload(run := first.open_run(), "A1", photo := photo_of(7))
    tus = TusClient(f"{one}/api/v1/uploads/", headers=(token := {"Authorization": f"Bearer {first.token}"}))
    metadata = {"run": run.split("/")[1], "filename": "row.mp4", "tree": "A2"}
    (begun := tus.uploader(str(film.path), chunk_size=1_000_000, metadata=metadata)).upload(stop_at=1_000_000)
    tus.uploader(str(film.path), chunk_size=4_000_000, url=begun.url.replace(one, other)).upload()
    assert second.finish(run) == {"A1": 7, "A2": len(film.counted.linked.counted)}
    original = second.call("GET", f"{run}images/")["results"][0]["url"]
    assert requests.get(original, headers=token, timeout=10).content == photo
    assert [file for host in (admin, *hosts) for file in (host.home / "files").rglob("*")] == []
    assert admin.run("doctor").returncode == admin.run("backup", tmp_path / "all.backup").returncode == 0

    assert requests.get(f"{one}/metrics", headers=token, timeout=10).status_code == 404
    text = requests.get(f"{one}/metrics", headers={"Authorization": "Bearer for-prometheus"}, timeout=10).text
    samples = {family.name: family.samples for family in text_string_to_metric_families(text)}
    assert samples["tallyrow_files"][0].value == 2 and samples["tallyrow_request_seconds"][-1].value > 0
    assert any(sample.labels["route"].endswith("original/") for sample in samples["tallyrow_requests"])
