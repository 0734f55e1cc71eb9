"""Which language a farm's pages and errors are in."""

from collections.abc import Mapping

from django.conf import settings
from django.utils import translation

from orchards.models import Farm


def speak_as(farm: Farm, cookies: Mapping[str, str]) -> None:
    """A person's own choice comes first, then the farm's, and then their browser's."""
    if farm.language and settings.LANGUAGE_COOKIE_NAME not in cookies:
        translation.activate(farm.language)
