import re
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from orchards.deleting.purging import purge_some
from orchards.models import Block, File, Invitation, Member, Role, Run, Tree
from tests.grower import Grower

PASSWORDS = dict.fromkeys(["password1", "password2", "new_password1", "new_password2"], "red-hill-2027")


def invited(grower, role, name="mei"):
    link, client = grower.send("post", "invitations/", role=role).json()["link"], Client()
    assert client.post(link, {"username": name} | PASSWORDS).status_code == 302
    return link, client, Member.objects.get(user__username=name)


def test_an_invitation_works_once_and_not_when_old(grower):
    link, client, member = invited(grower, "field_worker")
    assert member.role == Role.FIELD_WORKER and client.get(f"/farms/{grower.farm.id}/").status_code == 200
    assert Client().post(link, {"username": "lan"} | PASSWORDS).status_code == 404
    link = grower.send("post", "invitations/", role="owner").json()["link"]
    Invitation.objects.update(expires_at=timezone.now())
    assert Client().get(link).status_code == 404 and User.objects.count() == 2


def test_a_password_link_works_once_and_never_opens_another_farm(grower):
    _, signed_in, member = invited(grower, "viewer")
    link, client = grower.send("post", f"members/{member.id}/password-link/").json()["link"], Client()
    client.post(client.get(link)["Location"], dict.fromkeys(PASSWORDS, "another-hill"))
    assert Client().login(username="mei", password="another-hill")
    assert "sign-in" in signed_in.get("/")["Location"] and "no longer works" in Client().get(link).text

    link = grower.send("post", f"members/{member.id}/password-link/").json()["link"]
    Member.objects.create(farm=Grower("neighbour").farm, user=member.user, role=Role.OWNER)
    assert "no longer works" in Client().get(link).text
    assert "tallyrow password mei" in grower.send("post", f"members/{member.id}/password-link/").json()["error"]


def test_a_farm_keeps_an_owner_and_a_token_never_outranks_its_member(grower):
    owner = grower.farm.members.get()
    assert grower.send("delete", f"members/{owner.id}/").status_code == 400
    _, client, member = invited(grower, "owner")
    page = client.post(f"/farms/{grower.farm.id}/settings/tokens/new/", {"name": "Script", "role": 40}).text
    script = Client(headers={"Authorization": "Bearer " + re.search(r'id="token">(\w+)', page)[1]})
    assert script.get("/api/v1/members/").status_code == 200
    grower.send("patch", f"members/{member.id}/", role="viewer")
    assert [script.get(f"/api/v1/{things}/").status_code for things in ("members", "blocks")] == [403, 200]
    grower.send("delete", f"members/{member.id}/")
    assert script.get("/api/v1/blocks/").status_code == 401


def test_a_deleted_block_comes_back_for_thirty_days_and_then_frees_its_space(grower):
    run = grower.scan({"A1": 4})
    grower.send("delete", grower.scan({"A2": 1}))
    grower.count_by_hand({"A1": 400})
    grower.measure("picks", weight_kg=2)
    grower.send("post", f"frames/{grower.get(f'{run}images/')['results'][0]['frame']}/corrections/", kind="confirm")
    other = grower.send("post", "blocks/", name="South").json()["id"]
    grower.upload(kept := grower.open_run(block=other), File.objects.first().original.read(), tree="B1")
    grower.send("delete", f"blocks/{grower.block}/")
    assert [one["kind"] for one in grower.get("deleted/")["results"]] == ["block"] and not purge_some()
    assert grower.send("post", "deleted/restore/", kind="block", id=grower.block).status_code == 204
    assert (grower.estimate()["seen"], grower.estimate()["kg"]) == (4, 8.4)

    grower.send("delete", f"blocks/{grower.block}/")
    for kind in (Block, Run):
        kind.with_deleted.exclude(deleted_at=None).update(deleted_at=timezone.now() - timedelta(31))
    assert grower.send("post", "deleted/restore/", kind="block", id=grower.block).status_code == 404
    while purge_some():
        pass
    assert [kind.with_deleted.count() for kind in (Block, Run, Tree)] == [1, 1, 1]
    assert [path.parent.name for path in settings.HOME.files.glob(f"originals/{grower.farm.id}/*/*")] == [
        kept.split("/")[1]
    ]
