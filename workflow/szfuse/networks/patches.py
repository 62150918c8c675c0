"""From an image [row, plane, Hz, time] to a ViT's tokens [row, patch, width], low frequencies first."""

import math
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from szfuse.networks.scaling import Standardise
lazy from szfuse.config.eeg_networks import VitSizes

COLOURS = 3


class Patches(nn.Module):
    """A linear embedding of each patch, plus its position.

    A pattern means something else at another frequency, so `per_frequency` gives each
    patch its own embedding. Without it, a single plane is repeated as the paper's three colours.
    """

    def __init__(self, sizes: VitSizes, planes: int, rows: int, columns: int) -> None:
        super().__init__()
        self.patch = min(sizes.patch[0], rows), min(sizes.patch[1], columns)
        self.grid = math.ceil(rows / self.patch[0]), math.ceil(columns / self.patch[1])
        apart = (planes, rows, 1) if sizes.per_frequency else (1, 1, 1)
        self.standardise = Standardise(*apart, jitter=sizes.jitter)
        self.planes = COLOURS if planes == 1 and not sizes.per_frequency else planes
        values = self.planes * math.prod(self.patch)
        spread = (0.1 if sizes.quiet_start else 0.5) * values**-0.5
        embeddings = math.prod(self.grid) if sizes.per_frequency else 1
        self.weight = nn.Parameter(spread * torch.randn(embeddings, values, sizes.width))
        self.position = nn.Parameter(0.02 * torch.randn(math.prod(self.grid), sizes.width))

    def forward(self, image: Tensor) -> Tensor:
        (bands, times), (height, width) = self.grid, self.patch
        x = self.standardise(image).expand(-1, self.planes, -1, -1)
        x = functional.pad(x, (0, times * width - x.shape[3], 0, bands * height - x.shape[2]))
        x = x.view(len(x), self.planes, bands, height, times, width).permute(2, 4, 0, 1, 3, 5)
        tokens = x.reshape(len(self.weight), -1, self.weight.shape[1]) @ self.weight
        return tokens.view(bands * times, len(image), -1).transpose(0, 1) + self.position


class PretrainedPatches(nn.Module):
    """A timm ViT's own embedding, with the image resized to what it was trained on."""

    def __init__(self, vit: Any, planes: int, rows: int, columns: int) -> None:
        super().__init__()
        self.standardise = Standardise(planes, rows, 1)
        self.embed = deepcopy(vit.patch_embed)
        self.grid = self.embed.grid_size
        self.patch = rows / self.grid[0], columns / self.grid[1]
        self.position = nn.Parameter(vit.pos_embed[0, -self.embed.num_patches :].detach().clone())

    def forward(self, image: Tensor) -> Tensor:
        x = functional.interpolate(self.standardise(image), self.embed.img_size, mode="bilinear")
        return self.embed(x).flatten(1, -2) + self.position
