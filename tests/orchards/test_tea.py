import re

import pytest
from django.utils.html import strip_tags

from detection.detectors import choose_model, load_detector
from detection.labels import read_labels
from orchards.models import File, Tree


@pytest.fixture
def seen(grower, public_data):
    """A tea block of real photos, and what `detect` finds in each section."""
    grower.block = grower.send("post", "blocks/", name="Terrace", crop="tea", tree_count=40).json()["id"]
    photos = read_labels(public_data / "eval/tea/labels.json")[:4]
    run, detector = grower.open_run(), load_detector(choose_model(crop="tea"))
    for number, photo in enumerate(photos):
        grower.upload(run, photo.path.read_bytes(), tree=f"S{number}")
    grower.finish(run)
    counts = {f"S{number}": len(detector.detect(photo.photo())) for number, photo in enumerate(photos)}
    assert grower.tree_counts(run) == counts and sum(counts.values())
    return counts


def test_quadrats_turn_shoots_seen_into_kilograms_and_leave_doubt(grower, seen):
    grower.send("patch", f"blocks/{grower.block}/", tree_count=4)
    grower.count_by_hand({section: 2 * shoots for section, shoots in seen.items()}, quadrat_m2=0.25, section_m2=2)
    estimate = grower.estimate()
    assert estimate["low"] < estimate["fruit"] == 16 * sum(seen.values()) < estimate["high"]
    assert estimate["kg"] == pytest.approx(estimate["fruit"] * 0.5 / 1000)


def test_a_tea_blocks_pages_speak_of_shoots_and_sections(grower, seen, client):
    client.force_login(grower.user)
    home = f"/farms/{grower.farm.id}/"
    count = {
        "tree": max(seen, key=seen.get),
        "fruit": 50,
        "quadrat_m2": 0.25,
        "section_m2": 2,
        "counted_on": grower.farm.today(),
    }
    assert (
        "Shoots per m\\u00b2" in client.post(f"{home}blocks/{grower.block}/count/?from_block", count, follow=True).text
    )
    file = File.objects.first()
    for page in (
        "",
        f"blocks/{grower.block}/",
        f"blocks/{grower.block}/working/",
        f"blocks/{grower.block}/sheet/",
        f"runs/{file.run_id}/",
        f"trees/{Tree.objects.first().id}/",
        f"frames/{file.frames.get().id}/",
    ):
        text = strip_tags(re.sub(r"<script.*?</script>", "", client.get(home + page).text, flags=re.S)).lower()
        assert "shoots" in text and not re.findall(r"fruit|\btrees?\b|ripe|drop", text), page


def test_a_quadrat_needs_both_areas(grower):
    grower.scan({"S1": 1})
    answer = grower.send("post", f"blocks/{grower.block}/hand-counts/", tree="S1", fruit=5, quadrat_m2=0.25)
    assert (answer.status_code, answer.json()["field"]) == (400, "section_m2")
