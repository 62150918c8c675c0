"""Random changes to a whole batch of signals [row, channel, time] or images [row, plane, Hz, time]."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from szfuse.training.examples import Batch
lazy from szfuse.config.training import Training


def augment(batch: Batch, names: Sequence[str], settings: Training) -> Batch:
    """A row's inputs share their draws, so that two images of one window stay aligned."""
    if not names:
        return batch
    first = batch[names[0]]
    draws = torch.rand(10, len(first), device=first.device)
    return batch | {name: _changed(batch[name], draws, settings) for name in names}


def _changed(x: Tensor, draws: Tensor, settings: Training) -> Tensor:
    image = x.ndim == 4
    if settings.shift:
        x = _rolled(x, (2 * draws[0] - 1) * settings.shift)
    if image and (settings.rotation or settings.zoom or settings.flip):
        x = _warped(x, 2 * draws[1:4] - 1, settings)
    if settings.time_mask:
        x = _masked(x, -1, settings.time_mask, settings.mask_probability, draws[4:7])
    if image and settings.frequency_mask:
        x = _masked(x, -2, settings.frequency_mask, settings.mask_probability, draws[7:10])
    if settings.noise:
        spread = x.flatten(1).std(1, correction=0)
        x = torch.addcmul(x, torch.randn_like(x), _per_row(settings.noise * spread, x))
    return x


def _per_row(values: Tensor, x: Tensor) -> Tensor:
    return values.view(-1, *[1] * (x.ndim - 1))


def _rolled(x: Tensor, share: Tensor) -> Tensor:
    length = x.shape[-1]
    steps = _per_row((share * length).round().long(), x)
    return x.gather(-1, ((torch.arange(length, device=x.device) + steps) % length).expand_as(x))


def _masked(x: Tensor, axis: int, longest: float, probability: float, draws: Tensor) -> Tensor:
    """The filling is the batch's mean at each channel and frequency, which says nothing of the row."""
    length = x.shape[axis]
    width = (draws[0] < probability) * draws[1] * longest * length
    start = draws[2] * (length - width)
    place = (torch.arange(length, device=x.device) + 0.5).view(-1, *[1] * (-axis - 1))
    hidden = (place >= _per_row(start, x)) & (place < _per_row(start + width, x))
    return torch.where(hidden, x.mean((0, -1), keepdim=True), x)


def _warped(x: Tensor, draws: Tensor, settings: Training) -> Tensor:
    angle = draws[0] * math.radians(settings.rotation)
    scale = 1 + draws[1] * settings.zoom
    mirror = torch.where((draws[2] < 0) & settings.flip, -1.0, 1.0)
    cos, sin, zero = angle.cos() / scale, angle.sin() / scale, torch.zeros_like(angle)
    affine = torch.stack([cos * mirror, -sin, zero, sin * mirror, cos, zero], 1).view(-1, 2, 3)
    grid = functional.affine_grid(affine, list(x.shape), align_corners=False)
    return functional.grid_sample(x, grid, padding_mode="reflection", align_corners=False)
