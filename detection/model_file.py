"""A model on disk: a NumPy ``.npz`` of plain arrays. It holds no code, and nothing in it is ever run."""

import hashlib
import io
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from detection.arrays import Array
from detection.errors import BadInput
from detection.wording import _

FORMAT = 1
MAX_BYTES = 50_000_000  # packed or unpacked


@dataclass(frozen=True)
class Model:
    method: str
    crop: str
    arrays: dict[str, Array]

    @classmethod
    def unpack(cls, content: bytes) -> Self:
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                    raise BadInput(
                        _("The model unpacks to more than the limit of {limit:.0f} MB.", limit=MAX_BYTES / 1000000.0)
                    )
            with np.load(io.BytesIO(content), allow_pickle=False) as stored:
                arrays = {name: np.asarray(stored[name]) for name in stored}
            version, method, crop = int(arrays.pop("format")), str(arrays.pop("method")), str(arrays.pop("crop"))
        except BadInput:
            raise
        except (
            zipfile.BadZipFile,
            zlib.error,
            KeyError,
            ValueError,
            TypeError,
            EOFError,
            RuntimeError,
            MemoryError,
        ) as error:
            raise BadInput(_("This is not a model made by `tallyrow train`, or it is damaged.")) from error
        if version != FORMAT:
            raise BadInput(
                _(
                    "The model has format {version}, and this release reads format {format}. Upgrade Tallyrow.",
                    version=version,
                    format=FORMAT,
                )
            )
        for name, array in arrays.items():
            if array.dtype != np.float32 or not np.isfinite(array).all():
                raise BadInput(_("The model is damaged: {name!r} is not an array of finite 32-bit numbers.", name=name))
        return cls(method, crop, arrays)

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            if path.stat().st_size > MAX_BYTES:
                raise BadInput(
                    _("The file is larger than a model's limit of {limit:.0f} MB.", limit=MAX_BYTES / 1000000.0)
                )
            return cls.unpack(path.read_bytes())
        except OSError as error:
            raise BadInput(f"{path}: {error.strerror}.") from error
        except BadInput as error:
            raise BadInput(f"{path}: {error}") from error

    def pack(self) -> bytes:
        out = io.BytesIO()
        header = {"format": np.array(FORMAT), "method": np.array(self.method), "crop": np.array(self.crop)}
        numbers = {name: np.asarray(array, np.float32) for name, array in self.arrays.items()}
        np.savez(out, allow_pickle=False, **header, **numbers)
        return out.getvalue()

    @property
    def sha256(self) -> str:
        """Of the contents, so that one model has one hash however it was zipped."""
        digest = hashlib.sha256(f"{self.method} {self.crop}".encode())
        for name in sorted(self.arrays):
            digest.update(name.encode() + np.asarray(self.arrays[name], "<f4").tobytes())
        return digest.hexdigest()

    def shaped(self, name: str, shape: tuple[int, ...]) -> Array:
        """The named array, if it is what the method expects."""
        if name not in self.arrays or self.arrays[name].shape != shape:
            raise BadInput(
                _(
                    "The model doesn't fit the {method} method: {name!r} should have shape {shape}.",
                    method=self.method,
                    name=name,
                    shape=shape,
                )
            )
        return self.arrays[name]
