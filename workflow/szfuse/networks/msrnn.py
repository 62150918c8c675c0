"""The MRI paper's multiscale network. Despite its name, it has no recurrent layer."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

SCALES = (1, 2, 4)


class Branch(nn.Sequential):
    """Shrink the image, convolve it, max-pool it, and resize the maps to the common size."""

    def __init__(self, size: int, pooled: int, filters: Sequence[int], kernel: int) -> None:
        layers: list[nn.Module] = [nn.AdaptiveAvgPool2d(size)]
        for before, after in zip((1, *filters), filters, strict=False):
            layers += [nn.Conv2d(before, after, kernel, padding="same"), nn.ReLU()]
        super().__init__(*layers, nn.MaxPool2d(2, ceil_mode=True), nn.Upsample(pooled))

    @torch.no_grad()
    def pass_through(self) -> None:
        """Make the filters carry, in turn, each pixel's positive and negative part, and a little noise."""
        for convolution in self.children():
            if isinstance(convolution, nn.Conv2d):
                weight, middle = convolution.weight, convolution.kernel_size[0] // 2
                outputs, inputs = torch.arange(len(weight)), weight.shape[1]
                weight *= 0.3
                weight[outputs, outputs % inputs, middle, middle] += (
                    (-1) ** outputs if inputs == 1 else 1
                )
                convolution.get_parameter("bias").zero_()

    @property
    def last_maps(self) -> nn.Module:
        """The last layer before pooling, which Grad-CAM looks at."""
        return self[-3]


class MsRnn(nn.Module):
    """Features fill a square image by rows, and zeros fill what is left of it."""

    def __init__(
        self,
        features: int,
        size: int | None,
        filters: Sequence[int],
        kernel: int,
        plain_start: bool,
    ) -> None:
        super().__init__()
        self.side = math.ceil(math.sqrt(features))
        size = max(size or 2 * self.side, self.side)
        pooled = math.ceil(size / 2)
        self.enlarge = nn.Upsample(size, mode="bilinear")
        branches = [Branch(math.ceil(size / scale), pooled, filters, kernel) for scale in SCALES]
        self.branches = nn.ModuleList(branches)
        self.scorer = nn.Linear(filters[-1], 1, bias=False)
        self.head = nn.Linear(len(SCALES) * filters[-1] * pooled**2, 1)
        if plain_start:
            for branch in branches:
                branch.pass_through()
            for parameter in self.head.parameters():
                nn.init.zeros_(parameter)

    def image(self, features: Tensor) -> Tensor:
        padded = functional.pad(features, (0, self.side**2 - features.shape[1]))
        return padded.reshape(-1, 1, self.side, self.side)

    def maps(self, image: Tensor) -> Tensor:
        """[row, scale, filter, height, width]."""
        enlarged = self.enlarge(image)
        return torch.stack([branch(enlarged) for branch in self.branches], dim=1)

    def attention(self, maps: Tensor) -> Tensor:
        """Each scale's weight, shaped to multiply the maps."""
        return self.scorer(maps.mean((3, 4))).softmax(dim=1)[..., None, None]

    def forward(self, batch: dict[str, Tensor]) -> Tensor:
        maps = self.maps(self.image(batch["features"]))
        return self.head((self.attention(maps) * maps).flatten(1))[:, 0]
