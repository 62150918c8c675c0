"""Layers that bring inputs to a common scale."""

import torch
from torch import Tensor, nn


class WindowScale(nn.Module):
    """Scales each window [row, channel, time] by itself, with one scale over all its channels."""

    def __init__(self, method: str) -> None:
        super().__init__()
        self.method = method

    def forward(self, x: Tensor) -> Tensor:
        if self.method == "none":
            return x
        if self.method == "zscore":
            return nn.functional.layer_norm(x, x.shape[1:], eps=1e-12)
        low, high = x.amin((1, 2), keepdim=True), x.amax((1, 2), keepdim=True)
        return (x - low) / (high - low).clamp_min(1e-12)


class Standardise(nn.Module):
    """Subtracts a mean and divides by an SD, both taken once from the training people.

    `shape` is that of one row, with 1 along the axes that share their mean and SD. In training,
    noise of `jitter` SDs is added, the same along those axes. It hides the faint marks by which a
    network would know each person, and leaves what many features agree on.
    """

    mean: Tensor
    spread: Tensor

    def __init__(self, *shape: int, jitter: float = 0) -> None:
        super().__init__()
        self.jitter = jitter
        self.register_buffer("mean", torch.zeros(1, *shape))
        self.register_buffer("spread", torch.ones(1, *shape))

    @torch.no_grad()
    def calibrate(self, x: Tensor) -> None:
        """Learns from these rows. A constant value is not blown up."""
        shared = [axis for axis, size in enumerate(self.mean.shape) if size == 1]
        spread, self.mean = torch.std_mean(x, shared, correction=0, keepdim=True)
        self.spread = spread.clamp_min(0.05 * spread.mean() + 1e-6)

    def forward(self, x: Tensor) -> Tensor:
        x = (x - self.mean) / self.spread
        if self.training and self.jitter:
            return x + self.jitter * torch.randn(len(x), *self.mean.shape[1:], device=x.device)
        return x
