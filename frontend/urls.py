from django.contrib.auth import views as auth
from django.urls import include, path, reverse_lazy
from django.utils.translation import gettext_lazy as _
from django.views.i18n import set_language

from frontend.reports import api as report_api
from frontend.reports.downloads import DOWNLOADS
from frontend.views import (
    accounts,
    api_docs,
    blocks,
    deleted,
    devices,
    farms,
    field,
    measuring,
    people,
    placing,
    planning,
    reports,
    review,
    runs,
    settings,
    supply,
    trees,
)
from orchards.farms.people import ResetTokens

of_a_farm = [
    path("", farms.dashboard, name="farm"),
    path("map/", farms.farm_map, name="map"),
    path("field/", field.field, name="field"),
    path("field/worker.js", field.worker),
    path("reports/", reports.reports, name="reports"),
    *(path(name, reports.download, {"name": name}, name=name) for name in DOWNLOADS),
    path("reviewed.zip", review.reviewed, name="reviewed"),
    path("people/", people.members, name="people"),
    path("people/<int:member_id>/", people.member, name="member"),
    path("invitations/<int:invitation_id>/revoke/", people.revoke_invitation, name="revoke-invitation"),
    path("deleted/", deleted.deleted, name="deleted"),
    path("blocks/new/", blocks.edit_block, name="new-block"),
    path("blocks/<int:block_id>/", blocks.block, name="block"),
    path("blocks/<int:block_id>/edit/", blocks.edit_block, name="edit-block"),
    path("blocks/<int:block_id>/delete/", deleted.delete_block, name="delete-block"),
    path("blocks/<int:block_id>/register/", blocks.register, name="register"),
    path("blocks/<int:block_id>/draw/", blocks.draw, name="draw-block"),
    path("hand-counts/<int:count_id>/remove/", measuring.remove_hand_count, name="remove-hand-count"),
    path("blocks/<int:block_id>/count/", measuring.count, name="count"),
    path("blocks/<int:block_id>/sheet/", measuring.sheet, name="sheet"),
    path("blocks/<int:block_id>/working/", measuring.working, name="working"),
    path("plan/", planning.plan, name="plan"),
    path("plan.csv", planning.plan_csv, name="plan-csv"),
    path("seasons/", planning.seasons, name="seasons"),
    path("upload/", runs.upload, name="upload"),
    path("runs/", runs.runs, name="runs"),
    path("runs/<uuid:run_id>/", runs.run, name="run"),
    path("runs/<uuid:run_id>/upload/", runs.upload, name="resume-upload"),
    path("runs/<uuid:run_id>/finish/", runs.finish_run, name="finish-run"),
    path("runs/<uuid:run_id>/review/", review.review, name="review"),
    path("runs/<uuid:run_id>/recount/", review.recount, name="recount"),
    path("runs/<uuid:run_id>/day/", runs.date_run, name="date-run"),
    path("runs/<uuid:run_id>/delete/", runs.delete_run, name="delete-run"),
    path("runs/<uuid:run_id>/track/", placing.add_track, name="add-track"),
    path("runs/<uuid:run_id>/rig/", placing.choose_rig, name="choose-rig"),
    path("runs/<uuid:run_id>/passes/<int:pass_id>/", placing.correct_pass, name="pass"),
    path("trees/<int:tree_id>/", trees.tree, name="tree"),
    path("frames/<int:frame_id>/", trees.photo, name="photo"),
    path("frames/<int:frame_id>/preview.jpg", trees.preview, name="preview"),
    path("files/<int:file_id>/original", trees.original, name="original"),
    path("settings/", settings.overview, name="settings"),
    path("settings/farm/", settings.details, name="farm-details"),
    path("settings/cultivars/new/", settings.cultivar, name="new-cultivar"),
    path("settings/cultivars/<int:cultivar_id>/", settings.cultivar, name="cultivar"),
    path("devices/", devices.devices, name="devices"),
    path("devices/<int:device_id>/", devices.device, name="device"),
    path("settings/rigs/new/", placing.rig, name="new-rig"),
    path("settings/rigs/<int:rig_id>/", placing.rig, name="rig"),
    path("settings/detectors/<int:detector_id>/", settings.detector, name="detector"),
    path("settings/tokens/new/", settings.new_token, name="new-token"),
    path("settings/tokens/<int:token_id>/revoke/", settings.revoke_token, name="revoke-token"),
]
change_password = auth.PasswordChangeView.as_view(
    template_name="frontend/form.html", success_url=reverse_lazy("home"), title=_("Change password")
)
reset_password = auth.PasswordResetConfirmView.as_view(
    template_name="frontend/reset.html",
    success_url=reverse_lazy("home"),
    token_generator=ResetTokens(),
    post_reset_login=True,
)

urlpatterns = [
    path("", accounts.home, name="home"),
    path("join/<str:secret>/", accounts.join, name="join"),
    path("sign-in/", accounts.SignIn.as_view(), name="sign-in"),
    path("sign-out/", auth.LogoutView.as_view(), name="sign-out"),
    path("password/", change_password, name="password"),
    path("reset/<str:uidb64>/<str:token>/", reset_password),
    path("language/", set_language, name="language"),
    path("supply/", supply.supply, name="supply"),
    path("supply.csv", supply.supply_csv, name="supply-csv"),
    *(path(f"api/v1/{name}", view) for name, view in report_api.VIEWS.items()),
    path("api/docs/", api_docs.api_docs, name="api-docs"),
    path("farms/<int:farm_id>/", include(of_a_farm)),
]
