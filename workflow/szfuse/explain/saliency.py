"""Saliency (the CNN-Transformer paper's Eq. 43) of an EEG network, as [plane, Hz, time]."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from szfuse.inputs.samples import Samples
from szfuse.models.eeg_network import EegNetworkModel
from szfuse.training.examples import Examples
from szfuse.training.predict import moved

FRAME_SECONDS = 0.5
WINDOWS = 8
"""How many of each sample's windows are explained."""


class Axes(NamedTuple):
    planes: list[str]
    hertz: np.ndarray
    seconds: np.ndarray


def explained(model: EegNetworkModel[Any], samples: Samples) -> Examples:
    return model.examples(samples).spaced(WINDOWS)


def axes_of(model: EegNetworkModel[Any], samples: Samples, step: str) -> Axes:
    if step != "eeg_windows":
        notes = samples.windows(step).notes
        return Axes(notes["planes"], np.array(notes["hertz"]), np.array(notes["seconds"]))
    _, length, rate, band = model.signal
    frame = min(round(FRAME_SECONDS * rate), length)
    hertz = np.fft.rfftfreq(frame, 1 / rate)
    seconds = np.arange(0, length + 1, frame // 2) / rate
    return Axes(model.spec["channels"], hertz[hertz <= band[1]], seconds)


def saliency(model: EegNetworkModel[Any], samples: Samples) -> dict[str, np.ndarray]:
    """For each input, the mean over these samples of how far a change of usual size moves the logit.

    Raw gradients would favour whatever is faint, such as high frequencies, so each is multiplied by
    the median swing at its frequency, over all planes. A raw window's gradient is split by frequency first.
    """
    examples = explained(model, samples)
    axes = {step: axes_of(model, samples, step) for step in model.steps}
    weights = 1 / np.bincount(examples.sample)[examples.sample] / len(samples)
    totals = dict.fromkeys(model.steps, torch.zeros(()))
    for number, batch in enumerate(examples.batches(WINDOWS)):
        inputs = {step: x.requires_grad_() for step, x in moved(batch, model.network).items()}
        gradients = torch.autograd.grad(model.network(inputs).logit.sum(), [*inputs.values()])
        weight = torch.from_numpy(weights[number * WINDOWS :][:WINDOWS]).float()
        for step, gradient in zip(inputs, gradients, strict=True):
            size = _by_frequency(gradient.cpu(), axes[step], model.spec["rate"]).abs()
            totals[step] = totals[step] + torch.tensordot(weight, size, 1)

    maps = {}
    for step, x in next(examples.thinned(64).batches(64)).items():
        values = _by_frequency(x, axes[step], model.spec["rate"]).permute(1, 2, 0, 3).flatten(2)
        if not values.is_complex():
            values = values - values.median(2, keepdim=True).values
        swing = values.abs().transpose(0, 1).flatten(1).median(1, keepdim=True).values
        maps[step] = (totals[step] * swing).numpy()
    return maps


def _by_frequency(x: Tensor, axes: Axes, rate: float) -> Tensor:
    if x.ndim == 4:
        return x
    frame = min(round(FRAME_SECONDS * rate), x.shape[-1])
    padded = torch.nn.functional.pad(x, (frame // 2, frame - frame // 2))
    frames = padded.unfold(-1, frame, frame // 2) * torch.hann_window(frame)
    return torch.fft.rfft(frames)[..., : len(axes.hertz)].mT
