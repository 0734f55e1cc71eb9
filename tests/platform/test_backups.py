import json
import os
import shutil
import stat
import zipfile
from pathlib import Path

import pytest

from tests.photos import photo_of
from tests.servers import Installation, Remote, is_one_line

KEPT = Path(__file__).with_name("kept")  # never change these: every later release must open them


def within(expected, found):
    """Later releases may add fields, and may differ in the last digits."""
    if isinstance(expected, dict):
        return all(within(value, found[key]) for key, value in expected.items())
    if isinstance(expected, list):
        return len(expected) == len(found) and all(map(within, expected, found))
    return found == (pytest.approx(expected, rel=0.01) if isinstance(expected, float) else expected)


@pytest.fixture(scope="module")
def restored():
    """The first kept backup, in a home that has been started before but holds nothing."""
    server = Installation()
    assert server.run("restore", KEPT / "1.backup").returncode == 0
    yield server.start(), Remote(server.url, **json.loads((KEPT / "1.json").read_text())["account"])
    server.stop()


def test_the_kept_backup_opens_whole(restored):
    server, farm = restored
    for path, expected in json.loads((KEPT / "1.json").read_text())["answers"].items():
        assert within(expected, farm.call("GET", path)), path
    assert server.run("doctor").returncode == 0
    [run] = farm.call("GET", "runs/")["results"]
    counts = farm.counts(run := f"runs/{run['id']}/")
    farm.call("POST", f"{run}recount/")
    assert farm.counts(run) == counts
    farm.upload(run := farm.open_run(), "A1", photo_of(3))
    assert farm.finish(run) == {"A1": 3}


def test_a_backup_is_private_and_overwrites_nothing_else_and_a_restore_overwrites_no_data(restored, tmp_path):
    server, _ = restored
    backup, other = tmp_path / "farm.backup", Installation()
    assert server.run("backup", backup).returncode == 0
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    (notes := tmp_path / "notes.txt").write_text("mine")
    assert is_one_line(server.run("backup", notes), "is there already") and notes.read_text() == "mine"
    assert is_one_line(server.run("restore", backup), "is running")
    assert is_one_line(other.run("backup", backup), "holds no farm")

    content = backup.read_bytes()
    (tmp_path / "cut").write_bytes(content[:-100])
    assert is_one_line(other.run("restore", tmp_path / "cut"), "cut short")
    at = zipfile.ZipFile(backup).getinfo("tables/orchards_treecount").header_offset + 90
    (tmp_path / "damaged").write_bytes(content[:at] + b"?" + content[at + 1 :])
    assert "damaged" in other.run("restore", tmp_path / "damaged").stderr
    assert other.run("restore", backup).returncode == 0
    assert is_one_line(other.run("restore", backup), "holds data")
    assert (other.home / "secret-key").read_text() == (server.home / "secret-key").read_text()


def test_doctor_and_backup_name_damaged_files_and_the_sound_backup_stands(restored, tmp_path):
    server, _ = restored
    server.run("backup", backup := tmp_path / "farm.backup")
    sound, (changed, missing) = backup.read_bytes(), sorted((server.home / "files/originals").glob("*/*/*"))[:2]
    changed.write_bytes(changed.read_bytes()[::-1])
    missing.unlink()
    examined = server.run("doctor", "--json")
    faults = " ".join(finding["text"] for finding in json.loads(examined.stdout)["findings"] if finding["is_fault"])
    assert examined.returncode == 1 and (faults.count("is damaged"), faults.count("is missing")) == (1, 1)
    assert is_one_line(server.run("backup", backup), "2 stored files") and backup.read_bytes() == sound
    zipfile.ZipFile(backup).extractall(server.home, [str(path.relative_to(server.home)) for path in (changed, missing)])
    assert server.run("doctor").returncode == 0


def test_an_upgrade_is_backed_up_first_and_an_older_release_refuses_its_data(restored, tmp_path):
    server, farm = restored
    server.stop()
    shutil.copytree(Path(__file__).parents[2] / "orchards", tmp_path / "orchards")
    last = sorted((tmp_path / "orchards/migrations").glob("0*.py"))[-1].stem
    (tmp_path / "orchards/migrations/9999_later.py").write_text(
        "from django.db import migrations\nclass Migration(migrations.Migration):\n"
        f"    dependencies = [('orchards', '{last}')]\n"
        "    operations = [migrations.RunSQL(\"UPDATE orchards_farm SET name = 'Changed'\")]"
    )
    assert "backed up" in server.run("migrate", PYTHONPATH=f"{tmp_path}:{os.environ.get('PYTHONPATH', '')}").stderr
    assert is_one_line(server.run("up", "--port", server.port), "newer release")
    assert "newer release" in server.run("doctor").stdout

    (server.home / "database").rename(server.home / "database-newer")
    assert server.run("restore", *(server.home / "backups").iterdir()).returncode == 0
    server.start()
    assert farm.call("GET", "farm/")["name"] == "Hillside" and server.run("doctor").returncode == 0
