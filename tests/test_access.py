"""Every address, walked as every role, as a device, as another farm and as nobody."""

import re
import uuid
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver

from detection.detectors import choose_model
from orchards.farms.tokens import issue_token
from orchards.models import File, Frame, HandCount, Member, Pass, Role, Tree, Upload
from tests.grower import Grower, work

OPEN_TO_ALL = {"healthz", "", "join/<str:secret>/", "sign-in/", "sign-out/", "password/", "api/v1/<path:rest>"}
OPEN_TO_ALL |= {"metrics", "api/v1/openapi.json", "api/docs/", "language/", "reset/<str:uidb64>/<str:token>/"}
OF_A_PERSON = ["/supply/", "/supply.csv"]
METHODS = ["get", "post", "put", "patch", "delete"]


def routes(patterns, prefix=""):
    for entry in patterns:
        route = prefix + str(entry.pattern)
        yield from routes(entry.url_patterns, route) if isinstance(entry, URLResolver) else [route]


@pytest.fixture
def addresses(grower):
    """Each route filled in with this farm's ids. A route with an unknown kind of id fails here."""
    run = grower.scan({"A1": 2}).split("/")[1]
    rig = grower.send("post", "rigs/", name="Cart", cameras=[]).json()["id"]
    grower.count_by_hand({"A1": 20})
    measured = {
        "weights": {"fruit": 10, "weight_g": 200, "mature": True},
        "colours": {"green": 10, "turning": 10, "ready": 10},
        "tags": {"tagged_on": "2025-01-01", "before": [9], "after": [8]},
        "picks": {"weight_kg": 1},
    }
    grower.send(
        "post", f"blocks/{grower.block}/register/", file=SimpleUploadedFile("t.csv", b"tree,lat,lon\nA1,23.5,113.5")
    )
    grower.send("post", f"frames/{Frame.objects.get().id}/corrections/", kind="confirm")
    model = SimpleUploadedFile("ours.model", choose_model().pack())
    ids = {
        "farm": grower.farm.id, "block": grower.block, "run": run, "tree": Tree.objects.get().id,
        "file": File.objects.get().id, "count": HandCount.objects.get().id, "token": grower.farm.tokens.first().id,
        "rig": rig, "pass": Pass.objects.get().id, "frame": Frame.objects.get().id,
        **{kind[:-1]: grower.measure(kind, **fields)["id"] for kind, fields in measured.items()},
        "device": grower.send("post", "devices/", name="Cart").json()["id"],
        "upload": Upload.objects.create(run_id=run, size_bytes=1, metadata={}).id,
        "member": grower.farm.members.get().id,
        "invitation": grower.send("post", "invitations/", role="viewer").json()["id"],
        "cultivar": grower.farm.cultivars.first().id,
        "detector": grower.send("post", "detectors/", file=model).json()["id"],
    }  # fmt: skip
    ids["open"] = grower.open_run().split("/")[1]
    work()  # so that the figures are kept, and not worked out for each call
    named = {
        route: re.sub(r"(\w+)s/<(\w+):pk>", r"\1s/<\2:\1_id>", route).replace("run_id>/upload", "open_id>/upload")
        for route in routes(get_resolver().url_patterns)
        if route not in OPEN_TO_ALL and f"/{route}" not in OF_A_PERSON
    }
    return {
        "/" + re.sub(r"<\w+:(\w+)_id>", lambda found: str(ids[found[1]]), filled): re.sub(r"<.*?>", "*", route)
        for route, filled in named.items()
    }


def signed_in(user, farm):
    client = Client(headers={"X-Farm": str(farm.id)})
    client.force_login(user)
    return client


def opened(client, addresses, methods=METHODS):
    """Those that answer with anything but a refusal or the sign-in page."""

    @transaction.atomic
    def tried(method, address):
        answer = getattr(client, method)(address)
        transaction.set_rollback(True)
        return answer

    calls = [(method, address) for address in addresses for method in methods]
    answers = {call: tried(*call) for call in calls if call[0] in ("get", "post") or "/api/" in call[1]}
    refused = (401, 403, 404, 405)
    return [
        call
        for call, answer in answers.items()
        if answer.status_code not in refused and "sign-in" not in answer.get("Location", "")
    ]


def test_the_owner_can_read_every_page_and_list(grower, addresses):
    client = signed_in(grower.user, grower.farm)
    answers = {address: client.get(address).status_code for address in addresses}
    assert (
        len(answers) > 35 and {address: status for address, status in answers.items() if status not in (200, 405)} == {}
    )


def test_nobody_gets_nothing(addresses):
    addresses = [*addresses, *OF_A_PERSON, "/metrics"]
    assert opened(Client(), addresses) == opened(Client(headers={"Authorization": "Bearer wrong"}), addresses) == []


def test_another_farm_gets_nothing_by_guessing_ids(grower, addresses):
    other = Grower("neighbour")
    ours = [address for address in addresses if re.search(r"/[\da-f-]+/", address)]
    under_their_farm = [
        re.sub(r"^/farms/\d+/", f"/farms/{other.farm.id}/", a) for a in ours if re.search(r"^/farms/\d+/.*\d", a)
    ]
    run = next(address for address in ours if re.fullmatch(r"/api/v1/runs/[\w-]+/", address))
    assert opened(signed_in(other.user, grower.farm), addresses) == []
    assert opened(signed_in(other.user, other.farm), ours + under_their_farm) == [("put", run)]
    assert opened(other.http, ours) == [("put", run)]
    assert other.http.put(run, {"block": other.block}).status_code == 409
    assert other.send("put", f"runs/{uuid.uuid4()}/", block=grower.block).status_code == 400
    assert other.send("post", "blocks/", name="X", cultivar=grower.farm.cultivars.first().id).status_code == 400
    assert [len(other.get(f"{things}/")["results"]) for things in ("blocks", "runs", "detectors")] == [1, 0, 0]


def test_each_address_opens_to_the_roles_that_the_table_gives_and_no_other(grower, addresses):
    member, least = Member.objects.create(farm=grower.farm, user=Grower("guest").user, role=Role.VIEWER), {}
    for role in reversed(Role):
        member.change(role=role)
        calls = opened(signed_in(member.user, grower.farm), addresses) if role == Role.OWNER else least
        client = signed_in(member.user, grower.farm)
        least |= {call: role.name.lower() for call in list(calls) if opened(client, [call[1]], [call[0]])}
    found = [
        " ".join([route, *(f"{method}:{least[method, address]}" for method in METHODS if (method, address) in least)])
        for address, route in addresses.items()
    ]
    assert sorted(found) == Path(__file__).with_name("roles.txt").read_text().splitlines()


def test_a_field_workers_token_sends_runs_but_makes_no_blocks_and_ends_when_revoked(grower):
    secret, token = issue_token(farm=grower.farm, name="Cart", role=Role.FIELD_WORKER)
    grower.http.credentials(HTTP_AUTHORIZATION=f"Bearer {secret}")
    assert grower.tree_counts(grower.scan({"A1": 2})) == {"A1": 2}
    assert grower.send("post", "blocks/", name="X").status_code == 403
    token.set_deleted(True)
    assert grower.send("get", "blocks/").status_code == 401


def test_a_device_can_only_send_its_own_runs(grower, addresses):
    device = Client(
        headers={"Authorization": f"Bearer {grower.send('post', 'devices/', name='Rover').json()['token']}"}
    )
    allowed = {(method, re.sub(r"/[\da-f-]+/", "/ID/", address)) for method, address in opened(device, addresses)}
    assert allowed == {
        ("get", "/api/v1/blocks/"), ("get", "/api/v1/blocks/ID/"), ("post", "/api/v1/contact/"),
        ("put", "/api/v1/runs/ID/"), ("post", "/api/v1/uploads/"),
    }  # fmt: skip


def test_a_browser_session_needs_its_csrf_token_at_the_api(grower):
    client = Client(enforce_csrf_checks=True, headers={"X-Farm": str(grower.farm.id)})
    client.force_login(grower.user)
    assert client.post("/api/v1/blocks/", {"name": "X"}).status_code == 403
