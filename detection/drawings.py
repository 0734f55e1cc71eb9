"""The pictures that `detect` can write for each photo."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path, PurePath

from PIL import Image

from detection.detections import Detections
from detection.detectors import Detector, Segmenter
from detection.errors import BadInput
from detection.folders import PHOTO_SUFFIXES
from detection.overlays import overlay
from detection.pictures import Picture, as_jpeg

OVERLAY, STAGES = ".overlay.jpg", ".stages"


@dataclass(frozen=True)
class Drawings:
    detector: Detector
    overlays: Path | None
    masks: Path | None
    explain: Path | None

    def is_output(self, file: Path) -> bool:
        """What an earlier run drew among the photos must not be counted as more photos."""
        return file.name.endswith(OVERLAY) or file.parent.name.endswith(STAGES)

    def check(self, files: dict[Path, PurePath]) -> None:
        """Refuse before any work what would fail, or overwrite something, later."""
        if (self.masks or self.explain) and not isinstance(self.detector, Segmenter):
            raise BadInput("--masks and --explain need a method that segments, such as --method guo2019 or acc-pca.")
        if self.masks:
            folder = self.masks.resolve()
            names = Counter(
                name.with_suffix(".png") for name in files.values() if name.suffix.lower() in PHOTO_SUFFIXES
            )
            if any(file.is_relative_to(folder) for file in files):
                raise BadInput(
                    f"{self.masks} is among the photos, where masks would replace or pass for them. Choose another."
                )
            if twice := [name for name, photos in names.items() if photos > 1]:
                raise BadInput(f"Two photos would both have the mask {twice[0]}. Rename one.")

    def write(self, name: PurePath, picture: Picture, fruit: Detections) -> None:
        if self.overlays:
            with_folder(self.overlays / f"{name}{OVERLAY}").write_bytes(as_jpeg(overlay(picture, fruit)))
        if self.masks and isinstance(self.detector, Segmenter):
            mask = Image.fromarray(255 * self.detector.mask(picture))
            mask.save(with_folder(self.masks / name.with_suffix(".png")), compress_level=1)
        if self.explain and isinstance(self.detector, Segmenter):
            stages = self.detector.stages(picture) | {"result": overlay(picture, fruit)}
            for number, (stage, image) in enumerate(stages.items(), 1):
                with_folder(self.explain / f"{name}{STAGES}" / f"{number}-{stage}.jpg").write_bytes(as_jpeg(image))


def with_folder(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
