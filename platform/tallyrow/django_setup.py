"""Starting Django outside its own commands."""

import os

import django


def set_up() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "tallyrow.settings"
    django.setup()
    import tallyrow.celery_app  # noqa: F401  (tasks are sent through the app that was made last)
