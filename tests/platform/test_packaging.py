import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import requests
import yaml
from django.conf import settings
from packaging.requirements import Requirement

from tests.photos import photo_of
from tests.servers import COMMAND, Installation, eventually, free_port, run

ROOT = Path(__file__).parents[2]


def test_platform_is_not_a_package():
    """It would shadow the standard library's `platform`."""
    assert not (ROOT / "platform/__init__.py").exists()


def test_the_pinned_requirements_meet_the_declared_ones():
    lines = [
        line.split(";")[0].strip() for line in (ROOT / "requirements.txt").read_text().splitlines() if "==" in line
    ]
    pinned = dict(line.split("==") for line in lines)
    for needed in map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]):
        assert pinned[needed.name] in needed.specifier


def test_the_compose_commands_do_the_job_on_servers_that_they_did_not_start(installation):
    """The services' own commands, outside containers, with another installation's database server and broker."""
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    assert all(
        "healthcheck" in services[name] and "volumes" in services[name]
        for name in ("web", "worker", "database", "broker")
    )
    sockets = type(settings.HOME)(installation.home).sockets
    subprocess.run([installation.home / "programs/bin/createdb", "-h", sockets, "-U", "tallyrow", "apart"], check=True)
    env = {"DATABASE_URL": f"postgresql://tallyrow@/apart?host={sockets}"}
    apart = Installation()
    env |= {"TALLYROW_HOME": str(apart.home), "REDIS_URL": f"redis://127.0.0.1:{(port := free_port())}/0"}
    broker = [
        installation.home / "programs/bin/valkey-server",
        "--bind",
        "127.0.0.1",
        "--port",
        str(port),
        "--save",
        "",
    ]
    assert "/join/" in run(*services["migrate"]["command"], **env).stdout
    web = [*services["web"]["command"], "--host", "127.0.0.1", "--port", str(apart.port)]
    commands = [broker, [*COMMAND, *web], [*COMMAND, *services["worker"]["command"]]]
    running = [subprocess.Popen(command, env=os.environ | env, stdout=subprocess.DEVNULL) for command in commands]
    try:
        eventually(lambda: requests.get(f"{apart.url}/healthz", timeout=10).ok)
        assert run(*services["worker"]["healthcheck"]["test"][2:], **env).returncode == 0
        apart.run = lambda *arguments: run(*arguments, **env)
        farm = apart.new_farm()
        farm.upload(sent := farm.open_run(), "A1", photo_of(7))
        assert farm.finish(sent) == {"A1": 7}
        assert not apart.home.joinpath("database").exists()
    finally:
        for process in reversed(running):
            process.terminate()
            process.wait(30)


@pytest.mark.parametrize(
    ("language", "command", "expected"),
    [("sh", ["bash", "-ec"], '"fruit":108000'), ("python", [sys.executable, "-c"], "A1 9")],
)
def test_the_examples_in_the_api_docs_run(installation, tmp_path, language, command, expected):
    script = (ROOT / "docs/api.md").read_text().split(f"```{language}\n")[1].split("```")[0]
    (tmp_path / "A1.jpg").write_bytes(photo_of(9))
    env = os.environ | {
        "TALLYROW_TOKEN": installation.new_farm().token,
        "TALLYROW_URL": installation.url,
        "no_proxy": "*",
    }
    assert expected in subprocess.check_output([*command, script], cwd=tmp_path, env=env, text=True, timeout=120)
