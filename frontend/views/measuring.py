"""A block's hand counts and other measurements, and the working of its yield."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from frontend.access import FarmRequest, farm_page
from frontend.forms.harvest import MEASUREMENT_FORMS, HandCountForm, SeasonForm
from frontend.views.blocks import estimated
from frontend.views.saving import saved
from orchards.core.estimating.sampling import ADVISED_SURVEY
from orchards.harvest import hand_counts, measurements
from orchards.harvest.estimates import MORE
from orchards.harvest.figures import errors_of
from orchards.harvest.measurements_api import MEASUREMENTS
from orchards.harvest.working import working_of
from orchards.models import HandCount, Role


@farm_page(to_change=Role.FIELD_WORKER)
def count(request: FarmRequest, block_id: int) -> HttpResponse:
    """The form for a phone in the field."""
    block = get_object_or_404(request.farm.blocks, id=block_id)
    form = HandCountForm(request.POST or None, block, request.GET.get("counted_on"))
    if saved(form, lambda: hand_counts.record_hand_count(block=block, **form.given)):
        day = form.cleaned_data["counted_on"]
        kept = {} if day == request.farm.today() else {"counted_on": day}  # for the next line of a notebook
        if "from_block" in request.GET:
            return redirect(reverse("block", args=[request.farm.id, block_id], query=kept, fragment="hand-counts"))
        messages.success(request, _("%(tree)s is saved.") % form.cleaned_data)
        return redirect(reverse("count", args=[request.farm.id, block_id], query=kept))
    return render(request, "frontend/count.html", estimated(request, block_id) | {"form": form.shown()})


@farm_page(to_change=Role.FIELD_WORKER)
@require_POST
def remove_hand_count(request: FarmRequest, count_id: int) -> HttpResponse:
    removed = get_object_or_404(HandCount, tree__block__farm=request.farm, id=count_id)
    hand_counts.remove_hand_count(count=removed)
    return redirect(reverse("block", args=[request.farm.id, removed.tree.block_id], fragment="hand-counts"))


@farm_page()
def sheet(request: FarmRequest, block_id: int) -> HttpResponse:
    context = estimated(request, block_id)
    shown, estimate = context["shown"], context["estimate"]
    if is_survey := "survey" in request.GET or not estimate.trees_scanned:
        trees = working_of(shown, estimate.season).to_photograph(ADVISED_SURVEY)
    else:
        counted = sum(not pair.unused for pair in estimate.hand_counts)
        trees = estimate.trees_to_count or working_of(shown, estimate.season).to_count(counted + MORE)
    return render(request, "frontend/sheet.html", context | {"survey": is_survey, "trees": trees})


@farm_page(to_change=Role.FIELD_WORKER)
def working(request: FarmRequest, block_id: int) -> HttpResponse:
    context, action = estimated(request, block_id), request.POST.get("action", "")
    block, estimate = context["shown"], context["estimate"]
    if action == "season" and request.member.role < Role.AGRONOMIST:
        raise PermissionDenied
    forms = {
        name: form(request.POST if name == action else None, block, name) for name, form in MEASUREMENT_FORMS.items()
    }
    known = block.seasons.filter(season=estimate.season).first()
    forms["season"] = SeasonForm(request.POST if action == "season" else None, instance=known)

    def save() -> None:
        if action == "season":
            measurements.describe_season(block=block, season=estimate.season, **forms[action].cleaned_data)
        else:
            measurements.record(entry=forms[action].instance)

    if action in MEASUREMENTS and (entry := request.POST.get("remove", "")).isdecimal():
        measurements.remove(entry=get_object_or_404(MEASUREMENTS[action], block=block, id=entry))
    elif action not in forms or not saved(forms[action], save):
        start, end = request.farm.season_days(estimate.season)
        entries: dict[str, Any] = {
            name: kind.objects.filter(block=block, day__gte=start, day__lt=end).select_related("cultivar")
            for name, kind in MEASUREMENTS.items()
        }
        return render(
            request,
            "frontend/working.html",
            context | {"forms": forms, "entries": entries, "errors": errors_of(estimate.kg)},
        )
    return redirect(f"{request.get_full_path()}#{action}")
