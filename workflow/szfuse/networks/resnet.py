"""The speech paper's network: ResNet18's convolutions, and one layer over them and side inputs."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from szfuse.networks.output import Output

RANGE_DB = 80
IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_SD = (0.229, 0.224, 0.225)


class SpeechResNet(nn.Module):
    """Takes `image`, [row, 1, band, frame] from -80 to 0 dB, and perhaps `side`, [row, feature]."""

    mean: Tensor
    sd: Tensor

    def __init__(
        self,
        resnet: nn.Module,
        stages: int,
        bands: int,
        image_size: int | None,
        keep_frequency: bool,
        side_features: int,
    ) -> None:
        super().__init__()
        self.image_size = image_size
        self.register_buffer("mean", torch.tensor(IMAGENET_MEAN).view(3, 1, 1), persistent=False)
        self.register_buffer("sd", torch.tensor(IMAGENET_SD).view(3, 1, 1), persistent=False)
        parts = dict(resnet.named_children())
        self.stem = nn.Sequential(*(parts[name] for name in ("conv1", "bn1", "act1", "maxpool")))
        self.stages = nn.Sequential(*(parts[f"layer{number + 1}"] for number in range(stages)))
        self.rows = [math.ceil((image_size or bands) / (4 << stage)) for stage in range(stages)]
        """The height of each stage's maps."""
        kept = self.rows[-1] if keep_frequency else 1
        self.pool = nn.AdaptiveAvgPool2d((kept, 1))
        self.head = nn.Linear((32 << stages) * kept + side_features, 1)
        # A random head would scramble the pretrained filters in the first steps.
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)

    def forward(self, batch: dict[str, Tensor]) -> Output:
        image = batch["image"] / RANGE_DB + 1
        if self.image_size:
            image = functional.interpolate(image, self.image_size, mode="bilinear")
        image = ((image - self.mean) / self.sd).contiguous(memory_format=torch.channels_last)
        features = self.pool(self.stages(self.stem(image))).flatten(1)
        if "side" in batch:
            features = torch.cat([features, batch["side"]], dim=1)
        return Output(self.head(features), features)
