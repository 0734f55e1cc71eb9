import csv
import io
import re

import cv2
import numpy as np
import openpyxl
import pyogrio
import pypdfium2
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from benchmarks.large_farm import large_farm
from orchards.models import Member, Role, Tree

NAME, LABEL = '<b>北坡</b> & "=1+1"', "=SUM(<i>1)\x0b树"


@pytest.fixture
def fetch(grower):
    grower.send("patch", f"blocks/{grower.block}/", name=NAME)
    corners = [(23.5, 113.5), (23.5, 113.5002), (23.5001, 113.5002), (23.5001, 113.5)]
    layout = {"corners": corners, "row_direction_deg": 90, "row_spacing_m": 11, "tree_spacing_m": 5}
    grower.send("post", f"blocks/{grower.block}/layout/", **layout)
    labels = [LABEL, "007", "A3", "A4"]
    for tree, label in zip(Tree.objects.all(), labels, strict=True):
        tree.change(label=label)
    grower.scan({LABEL: 10, "007": 20, "A3": 15})
    grower.count_by_hand({LABEL: 1000, "007": 2000, "A3": 1500})
    return lambda name, **headers: grower.http.get(f"/api/v1/{name}", headers=headers).getvalue()


def text_of(pdf):
    return " ".join(" ".join(page.get_textpage().get_text_range().split()) for page in pypdfium2.PdfDocument(pdf))


def test_the_pdf_gives_the_yield_in_the_farms_units_and_either_language(grower, fetch):
    for name in ("report.pdf", f"report.pdf?block={grower.block}"):
        assert all(words in text_of(fetch(name)) for words in (NAME, "126 kg", "90% interval", "before drop"))
    grower.send("patch", "farm/", units="chinese", language="zh-hans")
    chinese = text_of(fetch(f"report.pdf?block={grower.block}"))
    assert all(words in chinese for words in (NAME, "252 斤", "斤/亩", "机器翻译"))
    assert set(re.findall("[a-z]{3,}", chinese.lower())) == {"hillside", "tallyrow"}


def test_spreadsheets_keep_labels_as_text_and_leave_the_unknown_empty(fetch):
    trees = {
        row["tree"]: row for row in csv.DictReader(io.StringIO(fetch("trees.csv").decode("utf-8-sig"), newline=""))
    }
    assert [(trees[label]["camera_count"], trees[label]["kg"]) for label in (f"'{LABEL}", "007", "A4")] == [
        ("10", "21.0"), ("20", "42.0"), ("", ""),
    ]  # fmt: skip
    book = openpyxl.load_workbook(io.BytesIO(fetch("report.xlsx")))
    assert [cell.value for cell in book["Blocks"][2]][::6][:2] == [NAME, 126]
    assert {cell.data_type for cell in book["Trees"]["B"]} == {"s"} and book["Trees"]["B2"].value == "007"


@pytest.mark.parametrize(
    ("name", "layer"), [("trees.geojson", None), ("trees.kml", "trees"), ("shapefiles.zip", "trees")]
)
def test_gdal_reads_the_map_files(fetch, tmp_path, name, layer):
    (tmp_path / name).write_bytes(fetch(name))
    about, _, shapes, columns = pyogrio.raw.read(tmp_path / name, layer=layer)
    fields = dict(zip(about["fields"], columns, strict=True))
    labels = fields.get("tree", fields.get("Name")).tolist()
    assert about["crs"] == "EPSG:4326" and labels[0] == "007" and labels[1].endswith("树")
    assert np.frombuffer(shapes[0][5:21]) == pytest.approx([113.5, 23.5], abs=3e-4)
    assert "kg" not in fields or float(fields["kg"][0]) == 42


def test_a_tag_holds_its_trees_address_and_a_map_file_needs_coordinates(grower):
    grower.send("post", f"blocks/{grower.block}/register/", file=SimpleUploadedFile("t.csv", b"tree,row\nA1,1\nB1,2"))
    [page] = pypdfium2.PdfDocument(grower.http.get("/api/v1/tags.pdf?row=2").getvalue())
    address = cv2.QRCodeDetector().detectAndDecode(page.render(2).to_numpy()[:450, :450])[0]
    assert address == f"http://testserver/farms/{grower.farm.id}/field/#tree={Tree.objects.get(label='B1').id}"
    assert "coordinates" in grower.http.get("/api/v1/trees.kml").json()["error"]


def test_weekly_supply_adds_up_the_farms_that_one_belongs_to(grower, client):
    farms = [large_farm(name, 1, 30, seasons=1, seed=len(name)) for name in ("east", "western", "a-strangers")]
    Member.objects.bulk_create(Member(farm=farm, user=grower.user, role=Role.VIEWER) for farm in farms[:2])
    client.force_login(grower.user)
    rows = list(csv.DictReader(io.StringIO(client.get("/supply.csv").content.decode("utf-8-sig"))))
    for farm in farms[:2]:
        plan = client.get("/api/v1/plan/", headers={"X-Farm": str(farm.id)}).json()
        planned_kg = sum(float(row["planned_kg"]) for row in rows if row["farm"] == farm.name)
        assert planned_kg == pytest.approx(sum(day["kg"] for day in plan["days"]), abs=3) and planned_kg > 500
    page = client.get("/supply/").text
    assert "western" in page and "before drop" in page and "stranger" not in page + str(rows)


def test_jin_and_mu_are_typed_and_shown_but_stored_as_kg_and_hectares(grower, client):
    grower.send("patch", "farm/", units="chinese")
    grower.scan({"A1": 10})
    grower.count_by_hand({"A1": 1000})
    client.force_login(grower.user)
    block = f"/farms/{grower.farm.id}/blocks/{grower.block}/"
    client.post(f"{block}edit/", {"name": "North", "tree_count": 1, "stated_area_ha": "0,3"})
    client.post(f"{block}working/", {"action": "picks", "picks-day": grower.farm.today(), "picks-weight_kg": "12"})
    assert (grower.get(f"blocks/{grower.block}/")["area_ha"], grower.estimate()["picked_kg"]) == (
        pytest.approx(0.02),
        6,
    )
    page = client.get(block).text.replace("\u00a0", " ")
    assert [
        words for words in ("0.30 mu", "42.0 jin", "12.0 jin picked", "140 (", ") jin/mu") if words not in page
    ] == []
    assert 'value="0.3"' in client.get(f"{block}edit/").text
