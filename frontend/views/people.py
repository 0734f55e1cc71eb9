"""A farm's members and invitations."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from frontend.access import FarmRequest, farm_page
from frontend.forms.settings import InvitationForm, RoleForm
from frontend.views.saving import refusals_shown, valid
from frontend.views.settings import shown_once
from orchards.farms import people
from orchards.models import Role


@farm_page(to_see=Role.OWNER)
def members(request: FarmRequest) -> HttpResponse:
    if (form := InvitationForm(request.POST or None)).is_valid():
        link = request.build_absolute_uri(people.invite(farm=request.farm, **form.cleaned_data)[0])
        return shown_once(request, link, _("Send this invitation link. It works once, for seven days."))
    context = {
        "form": form,
        "roles": Role.choices,
        "members": request.farm.members.select_related("user").order_by("-role", "id"),
        "invitations": request.farm.invitations.order_by("id"),
    }
    return render(request, "frontend/people.html", context)


@farm_page(to_see=Role.OWNER)
@require_POST
def member(request: FarmRequest, member_id: int) -> HttpResponse:
    changed = get_object_or_404(request.farm.members, id=member_id)
    with refusals_shown(request):
        if "reset" in request.POST:
            link = request.build_absolute_uri(people.reset_path_for(member=changed))
            return shown_once(request, link, _("Send this link for a new password. It works once, for three days."))
        people.set_role(
            member=changed, role=None if "remove" in request.POST else valid(RoleForm(request.POST))["role"]
        )
        messages.success(request, _("Saved."))
        if changed.user_id == request.member.user_id:
            return redirect("home")
    return redirect("people", request.farm.id)


@farm_page(to_see=Role.OWNER)
@require_POST
def revoke_invitation(request: FarmRequest, invitation_id: int) -> HttpResponse:
    get_object_or_404(request.farm.invitations, id=invitation_id).delete()
    return redirect("people", request.farm.id)
