import io
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from detection.detectors import METHODS, choose_model, load_detector, shipped_path
from detection.errors import BadInput
from detection.model_file import Model


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_a_pickle_in_a_model_is_never_run(tmp_path):
    out = io.BytesIO()
    np.savez(out, format=1, method="net", crop="lychee", table=np.array([Trap(tmp_path / "ran")]))
    with pytest.raises(BadInput, match="not a model"):
        Model.unpack(out.getvalue())
    assert not (tmp_path / "ran").exists()


def test_a_model_that_unpacks_too_large_is_refused():
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("table.npy", bytes(60_000_000))
    with pytest.raises(BadInput, match="limit"):
        Model.unpack(out.getvalue())


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "spoil",
    [
        lambda arrays, name: {other: array for other, array in arrays.items() if other != name},
        lambda arrays, name: arrays | {name: arrays[name][:1]},
        lambda arrays, name: arrays | {name: arrays[name] * np.nan},
    ],
    ids=["missing", "misshapen", "not numbers"],
)
def test_spoilt_arrays_are_refused(method, spoil):
    model = choose_model(method=method)
    spoilt = replace(model, arrays=spoil(model.arrays, next(iter(model.arrays))))
    with pytest.raises(BadInput, match="model"):
        load_detector(Model.unpack(spoilt.pack()))


def test_a_model_keeps_its_hash_through_a_file():
    model = choose_model()
    assert Model.unpack(model.pack()).sha256 == model.sha256 != choose_model(method="guo2019").sha256


def test_a_model_of_another_method_than_asked_for_is_refused():
    with pytest.raises(BadInput, match="for net, not guo2019"):
        choose_model(method="guo2019", file=shipped_path("lychee", "net"))


def test_shipped_weights_are_small():
    assert shipped_path("lychee", "net").stat().st_size < 10_000_000
