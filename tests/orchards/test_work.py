from dataclasses import replace

import numpy as np
from django.core.files.uploadedfile import SimpleUploadedFile

from detection.detectors import choose_model
from detection.photos import Photo
from orchards.counting import leases, looking, work
from orchards.counting.detectors import loaded
from orchards.models import Job
from tests.grower import Grower
from tests.photos import photo_of


def upload(grower, photos):
    run = grower.open_run()
    for number in range(photos):
        grower.upload(run, photo_of(2, number), tree=f"T{number}")
    return run


def test_a_job_done_twice_counts_once(grower):
    run = upload(grower, 1)
    [job] = leases.lease()
    for _ in range(2):
        work.record(job.analysis, {job: work.outcome(job, loaded(job.analysis.detector.model.name))})
    assert grower.get(f"{run}tree-counts/")["results"][0].items() >= {"fruit": 2, "photos": 1}.items()


def test_a_lease_ends_with_its_holder_and_not_before(grower):
    upload(grower, 1)
    leases.lease()
    leases.release_abandoned()
    assert not leases.lease()
    Job.objects.update(leased_by=0)
    leases.release_abandoned()
    assert leases.lease()


def test_a_file_that_always_breaks_the_worker_fails_alone(grower, monkeypatch):
    run, poison = upload(grower, 3), photo_of(2, 1)
    monkeypatch.setattr(looking, "Photo", lambda content: 1 / 0 if content == poison else Photo(content))
    grower.send("post", f"{run}finish/")
    crashes = 0
    for _ in range(12):
        try:
            work.work_once()
        except ZeroDivisionError:
            crashes += 1
    assert (crashes, grower.get(run)["state"], grower.tree_counts(run)) == (5, "done", {"T0": 2, "T2": 2})


def test_a_small_run_does_not_wait_for_another_farms_large_one(grower):
    upload(grower, 3 * leases.BATCH)
    neighbour = Grower("neighbour")
    run = upload(neighbour, 1)
    work.work_once()
    work.work_once()
    assert neighbour.tree_counts(run) == {"T0": 2}


def test_a_farms_own_model_counts_its_new_runs_only(grower):
    shipped = choose_model()
    blind = replace(shipped, arrays=shipped.arrays | {"least_score": np.array(0.9999)})
    earlier = upload(grower, 1)
    added = grower.send("post", "detectors/", file=SimpleUploadedFile("ours.model", blind.pack()))
    assert grower.tree_counts(grower.scan({"A": 3})) == {"A": 0}
    assert grower.tree_counts(earlier) == {"T0": 2}
    neighbour = Grower("neighbour")
    assert neighbour.tree_counts(neighbour.scan({"A": 3})) == {"A": 3}
    grower.send("patch", f"detectors/{added.json()['id']}/", chosen=False)
    assert grower.tree_counts(grower.scan({"A": 3})) == {"A": 3}


def test_a_file_that_is_no_model_is_refused(grower):
    answer = grower.send("post", "detectors/", file=SimpleUploadedFile("best.pt", b"PK\3\4 and so on"))
    assert (answer.status_code, "not a model" in answer.json()["error"]) == (400, True)
