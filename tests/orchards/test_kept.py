"""Figures are kept between changes, and must never be shown out of date."""

from datetime import timedelta

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from benchmarks.large_farm import large_farm
from benchmarks.pages import addresses_of
from orchards.harvest import kept
from orchards.models import Block, Frame, Kept
from tests.grower import work
from tests.photos import photo_of


def test_every_kind_of_change_shows_at_once(grower):
    north, today = grower.block, grower.farm.today()
    grower.farm.change(season_start_month=(today - timedelta(180)).month)
    south = grower.send("post", "blocks/", name="South", calibration_group="hill").json()["id"]
    guiwei = grower.farm.cultivars.get(name__startswith="Guiwei").id
    first = grower.scan({"A1": 5, "A2": 9, "A3": 14}, captured_at=f"{today - timedelta(4)}T09:00")
    grower.scan({"B1": 4, "B2": 7}, block=south)
    run, frame = grower.open_run(), Frame.objects.first().id
    rig = grower.send("post", "rigs/", name="Cart", cameras=[]).json()["id"]

    def last(kind):
        return grower.get(f"{kind}/")["results"][-1]["id"]

    def bring_back():
        deleted = grower.get("deleted/")["results"][0]
        return grower.send("post", "deleted/restore/", kind=deleted["kind"], id=deleted["id"])

    register = SimpleUploadedFile("t.csv", b"tree,status\nA1,bearing\nA2,bearing\nA3,dead\nA4,bearing\nA5,bearing")
    changes = [
        lambda: grower.send("patch", f"blocks/{north}/", calibration_group="Hill", cultivar=guiwei),
        lambda: grower.count_by_hand({"A1": 500, "A2": 800, "A3": 1500}),
        lambda: grower.send("patch", f"blocks/{south}/", cultivar=guiwei),
        lambda: grower.send("patch", f"cultivars/{guiwei}/", weight_g=30),
        lambda: grower.send("patch", f"blocks/{north}/", calibration_group=""),
        lambda: grower.measure("weights", fruit=10, weight_g=190, mature=True),
        lambda: grower.send("delete", f"weights/{last('weights')}/"),
        bring_back,
        lambda: grower.upload(run, photo_of(3, 9), tree="A4"),
        lambda: grower.upload(run, photo_of(8, 10), tree="A1") and work(),
        lambda: grower.send("post", f"{run}finish/"),
        lambda: grower.send("put", run, rig=rig),
        lambda: grower.send("put", run, captured_at=f"{today - timedelta(1)}T09:00"),
        lambda: grower.send("post", f"frames/{frame}/corrections/", kind="leave out"),
        lambda: grower.send("post", f"frames/{frame}/corrections/", kind="undo"),
        lambda: grower.send("post", f"blocks/{north}/register/", file=register),
        lambda: grower.send("patch", f"blocks/{north}/season/", stays_low_percent=70, stays_high_percent=90),
        lambda: grower.measure("picks", weight_kg=3),
        lambda: grower.send("delete", f"hand-counts/{last(f'blocks/{north}/hand-counts')}/"),
        lambda: grower.send("delete", first),
        bring_back,
        lambda: grower.send("delete", f"blocks/{north}/"),
        bring_back,
        lambda: grower.send("patch", "farm/", time_zone="Pacific/Pago_Pago"),
    ]

    def figures():
        return [
            grower.get("map/"),
            grower.http.get("/api/v1/trees.csv").getvalue(),
            *(grower.http.get(f"/api/v1/blocks/{id}/estimate/").json() for id in (north, south)),
        ]

    before = figures()
    for number, change in enumerate(changes):
        assert getattr(change(), "status_code", 200) < 300, number
        shown = figures()
        Kept.objects.all().delete()
        assert shown == figures() != before, number
        before = shown


def test_figures_that_another_release_kept_are_worked_out_again(grower, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(kept, "RELEASE", "earlier")
        earlier.setitem(kept.FORMS, "map", lambda _trees: b'{"fruit": [99]}')
        grower.scan({"A1": 5})
        assert grower.get("map/")["blocks"][0]["fruit"] == [99]
    kept.have_workers_catch_up()
    assert Block.objects.get().forecast_is_due
    assert grower.get("map/")["blocks"][0]["fruit"] == [5]
    work()
    kept.have_workers_catch_up()
    assert not Block.objects.get().forecast_is_due


def test_no_page_makes_more_queries_on_a_larger_farm(db, client):
    def queries(farm):
        client.force_login(farm.members.get().user)
        counts, headers = {}, {"X-Farm": str(farm.id)}
        for name, address in addresses_of(farm).items():
            assert client.get(address, headers=headers).status_code == 200
            with CaptureQueriesContext(connection) as made:
                client.get(address, headers=headers)
            counts[name] = len(made)
        return counts

    assert queries(large_farm("small", 1, 20, seasons=2)) == queries(large_farm("large", 4, 150))


def test_the_change_since_the_last_scan_is_of_the_trees_scanned_twice(grower):
    today = grower.farm.today()
    grower.farm.change(season_start_month=(today - timedelta(180)).month)
    grower.scan({"A1": 10, "A2": 10, "A3": 20}, captured_at=f"{today - timedelta(6)}T09:00")
    grower.scan({"A1": 9, "A2": 6, "A4": 24})
    assert grower.estimate()["change"] == {"since": str(today - timedelta(6)), "trees": 2, "before": 20, "now": 15}
    [block] = grower.get("map/")["blocks"]
    assert (block["change"], block["seen"]) == ([-10, -40, None, None], [0, 0, 3, 0])


def test_what_needs_doing_is_listed_until_it_is_done(grower):
    register = "tree,row\n" + "".join(f"{row}{n},{row}\n" for row in "ABC" for n in (1, 2))
    grower.send("post", f"blocks/{grower.block}/register/", file=SimpleUploadedFile("t.csv", register.encode()))

    def needs():
        return {todo["need"]: todo["text"] for todo in grower.get("todos/")["results"]}

    assert list(needs()) == ["scan"]
    grower.scan({"A1": 12, "A2": 12, "C1": 12, "C2": 12})
    grower.upload(run := grower.open_run(), b"not a photo")
    assert list(needs()) == ["calibrate", "rows missed", "failed files"] and "missed row B." in needs()["rows missed"]
    grower.send("delete", run)
    grower.scan({"B1": 12})
    grower.count_by_hand(dict.fromkeys(["A1", "A2", "B1", "C1", "C2"], 900))
    assert needs() == {}
