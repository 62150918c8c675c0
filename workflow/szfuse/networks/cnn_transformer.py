"""The CNN-Transformer. Without its convolution or its Transformer layers, it is the paper's baselines."""

import torch
from torch import Tensor, nn

from szfuse.networks.fronts import make_front
from szfuse.networks.output import Output
from szfuse.networks.scaling import WindowScale
lazy from szfuse.config.eeg_networks import EncoderSizes


class CnnTransformerEncoder(nn.Module):
    """Windows [row, channel, time] to embeddings [row, width]: all but the last layer."""

    def __init__(
        self,
        sizes: EncoderSizes,
        channels: int,
        samples: int,
        rate: float,
        band: tuple[float, float],
    ) -> None:
        super().__init__()
        self.width = sizes.hidden
        self.front = make_front(sizes, channels, samples, rate, band)
        self.project: nn.Module = nn.Identity()
        if sizes.front != "convolution" or self.front.features != sizes.width:
            self.project = nn.Linear(self.front.features, sizes.width)
            if sizes.quiet_start:
                nn.init.normal_(self.project.weight, std=0.1 * self.front.features**-0.5)
        self.position = nn.Parameter(0.02 * torch.randn(self.front.tokens * sizes.width))
        self.layers = nn.Sequential(*(_layer(sizes) for _ in range(sizes.layers)))
        self.dense = nn.Sequential(
            nn.Flatten(),
            nn.Linear(self.front.tokens * sizes.width, sizes.hidden),
            nn.ReLU(),
            nn.Dropout(sizes.dropout),
        )

    def calibrate(self, windows: Tensor) -> None:
        """Learn the front's whitening and scales from training windows, before training."""
        self.front.calibrate(windows)

    def forward(self, x: Tensor) -> Tensor:
        tokens = self.project(self.front(x))
        return self.dense(self.layers(tokens + self.position.view(tokens.shape[1:])))


def _layer(sizes: EncoderSizes) -> nn.Module:
    layer = nn.TransformerEncoderLayer(
        sizes.width,
        sizes.heads,
        sizes.feedforward,
        sizes.layer_dropout,
        batch_first=True,
        norm_first=sizes.quiet_start,
    )
    if sizes.quiet_start:
        nn.init.zeros_(layer.self_attn.out_proj.weight)
        nn.init.zeros_(layer.linear2.weight)
    return layer


class CnnTransformer(nn.Module):
    def __init__(self, encoder: CnnTransformerEncoder) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = nn.Linear(encoder.width, 1)

    def calibrate(self, batch: dict[str, Tensor]) -> None:
        self.encoder.calibrate(batch["eeg_windows"])

    def forward(self, batch: dict[str, Tensor]) -> Output:
        embedding = self.encoder(batch["eeg_windows"])
        return Output(self.head(embedding), embedding)


class OneVector(CnnTransformer):
    """The paper's literal input: each instant is a row of one plane, convolved across channels."""

    def __init__(self, sizes: EncoderSizes, channels: int) -> None:
        unscaled = sizes.model_copy(update={"normalise": "none"})
        super().__init__(CnnTransformerEncoder(unscaled, 1, channels, 1, (0, 0.5)))
        self.scale = WindowScale(sizes.normalise)

    def forward(self, batch: dict[str, Tensor]) -> Output:
        instants = self.scale(batch["eeg_windows"]).transpose(1, 2)
        embedding = self.encoder(instants.flatten(0, 1)[:, None])
        embedding = embedding.unflatten(0, instants.shape[:2]).mean(1)
        return Output(self.head(embedding), embedding)
