"""Getting in."""

from django.contrib.auth import login
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import AuthenticationForm, UserCreationForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.core.exceptions import NON_FIELD_ERRORS
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from frontend.forms.accounts import SignInForm
from frontend.forms.settings import FarmForm
from orchards.errors import Conflict
from orchards.farms import people
from orchards.farms.accounts import accept_first_invitation, invitations_with
from orchards.models import Member


class SignIn(LoginView):
    template_name, form_class = "frontend/sign_in.html", SignInForm

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_invalid(form)
        response.status_code = 429 if form.has_error(NON_FIELD_ERRORS, "too often") else 200
        return response


@login_required
def home(request: HttpRequest) -> HttpResponse:
    """The first farm that has something to show."""
    assert isinstance(request.user, User)
    memberships = Member.objects.filter(user=request.user).order_by("farm__simulated", "farm")
    if member := memberships.filter(farm__blocks__isnull=False).first() or memberships.first():
        return redirect("farm", member.farm_id)
    return render(request, "frontend/no_farm.html")


def join(request: HttpRequest, secret: str) -> HttpResponse:
    if not (invitation := invitations_with(secret).first()):
        return render(request, "frontend/link_used.html", status=404)
    account: UserCreationForm[User] = UserCreationForm(request.POST or None)
    farm, known = FarmForm(request.POST or None), request.user if isinstance(request.user, User) else None
    if request.method != "POST" or not ((known or account.is_valid()) and (invitation.farm or farm.is_valid())):
        return render(request, "frontend/join.html", {"invitation": invitation, "account": account, "farm": farm})
    user = known or account.save(commit=False)
    try:
        if invitation.farm:
            people.accept(secret=secret, user=user)
        else:
            accept_first_invitation(secret=secret, user=user, farm=farm.instance)
    except Conflict:
        return render(request, "frontend/link_used.html", status=404)
    login(request, user)
    return redirect("farm", invitation.farm_id) if invitation.farm else redirect("home")
