"""The layers: the first half of MobileNetV4-Conv-S, narrowed, and a head that joins strides 8 and 16."""

import io
import warnings

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from detection.arrays import Array
from detection.net.maps import HEAT

HEAD_CHANNELS = 48


class Layer(nn.Sequential):
    """Convolution, batch normalisation and usually ReLU. With no `outputs`, each channel is filtered alone."""

    def __init__(self, inputs: int, outputs: int | None, kernel: int = 1, stride: int = 1, relu: bool = True) -> None:
        super().__init__()
        groups, outputs = (inputs, inputs) if outputs is None else (1, outputs)
        self.conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)
        self.norm = nn.BatchNorm2d(outputs)
        self.relu = nn.ReLU(inplace=True) if relu else nn.Identity()


class Bottleneck(nn.Sequential):
    def __init__(self, channels: int, wide: int) -> None:
        super().__init__(Layer(channels, wide), Layer(wide, None, 3), Layer(wide, channels, relu=False))

    def forward(self, features: Tensor) -> Tensor:
        return features + super().forward(features)  # type: ignore[no-untyped-call]


class Network(nn.Module):
    """RGB values of 0 to 255, (n, 3, height, width), to the maps of `detection.net.maps`."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            Layer(3, 16, 3, 2), Layer(16, 32, 3, 2), Layer(32, 32), Layer(32, 64, 3, 2), Layer(64, 64)
        )
        self.reduce = nn.Sequential(
            Layer(64, None, 5, relu=False), Layer(64, 128), Layer(128, None, 5, 2), Layer(128, 96, relu=False)
        )
        self.coarse = nn.Sequential(*(Bottleneck(96, 128) for _ in range(4)))
        self.from_fine, self.from_coarse = Layer(64, HEAD_CHANNELS), Layer(96, HEAD_CHANNELS)
        self.head = nn.Sequential(Layer(HEAD_CHANNELS, None, 3), Layer(HEAD_CHANNELS, HEAD_CHANNELS))
        self.draw = nn.Conv2d(HEAD_CHANNELS, 6 * 4, 1)
        assert self.draw.bias is not None
        nn.init.constant_(self.draw.bias.view(6, 4)[HEAT].data, -4)  # fruit is rare

    def forward(self, image: Tensor) -> Tensor:
        fine = self.fine(image)
        coarse = self.from_coarse(self.coarse(self.reduce(fine)))
        joined = self.from_fine(fine) + functional.interpolate(coarse, scale_factor=2.0)
        return functional.pixel_shuffle(self.draw(self.head(joined)), 2)

    def arrays(self) -> dict[str, Array]:
        state = self.state_dict().items()
        return {name: np.array(value.numpy(), order="C") for name, value in state if value.is_floating_point()}

    def load_arrays(self, arrays: dict[str, Array]) -> None:
        self.load_state_dict(self.state_dict() | {name: torch.tensor(arrays[name]) for name in self.arrays()})


def graph() -> bytes:
    """The layers as ONNX, with every array left for a model file to supply."""
    import onnx

    out = io.BytesIO()
    network = Network().eval()
    for value in network.state_dict().values():  # the exporter would merge arrays that are equal
        value.copy_(torch.rand(value.shape))
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network, (torch.zeros(1, 3, 64, 64),), out,  # type: ignore[arg-type]
            input_names=["image"], output_names=["maps"], dynamic_axes={"image": {2: "height", 3: "width"}},
            dynamo=False, do_constant_folding=False, opset_version=17,
        )  # fmt: skip
    exported = onnx.load_from_string(out.getvalue())
    for array in exported.graph.initializer:
        onnx.external_data_helper.set_external_data(array, location="model")
        array.ClearField("raw_data")
    return bytes(exported.SerializeToString())
