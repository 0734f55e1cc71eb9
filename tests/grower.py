"""A farm's API in this process, with the test doing the workers' job."""

import uuid
from itertools import count

from django.core.files.uploadedfile import SimpleUploadedFile
from rest_framework.test import APIClient

from orchards.counting.work import work_once
from orchards.farms.accounts import create_farm_and_owner
from orchards.harvest.forecasts import freeze_one
from orchards.models import Farm
from tests.photos import photo_of


def work():
    while work_once() or freeze_one():
        pass


class Grower:
    def __init__(self, name):
        self.farm = Farm(name=name)
        token = create_farm_and_owner(farm=self.farm, username=name).token
        self.user = self.farm.members.get().user
        self.http = APIClient(headers={"Authorization": f"Bearer {token}"})
        self.block = self.send("post", "blocks/", name="North", crop="lychee").json()["id"]
        self.seeds = count()

    def send(self, method, path, **fields):
        return getattr(self.http, method)(f"/api/v1/{path}", fields, format="multipart" if "file" in fields else "json")

    def get(self, path):
        response = self.http.get(f"/api/v1/{path}")
        assert response.status_code == 200, response.content
        return response.json()

    def open_run(self, **fields):
        run = f"runs/{uuid.uuid4()}/"
        assert self.send("put", run, **{"block": self.block} | fields).status_code == 201
        return run

    def upload(self, run, content, name="photo.jpg", **fields):
        return self.send("post", f"{run}files/", file=SimpleUploadedFile(name, content), **fields)

    def finish(self, run):
        assert self.send("post", f"{run}finish/").status_code == 200
        work()

    def scan(self, fruit_by_tree, side="whole", ripeness=1.0, **fields):
        run = self.open_run(**fields)
        for tree, fruit in fruit_by_tree.items():
            self.upload(run, photo_of(fruit, next(self.seeds), ripeness), tree=tree, side=side)
        self.finish(run)
        return run

    def count_by_hand(self, fruit_by_tree, **fields):
        for tree, fruit in fruit_by_tree.items():
            assert (
                self.send("post", f"blocks/{self.block}/hand-counts/", tree=tree, fruit=fruit, **fields).status_code
                < 300
            )

    def measure(self, kind, **fields):
        answer = self.send("post", f"{kind}/", **{"block": self.block} | fields)
        assert answer.status_code == 201, answer.content
        return answer.json()

    def tree_counts(self, run):
        return {row["tree"]: row["fruit"] for row in self.get(f"{run}tree-counts/")["results"]}

    def estimate(self, query=""):
        return self.get(f"blocks/{self.block}/estimate/{query}")
