"""A DenseNet over time, the CNN-Transformer paper's baseline."""

import torch
from torch import Tensor, nn

from szfuse.networks.fronts import Front
from szfuse.networks.output import Output
lazy from szfuse.config.eeg_networks import DenseNetSizes


def _convolution(inputs: int, outputs: int, kernel: int) -> nn.Sequential:
    convolution = nn.Conv1d(inputs, outputs, kernel, padding=kernel // 2, bias=False)
    return nn.Sequential(nn.BatchNorm1d(inputs), nn.ReLU(), convolution)


class DenseLayer(nn.Module):
    """Adds `growth` planes to those that it is given."""

    def __init__(self, planes: int, growth: int) -> None:
        super().__init__()
        self.new = _convolution(planes, 4 * growth, 1) + _convolution(4 * growth, growth, 3)

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([x, self.new(x)], 1)


class DenseNet(nn.Module):
    def __init__(self, sizes: DenseNetSizes, front: Front) -> None:
        super().__init__()
        self.front, self.body, planes = front, nn.Sequential(), front.features
        if sizes.front != "convolution":
            planes = 2 * sizes.growth
            projection = nn.Conv1d(front.features, planes, 1)
            nn.init.normal_(projection.weight, std=0.1 * front.features**-0.5)
            self.body.append(projection)
        for number, layers in enumerate(sizes.blocks):
            if number:
                self.body.append(_convolution(planes, planes // 2, 1))
                self.body.append(nn.AdaptiveAvgPool1d(max(front.tokens >> number, 1)))
                planes //= 2
            for _ in range(layers):
                self.body.append(DenseLayer(planes, sizes.growth))
                planes += sizes.growth
        self.body.extend([nn.BatchNorm1d(planes), nn.ReLU()])
        self.head = nn.Sequential(nn.Dropout(sizes.dropout), nn.Linear(planes, 1))

    def calibrate(self, batch: dict[str, Tensor]) -> None:
        self.front.calibrate(batch["eeg_windows"])

    def forward(self, batch: dict[str, Tensor]) -> Output:
        embedding = self.body(self.front(batch["eeg_windows"]).transpose(1, 2)).mean(2)
        return Output(self.head(embedding), embedding)
