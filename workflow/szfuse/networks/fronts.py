"""The first layers of a network on raw EEG: [row, channel, time] in, [row, token, feature] out."""

import math

import torch
from torch import Tensor, nn

from szfuse.networks.scaling import Standardise, WindowScale
lazy from szfuse.config.eeg_networks import FrontSizes

FAINT = 1e-3
"""Whitening fades out directions under this share of the mean variance, such as the reference's."""
FLOOR = 1e-6


class Front(nn.Module):
    tokens: int
    features: int

    def calibrate(self, windows: Tensor) -> None:
        """Learn scales from training windows."""


class PlainFront(Front):
    """The paper's convolution, ReLU and max-pooling; or, with no kernel, the pooling alone."""

    def __init__(self, sizes: FrontSizes, channels: int, samples: int) -> None:
        super().__init__()
        convolved = sizes.front == "convolution"
        self.tokens = math.ceil(samples / sizes.pool)
        self.features = sizes.filters if convolved else channels
        pool = nn.MaxPool1d if convolved else nn.AvgPool1d
        self.layers = nn.Sequential(WindowScale(sizes.normalise))
        if convolved:
            self.layers.append(nn.Conv1d(channels, sizes.filters, sizes.kernel, padding="same"))
            self.layers.append(nn.ReLU())
        self.layers.append(pool(sizes.pool, ceil_mode=True))

    def forward(self, x: Tensor) -> Tensor:
        return self.layers(x).transpose(1, 2)


class PowerFront(Front):
    """Log power in narrow bands: convolution over time, then over channels, square, pool, log.

    The temporal kernels start as cosine and sine band-passes. Up to half of a band's spatial
    filters start as single channels, which measure its topography. The rest start as random
    directions among the whitened channels, which together measure its covariance.
    As `spectra`, nothing is learned or mixed, which leaves each channel's Fourier power.
    """

    whitening: Tensor

    def __init__(
        self, sizes: FrontSizes, channels: int, samples: int, rate: float, band: tuple[float, float]
    ) -> None:
        super().__init__()
        mixed = sizes.front == "filter_bank"
        self.length = min(max(round(sizes.kernel_seconds * rate), 4), samples)
        self.tokens = math.ceil((2 * samples / self.length - 1) / sizes.pool)
        self.frames = self.tokens * sizes.pool
        self.features = sizes.bands * (sizes.filters if mixed else channels)
        self.scale = WindowScale(sizes.normalise)
        kernels = _band_passes(sizes.bands, self.length, band[0] / rate, band[1] / rate)
        self.temporal = nn.Parameter(kernels, requires_grad=mixed)
        self.spatial = None
        if mixed:
            self.spatial = nn.Parameter(torch.randn(sizes.bands, sizes.filters, channels))
            self.register_buffer("whitening", torch.eye(channels).repeat(sizes.bands, 1, 1))
        self.standardise = Standardise(1, self.features, jitter=sizes.jitter)

    def bands(self, x: Tensor) -> Tensor:
        """[band, (cosine or sine, row, frame), channel]"""
        starts = torch.linspace(0, x.shape[-1] - self.length, self.frames).round().long().tolist()
        x = self.scale(x)
        frames = torch.stack([x[..., start : start + self.length] for start in starts], 1)
        filtered = self.temporal.flatten(0, 1) @ frames.reshape(-1, self.length).T
        return filtered.view(len(self.temporal), -1, x.shape[1]) / self.length

    def log_power(self, x: Tensor) -> Tensor:
        signal = self.bands(x)
        if self.spatial is not None:
            signal = signal @ (self.spatial @ self.whitening).mT
        signal = signal.view(len(signal), 2, len(x), self.tokens, -1, signal.shape[-1])
        power = (signal * signal).sum(1).sum(3).float()
        return (power + FLOOR).log().permute(1, 2, 0, 3).flatten(2)

    @torch.no_grad()
    def calibrate(self, windows: Tensor) -> None:
        if self.spatial is not None:
            parts = (self.bands(part) for part in windows.split(64))
            covariance = torch.stack([part.mT @ part for part in parts]).double().sum(0)
            variance, axes = torch.linalg.eigh(covariance / (len(windows) * self.frames))
            faint = FAINT * variance.mean(1, keepdim=True) + 1e-20
            spread = variance.clamp_min(0).sqrt()
            self.whitening = (axes * (spread / (variance + faint))[:, None] @ axes.mT).float()
            _, filters, channels = self.spatial.shape
            chosen = torch.linspace(0, channels - 1, min(channels, filters // 2)).round().long()
            single = (axes * spread[:, None] @ axes.mT)[:, chosen]
            self.spatial[:, : len(chosen)] = nn.functional.normalize(single, dim=2) * channels**0.5
        self.standardise.calibrate(torch.cat([self.log_power(part) for part in windows.split(64)]))

    def forward(self, x: Tensor) -> Tensor:
        return self.standardise(self.log_power(x))


def _band_passes(bands: int, length: int, low: float, high: float) -> Tensor:
    """[band, cosine or sine, time]: Hamming-windowed waves, evenly spread in cycles a sample."""
    centres = low + (high - low) * (torch.arange(bands) + 0.5) / bands
    phase = 2 * math.pi * centres[:, None] * torch.arange(length)
    window = torch.hamming_window(length, periodic=False)
    return torch.stack([phase.cos(), phase.sin()], 1) * window


def make_front(
    sizes: FrontSizes, channels: int, samples: int, rate: float, band: tuple[float, float]
) -> Front:
    if sizes.front in ("filter_bank", "spectra"):
        return PowerFront(sizes, channels, samples, rate, band)
    return PlainFront(sizes, channels, samples)
