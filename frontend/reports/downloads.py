"""Each download by its name, for pages and the API alike."""

import io
from collections.abc import Callable
from typing import Any, NamedTuple

from django.conf import settings
from django.http import FileResponse, HttpRequest
from django.shortcuts import get_object_or_404
from django.utils.text import slugify
from rest_framework import serializers

from frontend import units
from frontend.reports import map_files, pdf, sheets, tags
from frontend.reports.contents import Contents
from orchards import rates
from orchards.errors import Refused
from orchards.models import Farm


class Download(NamedTuple):
    media_type: str
    make: Callable[[Contents], bytes]


DOWNLOADS = {
    "report.pdf": Download("application/pdf", pdf.report),
    "report.xlsx": Download("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", sheets.workbook),
    "trees.csv": Download("text/csv", sheets.csv),
    "trees.geojson": Download("application/geo+json", map_files.geojson),
    "trees.kml": Download("application/vnd.google-earth.kml+xml", map_files.kml),
    "shapefiles.zip": Download("application/zip", map_files.shapefiles),
    "tags.pdf": Download("application/pdf", tags.tags),
}


class OfWhatSerializer(serializers.Serializer[Any]):
    block = serializers.IntegerField(min_value=0, max_value=2**62, default=None, help_text="By default, the farm.")
    season = serializers.IntegerField(min_value=2000, max_value=2100, default=None)
    row = serializers.CharField(max_length=64, default="", allow_blank=True, help_text="For tags only.")


def download(request: HttpRequest, farm: Farm, name: str) -> FileResponse:
    if not (asked := OfWhatSerializer(data=request.GET)).is_valid():
        field, problems = next(iter(asked.errors.items()))
        raise Refused(str(problems[0]), field)
    rates.EXPORTS.take(farm.id)
    block, season, row = asked.validated_data.values()
    block = None if block is None else get_object_or_404(farm.blocks, id=block)
    contents = Contents(farm, block, season, settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/"), row)
    with units.using(farm.units):
        made = io.BytesIO(DOWNLOADS[name].make(contents))
    filename = f"{slugify(contents.name, allow_unicode=True)[:80]}-{farm.today()}-{name}"
    return FileResponse(made, as_attachment=True, filename=filename, content_type=DOWNLOADS[name].media_type)
