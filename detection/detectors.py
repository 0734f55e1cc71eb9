"""The one way from a photo to its fruit, whatever the method."""

from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple, Protocol

from detection.detections import Detections
from detection.errors import BadInput
from detection.model_file import Model
from detection.pictures import Picture


class Detector(Protocol):
    def detect(self, picture: Picture) -> Detections:
        """Exactly the fruit that is counted. May be called from several threads at once."""


class Method(NamedTuple):
    """Names rather than objects, so that a method's libraries load only when it is used."""

    load: str  # Model -> Detector
    fit: str  # Labelled photos, a model to start from, steps -> Model
    folder: str  # holds the shipped model of each crop


METHODS = {
    "net": Method("detection.net.detector:Net.of", "detection.net.training.fitting:fine_tune", "net"),
    "guo2019": Method("detection.guo2019.pipeline:Guo2019.of", "detection.guo2019.training:refit", "guo2019"),
}
DEFAULT_METHODS = {"lychee": "net"}  # by crop


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise BadInput(f"There is no method {name!r}. Choose from {', '.join(METHODS)}.")
    return METHODS[name]


def shipped_path(crop: str, method: str) -> Path:
    return Path(__file__).parent / method_named(method).folder / f"{crop}.npz"


def choose_model(*, crop: str | None = None, method: str | None = None, file: Path | None = None) -> Model:
    """The model in `file`, or else the shipped one for the crop and method."""
    if file:
        model = Model.read(file)
        for asked, actual in ((crop, model.crop), (method, model.method)):
            if asked not in (None, actual):
                raise BadInput(f"{file} is a model for {actual}, not {asked}.")
        return model
    crop = crop or "lychee"
    if crop not in DEFAULT_METHODS:
        raise BadInput(f"There is no detector for {crop!r}. Choose from {', '.join(DEFAULT_METHODS)}.")
    method = method or DEFAULT_METHODS[crop]
    return Model(method, crop, Model.read(shipped_path(crop, method)).arrays)


def load_detector(model: Model) -> Detector:
    detector: Detector = resolve_name(method_named(model.method).load)(model)
    return detector
