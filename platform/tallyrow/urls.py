from django.urls import include, path

from tallyrow.health import healthz

urlpatterns = [
    path("healthz", healthz),
    path("", include("frontend.urls")),
    path("api/v1/", include("orchards.api.urls")),
]
