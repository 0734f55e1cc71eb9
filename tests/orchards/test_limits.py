"""Past a limit, a file is refused by a process whose memory and time are capped."""

import io
import subprocess
import sys
import zipfile

import openpyxl
import pytest
from django.test import Client
from PIL import Image

from orchards import rates

READER = """
import resource, sys
from pathlib import Path
from detection.errors import BadInput
from detection.photos import Photo
from orchards.core.registers.register import read_register
from orchards.core.tracks import fixes_in
resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for path in sorted(Path(sys.argv[1]).iterdir()):
    read = {".png": lambda name, content: Photo(content).pixels(), ".gpx": fixes_in}.get(path.suffix, read_register)
    try:
        read(path.name, path.read_bytes())
        print(path.name, "was read")
    except BadInput as error:
        print(path.name, error)
"""


def zipped(name, content):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(name, content)
    return out.getvalue()


def saved(thing, *options):
    thing.save(out := io.BytesIO(), *options)
    return out.getvalue()


def test_files_past_a_limit_are_refused_within_a_cap_on_memory_and_time(tmp_path):
    (book := openpyxl.Workbook()).active.append(["tree"])
    book.active["XFD1048576"] = "stray"
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 9}">' for n in range(12))
    wide = ",".join(f'{{"properties": {{"k{n}": 1, "tree": {n}}}, "geometry": null}}' for n in range(20_000))
    files = {
        "bytes.csv": (b"tree\n" * 20_000_001, "the limit is 100 MB"),
        "lines.csv": (b"tree\n" + b"1\n" * 1_000_100, "1,000,000 lines"),
        "cells.csv": (b"tree,row\n" + b"," * 60_000_000, "10,000,000 cells"),
        "stray.xlsx": (saved(book), "10,000,000 cells"),
        "unpacked.kmz": (zipped("doc.kml", bytes(120_000_000)), "the limit is 100 MB"),
        "tags.kml": (b"<kml>" + b"<a/>" * 6_000_000, "10,000,000 cells"),
        "nested.kml": (b"<Placemark>" * 100_000 + b"</Placemark>" * 100_000, "nested more than 64"),
        "entities.gpx": (f'<!DOCTYPE gpx [<!ENTITY e0 "x">{entities}]><gpx>&e12;</gpx>'.encode(), "defines entities"),
        "nested.geojson": (b'{"a":' * 100_000 + b"1" + b"}" * 100_000, "is not GeoJSON"),
        "values.geojson": (b'{"a":[' + b"[]," * 20_000_000 + b"1]}", "10,000,000 cells"),
        "wide.geojson": (f'{{"features": [{wide}]}}'.encode(), "was read"),
        "pixels.png": (saved(Image.new("1", (15_000, 15_000)), "PNG"), "225 megapixels"),
    }
    for name, (content, _) in files.items():
        (tmp_path / name).write_bytes(content)
    lines = subprocess.check_output([sys.executable, "-c", READER, tmp_path], text=True).splitlines()
    said = dict(line.split(" ", 1) for line in lines)
    assert {name: said[name] for name, (_, cause) in files.items() if cause not in said[name]} == {}


@pytest.mark.parametrize(("body", "status"), [("[" * 100_000, 400), (" " * 3_000_000, 413)], ids=["nested", "large"])
def test_json_past_a_limit_is_refused(grower, body, status):
    assert grower.http.post("/api/v1/blocks/", body, content_type="application/json").status_code == status


def test_guessing_a_password_is_stopped_without_locking_its_owner_out(grower):
    grower.user.set_password("red-hill-2027")
    grower.user.save()

    def sign_in(password, address, **headers):
        fields = {"username": grower.user.username, "password": password}
        return Client(REMOTE_ADDR=address, headers=headers).post("/sign-in/", fields).status_code

    assert [sign_in("wrong", "10.0.0.1", x_forwarded_for=f"10.1.1.{n}") for n in range(11)] == [200] * 10 + [429]
    assert sign_in("red-hill-2027", "10.0.0.1") == 429
    assert [sign_in("red-hill-2027", "10.0.0.2") for _ in range(12)] == [302] * 12


def test_too_many_requests_are_told_when_to_come_back(grower, monkeypatch):
    monkeypatch.setattr(rates, "REQUESTS", rates.Rate("few", 3, 60))
    answers = [grower.http.get("/api/v1/blocks/") for _ in range(4)]
    assert [answer.status_code for answer in answers] == [200, 200, 200, 429]
    assert 0 < int(answers[-1]["Retry-After"]) <= 60 and "too often" in answers[-1].json()["error"]
