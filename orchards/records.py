"""What every table shares."""

from typing import Any, ClassVar, Self, TypeVar

from django.core.validators import BaseValidator, MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

Row = TypeVar("Row", bound=models.Model)


def between(least: float, most: float) -> list[BaseValidator]:
    return [MinValueValidator(least), MaxValueValidator(most)]


class Record(models.Model):
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        abstract = True

    def change(self, **values: Any) -> None:
        """Write these fields alone, so that another process's changes to the rest stand."""
        for name, value in values.items():
            setattr(self, name, value)
        self.save(update_fields=[*values, "updated_at"])


class NotDeleted(models.Manager[Row]):
    def get_queryset(self) -> models.QuerySet[Row]:
        return super().get_queryset().filter(deleted_at=None)


class Deletable(Record):
    """Deleting only hides a row, so that it can be undone."""

    deleted_at = models.DateTimeField(null=True, editable=False)

    objects: ClassVar[NotDeleted[Self]] = NotDeleted()
    with_deleted: ClassVar[models.Manager[Self]] = models.Manager()

    class Meta:
        abstract = True

    def set_deleted(self, deleted: bool) -> None:
        self.change(deleted_at=timezone.now() if deleted else None)


NOT_DELETED = models.Q(deleted_at=None)
