import shutil
import subprocess
import sys
from pathlib import Path

import polib
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

ROOT, CATALOGUE = Path(__file__).parents[2], "frontend/locale/zh_Hans/LC_MESSAGES/django"


@pytest.mark.skipif(not shutil.which("xgettext"), reason="needs GNU gettext")
def test_every_message_has_a_chinese_translation_that_is_compiled(tmp_path):
    for package in ("detection", "orchards", "frontend", "platform"):
        shutil.copytree(ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns("static", "fonts", "*.npz"))
    extract = [sys.executable, "-m", "django", "makemessages", "-l", "zh_Hans", "--no-obsolete"]
    (tmp_path / "locale").symlink_to("frontend/locale")
    subprocess.run(extract, cwd=tmp_path, env={"PATH": str(Path(shutil.which("xgettext")).parent)}, check=True)
    subprocess.run(["msgfmt", "--check-format", "-o", tmp_path / "new.mo", tmp_path / f"{CATALOGUE}.po"], check=True)
    assert [entry.msgid for entry in polib.pofile(tmp_path / f"{CATALOGUE}.po") if not entry.translated()] == []
    assert list(map(str, polib.mofile(tmp_path / "new.mo"))) == list(map(str, polib.mofile(ROOT / f"{CATALOGUE}.mo")))


def test_errors_in_files_are_in_the_farms_language_unless_one_chooses_another(grower):
    def error():
        register = SimpleUploadedFile("t.csv", b"tree,lat,lon\nA1,113.5,23.5")
        return grower.send("post", f"blocks/{grower.block}/register/", file=register).json()["error"]

    grower.send("patch", "farm/", language="zh-hans")
    assert "纬度和经度是否写反了" in error()
    grower.http.cookies["tallyrow_language"] = "en-gb"
    assert "swapped" in error()
