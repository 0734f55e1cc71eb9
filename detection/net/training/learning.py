"""The training loop."""

from collections.abc import Callable

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm

from detection.batch import cores
from detection.net.training.colours import relit
from detection.net.training.network import Network
from detection.net.training.scenes import Scene
from detection.net.training.targets import loss, target_maps

BATCH = 32
Lessons = Callable[[Generator], Scene]


class Batches(Dataset[tuple[Tensor, Tensor]]):
    """Each batch depends only on its number, so a run can be repeated."""

    def __init__(self, lessons: Lessons, count: int, seed: int = 0) -> None:
        self.lessons, self.count, self.seed = lessons, count, seed

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, number: int) -> tuple[Tensor, Tensor]:
        random = np.random.default_rng([self.seed, number])
        scenes = [self.lessons(random) for _ in range(BATCH)]
        images = torch.from_numpy(np.array([relit(scene.pixels, random) for scene in scenes]))
        return images.permute(0, 3, 1, 2), torch.from_numpy(np.array([target_maps(scene) for scene in scenes]))


def learn(network: Network, batches: Batches, rate: float) -> Network:
    """The running average of the network over the last steps of training."""
    cv2.setNumThreads(0)
    loaders = max(1, cores() // 3)
    torch.set_num_threads(max(1, cores() - loaders))
    torch.set_flush_denormal(True)
    network.to(memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    filters, others = ([p for p in network.parameters() if (p.ndim > 1) == wanted] for wanted in (True, False))
    optimizer = torch.optim.AdamW(
        [{"params": filters, "weight_decay": 0.03}, {"params": others, "weight_decay": 0}], fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rate, len(batches), pct_start=0.1, cycle_momentum=False)
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(1 - min(1, 20 / len(batches))), use_buffers=True)
    progress = tqdm(DataLoader(batches, batch_size=None, num_workers=loaders), "Training", unit="step", mininterval=2)
    recent = None
    for images, target in progress:
        error = loss(network(images.float().contiguous(memory_format=torch.channels_last)), target)
        optimizer.zero_grad()
        error.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5)
        optimizer.step()
        schedule.step()
        average.update_parameters(network)
        recent = error.item() if recent is None else 0.98 * recent + 0.02 * error.item()
        progress.set_postfix(loss=f"{recent:.3f}", refresh=False)
    network.load_state_dict(average.module.state_dict())
    return network.eval()
