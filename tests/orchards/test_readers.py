import io
import json
import zipfile
from datetime import UTC, datetime
from functools import reduce
from zoneinfo import ZoneInfo

import numpy as np
import openpyxl
import pytest
import shapefile
import shapely
from hypothesis import given
from hypothesis import strategies as st
from pyproj import CRS

from detection.errors import BadInput
from orchards.core.earth import area_ha, distances_m
from orchards.core.frames_table import read_notes
from orchards.core.registers.layout import laid_out
from orchards.core.registers.register import read_register
from orchards.core.tables.reading import read_table
from orchards.core.tracks import Track, fixes_in

CLEAN = "tree,row,position,latitude,longitude\n007,A,1,23.55,113.5875\n荔枝,A,2,23.5501,113.5875\n"
TREES = [
    {"label": "007", "row": "A", "position": 1, "lat": 23.55, "lon": 113.5875},
    {"label": "荔枝", "row": "A", "position": 2, "lat": 23.5501, "lon": 113.5875},
]


def workbook(rows):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(out)
    return out.getvalue()


def zipped(files):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def kml():
    data = '<Data name="Row"><value>{row}</value></Data><Data name="Position"><value>{position}</value></Data>'
    point = "<Point><coordinates>{lon},{lat},0</coordinates></Point>"
    mark = f"<name>{{label}}</name><ExtendedData>{data}</ExtendedData>{point}"
    marks = "".join(f"<Placemark>{mark.format(**tree)}</Placemark>" for tree in TREES)
    return f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{marks}</Document></kml>'.encode()


def geojson():
    features = [
        {
            "properties": {"Tree": tree["label"], "row": "A", "position": tree["position"]},
            "geometry": {"type": "Point", "coordinates": [tree["lon"], tree["lat"]]},
        }
        for tree in TREES
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}).encode()


def shapes(points, epsg):
    parts = {kind: io.BytesIO() for kind in ("shp", "dbf")}
    with shapefile.Writer(**parts, encoding="gbk") as writer:
        for field in (("TREE", "C"), ("ROW", "C"), ("POS", "N")):
            writer.field(*field)
        for tree, point in zip(TREES, points, strict=True):
            writer.point(*point)
            writer.record(tree["label"], "A", tree["position"])
    files = {f"north/trees.{kind}": part.getvalue() for kind, part in parts.items()}
    return zipped(files | {"north/trees.cpg": "GBK", "north/trees.prj": CRS(epsg).to_wkt("WKT1_ESRI")})


FORMS = {
    "clean": CLEAN.encode(),
    "semicolons": CLEAN.replace(",", ";").replace(".", ",").encode("utf-8-sig"),
    "unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "chinese": CLEAN.replace("tree,row,position,latitude,longitude", "树号,行号,株号,纬度,经度").encode("gb18030"),
    "titled": ("Tree register\n\n" + CLEAN.replace("tree,", " Tree ID ,").replace("\n", "\n,,,,\n")).encode(),
    "degrees": CLEAN.replace("23.55,", "23°33'N,").replace("113.5875", "E 113°35'15''").encode(),
    "xlsx": workbook([["North"], [], CLEAN.split()[0].split(","), *(list(tree.values()) for tree in TREES)]),
    "geojson": geojson(),
    "kml": kml(),
    "kmz": zipped({"doc.kml": kml()}),
    "shapefile": shapes([(tree["lon"], tree["lat"]) for tree in TREES], 4326),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_register_reads_the_same_however_it_was_saved(form):
    assert read_register("trees", FORMS[form]).trees == TREES


@given(st.sampled_from(list(FORMS.values())), st.data())
def test_a_damaged_register_is_read_or_refused_but_never_crashes(content, data):
    at = data.draw(st.integers(0, len(content) - 1))
    try:
        register = read_register("trees", content[:at] + data.draw(st.binary(max_size=3)) + content[at + 2 :])
    except BadInput as error:
        assert "trees" in str(error)
    else:
        assert all(tree["label"] for tree in register.trees)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("tree,lat,lon\nA,113.59,23.5", "line 2: latitude 113.59 is out of range. Are latitude and longitude swapped"),
        ("tree,x,y\nA,764000,2606000", "give their system"),
        ("tree,lat,lon\nA,23.5,113.5\nB,23.5,113.5\nC,32.5,113.5", "line 4: the tree is 997 km"),
        ("tree,row\nA,1\n\nA,2", "line 4: tree “A” is also at line 2"),
        ("tree,lat,lon\nA,23,5,113,5", "more cells than the header"),
        ("tree,status\nA,poorly", "status “poorly” is not one of"),
        ('tree,row\n"A,1\nB,1\nC,1\n', "quotation mark"),
        ("colour,size\nred,1", "no header line"),
        ("block,tree\nEast,1\nWest,1", "several blocks"),
    ],
)
def test_a_doubtful_register_is_refused_with_its_cause(content, cause):
    with pytest.raises(BadInput, match=cause):
        read_register("trees.csv", content.encode())


def test_declared_coordinate_systems_are_converted():
    def first(content, system=""):
        tree = read_register("trees", content, system=system).trees[0]
        return np.array([[tree["lat"], tree["lon"]]])

    on_the_meridian = np.array([[0.0009047, 111]])  # 100 m north of the equator, in the middle of zone 49
    assert distances_m(first(b"tree,easting,northing\nA,500000,100", "utm 49n"), on_the_meridian) < 0.1
    assert distances_m(first(shapes([(500_000, 100), (500_000, 105)], 32649)), on_the_meridian) < 0.1
    shanghai = first(b"tree,lat,lon\nA,31.17530398364597,121.531541859215", "GCJ-02")
    assert distances_m(shanghai, np.array([[31.1774276, 121.5272106]])) < 0.1


def test_a_drawn_block_is_measured_on_the_ellipsoid_and_planted_in_rows():
    outline = shapely.box(10, 60, 10 + 100 / 55_800, 60 + 50 / 111_412)  # 100 m by 50 m
    trees = laid_out(outline, 90, 5, 4).trees
    assert area_ha(outline) == pytest.approx(0.5, rel=0.002)
    assert (len(trees), trees[0]["label"], trees[-1]["label"]) == (250, "R1-01", "R10-25")
    assert trees[0]["lat"] > trees[-1]["lat"] and trees[0]["lon"] < trees[-1]["lon"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_accents_are_not_taken_for_chinese(encoding):
    assert read_register("t", "tree\nLeë Gâdô\nTotal\n".encode(encoding)).trees == [{"label": "Leë Gâdô"}]


def test_counts_may_group_their_digits():
    table = read_table("t", b"tree;hand count\nA;1.200\nB;1 200\nC;1200,0\nD;NA", ["tree", "hand_count"])
    assert table.counts("hand_count").tolist() == pytest.approx([1200, 1200, 1200, np.nan], nan_ok=True)


@pytest.mark.parametrize(
    "time",
    ["2026-06-13T01:30:05Z", "2026:06:13 09:30:05", "13/06/2026 9:30:05", "6/13/2026 9:30:05 AM", "1781314205000"],
)
def test_times_are_read_as_people_and_programs_write_them(time):
    [note] = read_notes("frames.csv", f"file,time\na.jpg,{time}".encode(), ZoneInfo("Asia/Shanghai")).values()
    assert note.of_frame == {"taken_at": datetime(2026, 6, 13, 1, 30, 5, tzinfo=UTC)}


def test_a_date_that_reads_two_ways_is_refused():
    with pytest.raises(BadInput, match="day or the month"):
        read_notes("frames.csv", b"file,time\na.jpg,01/06/2026 09:30", UTC)


def sentence(body):
    return f"${body}*{reduce(int.__xor__, body.encode()):02X}\r\n"


def test_nmea_crosses_midnight_and_drops_what_is_garbled():
    gga = "GNGGA,{},2333.0000,S,11335.2500,E,{},12,0.6,14.2,M,1.8,M,,"
    log = sentence("GNRMC,235959.00,A,2333.0000,S,11335.2500,E,0.0,,310526,,,A") + sentence(gga.format("235959.00", 4))
    log += sentence(gga.format("000000.00", 0)) + sentence(gga.format("000001.00", 4)).replace("2333", "2334")
    midnight = datetime(2026, 6, 1, tzinfo=UTC).timestamp()
    fixes = fixes_in("gps.log", (log + sentence(gga.format("000002.00", 1))).encode())
    assert fixes == [(midnight - 1, -23.55, 113.5875, True), (midnight + 2, -23.55, 113.5875, False)]


def test_a_jump_and_a_zero_are_no_fix():
    fixes = [(second, 23.55 + second / 1e5, 113.5, False) for second in range(10)]
    fixes[3], fixes[7] = (3, 0, 0, False), (7, 23.551, 113.5, False)
    assert Track.of(fixes).times_s.tolist() == [0, 1, 2, 4, 5, 6, 8, 9]


def test_real_receivers_and_registers(public_data):
    def read(name):
        return name, (public_data / "files" / name).read_bytes()

    assert Track.of(fixes_in(*read("tracks/ublox-zed-f9p-nmea.log"))).coordinates[0] == pytest.approx(
        (-45.87757, 170.50011)
    )
    assert 0 < Track.of(fixes_in(*read("tracks/nmea-rtk.log"))).is_rtk.mean() < 1
    assert len(fixes_in(*read("tracks/around-visnjan-with-car.gpx"))) == read("tracks/around-visnjan-with-car.gpx")[
        1
    ].count(b"<trkpt")
    with pytest.raises(BadInput, match="no track"):
        fixes_in(*read("tracks/unicode_with_bom.gpx"))
    assert len(read_register(*read("registers/treelocation.csv")).trees) == 6780
    assert len(read_register(*read("registers/polygon.kml")).boundary.interiors) == 1
