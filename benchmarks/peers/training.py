"""An epoch of ResNet18 and of ViT-Base at 224 x 224: the trainer against a plain loop over timm.

Both sides start from the same weights and see the same batches, with no dropout or augmentation,
so their updates can be compared. The trainer also keeps its log, and picks its own precision.
"""

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from pathlib import Path

import numpy as np
import timm
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import DataLoader, TensorDataset

from benchmarks.harness import Sides
from szfuse.config.eeg_networks import VitSpectrogramSettings
from szfuse.config.training import Training
from szfuse.networks.resnet import RANGE_DB, SpeechResNet
from szfuse.networks.vit import Vit
from szfuse.training.examples import Examples, Targets
from szfuse.training.sites import make_sites
from szfuse.training.trainer import random_stream, train

SIDE = 224
SHARED = {"epochs": 1, "schedule": "constant", "weight_decay": 0}


def sides(size: str, folder: Path) -> dict[str, Sides]:
    """The row's ratio is the lower of the two."""
    torch.manual_seed(0)
    return {"resnet18": resnet(size == "large"), "vit": vit(size == "large")}


def resnet(large: bool) -> Sides:
    plain = timm.create_model("resnet18", num_classes=1)
    ours = SpeechResNet(deepcopy(plain), 4, SIDE, None, False, 0)
    ours.head = deepcopy(plain.fc)
    settings = Training(
        **SHARED, optimiser="sgd", learning_rate=1e-3, batch_size=64 if large else 8
    )

    def forward(network: nn.Module, image: Tensor) -> Tensor:
        return network((image / RANGE_DB + 1 - ours.mean) / ours.sd)

    return _sides(ours, plain, forward, settings, 4)


def vit(large: bool) -> Sides:
    """timm has no post-norm ViT, so the plain loop runs szfuse's assembly of timm's blocks."""
    sizes = VitSpectrogramSettings(preset="paper", encoder={"dropout": 0}).encoder
    network = Vit(sizes, {"image": (1, SIDE, SIDE)}, cross_attention=False)
    network.calibrate({"image": torch.from_numpy(_images(4))})
    settings = Training(
        **SHARED, optimiser="adam", learning_rate=1e-5, batch_size=16 if large else 2
    )
    return _sides(network, network, lambda net, image: net({"image": image}).logit, settings, 4)


def _images(count: int) -> np.ndarray:
    """Noise in dB, louder at the top in every other image."""
    images = np.random.default_rng(0).uniform(-80, -20, (count, 1, SIDE, SIDE))
    images[1::2, :, SIDE // 2 :] += 20
    return images.astype(np.float32)


def _sides(
    ours: nn.Module, plain: nn.Module, forward: Callable, settings: Training, steps: int
) -> Sides:
    rows = np.arange(steps * settings.batch_size)
    images = _images(len(rows))
    examples, targets = Examples({"image": images}, rows), Targets(rows % 2, rows)
    with random_stream(0, 0, 0) as random:
        order = make_sites(examples, targets, settings, 0)[0][0].draw(random).tolist()
    data = TensorDataset(torch.from_numpy(images), torch.from_numpy(targets.label).float())

    def trainer(precision: str) -> nn.Module:
        network = deepcopy(ours)
        train(network, examples, targets, settings.model_copy(update={"precision": precision}), 0)
        return network

    def loop() -> nn.Module:
        network = deepcopy(plain).train()
        rule = (
            torch.optim.Adam
            if settings.optimiser == "adam"
            else partial(torch.optim.SGD, momentum=0.9)
        )
        optimiser = rule(network.parameters(), lr=settings.learning_rate)
        for image, label in DataLoader(data, settings.batch_size, sampler=order):
            optimiser.zero_grad()
            logit = forward(network, image)[:, 0]
            functional.binary_cross_entropy_with_logits(logit, label).backward()
            optimiser.step()
        return network

    def agree(found: nn.Module, theirs: nn.Module, peer: str) -> None:
        start, one, other = (
            nn.utils.parameters_to_vector(network.parameters()).detach().double()
            for network in (plain, found, theirs)
        )
        difference = (one - other).norm() / (other - start).norm()
        if not difference < 0.25:
            raise AssertionError(f"the update differs from the {peer}'s by {difference:.0%}")

    others = {"szfuse in float32": partial(trainer, "float32")}
    return Sides(partial(trainer, "auto"), {"plain loop": loop}, agree, repeats=2, others=others)
