from django.apps import AppConfig
from django.utils.translation import gettext

from detection import wording


class Orchards(AppConfig):
    name = "orchards"

    def ready(self) -> None:
        wording.translate = gettext
