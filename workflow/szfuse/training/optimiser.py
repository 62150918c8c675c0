"""The update rule and its learning rate."""

import math
from collections import defaultdict

from torch import Tensor, nn, optim

lazy from szfuse.config.training import Training


def matrices(network: nn.Module) -> list[Tensor]:
    """The weights that penalties act on: not biases, gains or frozen layers."""
    return [p for p in network.parameters() if p.requires_grad and p.ndim > 1]


def make_optimiser(network: nn.Module, settings: Training) -> optim.Optimizer:
    """A submodule with a `pace` attribute learns at that multiple of the rate."""
    paces = {
        weights: module.pace
        for module in network.modules()
        if hasattr(module, "pace")
        for weights in module.parameters()
    }
    alike = defaultdict(list)
    for weights in network.parameters():
        if weights.requires_grad:
            alike[paces.get(weights, 1), weights.ndim > 1].append(weights)
    groups = [
        {"params": members, "pace": pace, "weight_decay": settings.weight_decay * decays}
        for (pace, decays), members in alike.items()
    ]
    if settings.optimiser == "sgd":
        return optim.SGD(groups, settings.learning_rate, settings.momentum, foreach=True)
    rule = optim.AdamW if settings.optimiser == "adamw" else optim.Adam
    return rule(groups, settings.learning_rate, (settings.momentum, 0.999), fused=True)


def learning_rate(settings: Training, epoch: float) -> float:
    """The rate after this many epochs, fractions included."""
    warmup = min(settings.warmup_epochs, settings.epochs / 2)
    if epoch < warmup:
        height = epoch / warmup
    elif settings.schedule == "cosine":
        phase = (epoch - warmup) * settings.cycles / (settings.epochs - warmup) % 1
        height = (1 + math.cos(math.pi * phase)) / 2
    else:
        height = 1
    return (1 - height) * settings.min_learning_rate + height * settings.learning_rate
