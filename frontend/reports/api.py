from typing import Any

from django.http import FileResponse
from rest_framework.request import Request

from frontend.reports.downloads import DOWNLOADS, OfWhatSerializer, download
from orchards.api.base import FarmViewSet
from orchards.api.schema import documented


def view_of(name: str) -> Any:
    class Report(FarmViewSet):
        @documented(DOWNLOADS[name].media_type, query=OfWhatSerializer)
        def download(self, request: Request) -> FileResponse:
            return download(request, self.farm, name)

    return Report.as_view({"get": "download"}, basename=name.replace(".", "-"))


VIEWS = {name: view_of(name) for name in DOWNLOADS}
