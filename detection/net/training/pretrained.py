"""Starting from ImageNet: MobileNetV4's filters, narrowed to fit our layers."""

import scipy.linalg
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor

from detection.net.training.network import Layer, Network

BACKBONE = "timm/mobilenetv4_conv_small.e2400_r224_in1k"
MEAN, SPREAD = torch.tensor([0.485, 0.456, 0.406]) * 255, torch.tensor([0.229, 0.224, 0.225]) * 255
NORM_PARTS = ("weight", "bias", "running_mean", "running_var")


def backbone_layer(state: dict[str, Tensor], name: str, like: Layer) -> Layer:
    conv, norm = ("conv_stem", "bn1") if name == "stem" else (f"{name}.conv", f"{name}.bn")
    norm = norm if f"{norm}.weight" in state else f"{norm}1"
    weight = state[f"{conv}.weight"]
    inputs, outputs = (len(weight), None) if like.conv.groups > 1 else (weight.shape[1], len(weight))
    layer = Layer(inputs, outputs, like.conv.kernel_size[0], like.conv.stride[0], isinstance(like.relu, torch.nn.ReLU))
    layer.load_state_dict({"conv.weight": weight} | {f"norm.{part}": state[f"{norm}.{part}"] for part in NORM_PARTS})
    return layer.eval()


def narrowed(features: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """The `count` channels that best stand for all of them, and the mixture that rebuilds all from those."""
    samples = features.transpose(0, 1).flatten(1).T
    samples = (samples - samples.mean(0))[:: max(1, len(samples) // 20_000)].double()
    order = scipy.linalg.qr(samples.numpy(), mode="r", pivoting=True)[1]
    kept = torch.tensor(order[:count]).long().sort().values
    if count == samples.shape[1]:
        return kept, torch.eye(count)
    return kept, torch.linalg.lstsq(samples[:, kept], samples, driver="gelsd").solution.float()


def copy_chain(ours: list[Layer], names: list[str], state: dict[str, Tensor], features: Tensor) -> Tensor:
    """Fill a run of layers from the backbone's, and return what the backbone makes of `features`."""
    theirs = [backbone_layer(state, name, layer) for name, layer in zip(names, ours, strict=True)]
    mixture = torch.eye(features.shape[1])
    kept = torch.arange(features.shape[1])
    for number, (layer, source) in enumerate(zip(ours, theirs, strict=True)):
        features = source(features)
        weight = source.conv.weight
        if layer.conv.groups == 1:
            weight = torch.einsum("oihw,ki->okhw", weight, mixture)
            filtered_next = number + 1 < len(ours) and ours[number + 1].conv.groups > 1
            kept, mixture = narrowed(
                theirs[number + 1](features) if filtered_next else features, layer.conv.out_channels
            )
        layer.conv.weight.copy_(weight[kept])
        for part in NORM_PARTS:
            getattr(layer.norm, part).copy_(getattr(source.norm, part)[kept])
    return features


@torch.no_grad()
def from_imagenet(images: Tensor) -> Network:
    """A network whose body is the backbone's, narrowed where that loses least on `images`.

    Its batch statistics are stale until it is trained, which also absorbs the backbone's input scaling.
    """
    state, network = load_file(hf_hub_download(BACKBONE, "model.safetensors")), Network()
    features = (images - MEAN[:, None, None]) / SPREAD[:, None, None]
    chains = [
        (network.fine, ["stem", "blocks.0.0", "blocks.0.1", "blocks.1.0", "blocks.1.1"]),
        (network.reduce, [f"blocks.2.0.{part}" for part in ("dw_start", "pw_exp", "dw_mid", "pw_proj")]),
    ]
    for layers, names in chains:
        features = copy_chain(list(layers), names, state, features)  # type: ignore[arg-type]
    for number, block in enumerate(network.coarse, 1):
        names = [f"blocks.2.{number}.{part}" for part in ("pw_exp", "dw_mid", "pw_proj")]
        features = features + copy_chain(list(block), names, state, features)  # type: ignore[call-overload]
    return network
