"""Which detector counts a farm's runs."""

from functools import cache, lru_cache

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from detection import detectors
from detection.errors import BadInput
from detection.model_file import Model
from orchards.errors import Refused
from orchards.models import Detector, Farm


def detector_for(*, farm: Farm, crop: str) -> Detector:
    return farm.detectors.filter(crop=crop, chosen=True).first() or stored(shipped(crop), farm=None, name="Tallyrow")


@cache
def shipped(crop: str) -> Model:
    return detectors.choose_model(crop=crop)


def stored(model: Model, *, farm: Farm | None, name: str) -> Detector:
    sha256 = model.sha256
    if known := Detector.objects.filter(farm=farm, sha256=sha256).first():
        return known
    file = default_storage.save(f"models/{farm.id if farm else 'shipped'}/{sha256}", ContentFile(model.pack()))
    details = {"name": name, "crop": model.crop, "method": model.method, "model": file}
    return Detector.objects.get_or_create(farm=farm, sha256=sha256, defaults=details)[0]


@transaction.atomic
def add_detector(*, farm: Farm, name: str, content: bytes) -> Detector:
    """Keep a model from `tallyrow train`, and count the farm's new runs with it."""
    try:
        model = Model.unpack(content)
        detectors.load_detector(model)
    except BadInput as error:
        raise Refused(str(error), "file") from error
    detector = stored(model, farm=farm, name=name[:200])
    choose_detector(detector=detector, chosen=True)
    return detector


@transaction.atomic
def choose_detector(*, detector: Detector, chosen: bool) -> None:
    """With none chosen, a farm uses the shipped one. Runs that exist keep theirs."""
    if chosen:
        for other in Detector.objects.filter(farm=detector.farm, crop=detector.crop, chosen=True):
            other.change(chosen=False)
    detector.change(chosen=chosen)


@lru_cache(maxsize=3)
def loaded(stored_name: str) -> detectors.Detector:
    with default_storage.open(stored_name) as file:
        return detectors.load_detector(Model.unpack(file.read()))
