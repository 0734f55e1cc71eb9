"""The one way from a photo to its fruit, whatever the method."""

from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple, Protocol, runtime_checkable

from detection.arrays import Mask, Rgb
from detection.crops import CROPS
from detection.detections import Detections
from detection.errors import BadInput
from detection.model_file import Model
from detection.pictures import Picture


class Detector(Protocol):
    def detect(self, picture: Picture) -> Detections:
        """Exactly the fruit that is counted. May be called from several threads at once."""


@runtime_checkable
class Segmenter(Protocol):
    """A detector that goes by way of a mask, and can show how."""

    def mask(self, picture: Picture) -> Mask:
        """At the picture's own size."""

    def stages(self, picture: Picture) -> dict[str, Rgb]:
        """A picture of each stage, in order."""


class Method(NamedTuple):
    """Names rather than objects, so that a method's libraries load only when it is used."""

    load: str  # Model -> Detector
    fit: str  # Labelled photos, a model to start from, steps -> Model
    folder: str  # holds the shipped model of each crop
    usual_crop: str = "lychee"
    fits_quickly: bool = True  # so that, once scored, it can be fitted again to every photo


GUO = Method("detection.guo2019.pipeline:Guo2019.of", "detection.guo2019.training:refit", "guo2019")
METHODS = {
    "net": Method(
        "detection.net.detector:Net.of", "detection.net.training.fitting:fine_tune", "net", fits_quickly=False
    ),
    **dict.fromkeys(["guo2019", "hough", "watershed", "edge-sampling"], GUO),
    "acc-pca": Method("detection.acc_pca.detector:load", "detection.acc_pca.fitting:refit", "acc_pca", "tea"),
}


def check_pair(crop: str, method: str) -> None:
    if crop not in CROPS:
        raise BadInput(f"There is no crop {crop!r}. Choose from {', '.join(CROPS)}.")
    if method not in CROPS[crop].methods:
        raise BadInput(f"There is no method {method!r} for {crop}. Choose from {', '.join(CROPS[crop].methods)}.")


def shipped_path(crop: str, method: str) -> Path:
    check_pair(crop, method)
    return Path(__file__).parent / METHODS[method].folder / f"{crop}.npz"


def choose_model(*, crop: str | None = None, method: str | None = None, file: Path | None = None) -> Model:
    """The model in `file`, or else the shipped one for the crop and method."""
    if file:
        model = Model.read(file)
        check_pair(model.crop, model.method)
        for asked, actual in ((crop, model.crop), (method, model.method)):
            if asked not in (None, actual):
                raise BadInput(f"{file} is a model for {actual}, not {asked}.")
        return model
    crop = crop or METHODS[method or "net"].usual_crop
    method = method or CROPS[crop].methods[0]
    return Model(method, crop, Model.read(shipped_path(crop, method)).arrays)


def load_detector(model: Model) -> Detector:
    check_pair(model.crop, model.method)
    detector: Detector = resolve_name(METHODS[model.method].load)(model)
    return detector
