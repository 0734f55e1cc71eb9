from django.urls import include, path

from tallyrow.health import healthz
from tallyrow.metrics import metrics

urlpatterns = [
    path("healthz", healthz),
    path("metrics", metrics),
    path("", include("frontend.urls")),
    path("api/v1/", include("orchards.api.urls")),
]
