import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

from tests.photos import photo_of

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


def test_each_compose_service_has_a_health_check_and_a_volume():
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    assert all({"healthcheck", "volumes"} <= services[name].keys() for name in ("web", "worker", "database", "broker"))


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
