"""A network's probabilities, and the metrics that the training log shows for them."""

import numpy as np
import torch
from torch import nn

from szfuse.networks.output import as_output
from szfuse.training.examples import Batch, Examples
from szfuse.training.hardware import device_of


def moved(batch: Batch, network: nn.Module) -> Batch:
    device = device_of(network)
    return {name: x.to(device) for name, x in batch.items()}


@torch.no_grad()
def probabilities(
    network: nn.Module, examples: Examples, batch_size: int, prior_shift: float = 0
) -> np.ndarray:
    """Each row's probability, in float32 and in evaluation mode, so that other rows have no say."""
    network.eval()
    logits = [as_output(network(moved(b, network))).logit for b in examples.batches(batch_size)]
    if not logits:
        return np.zeros(0)
    return (torch.cat(logits).cpu().double() - prior_shift).sigmoid().numpy()


def metrics(probability: np.ndarray, label: np.ndarray) -> dict[str, float]:
    """Loss, accuracy, AUC and F1 of the samples that have a probability, cut at one half."""
    known = ~np.isnan(probability)
    probability, positive = probability[known], label[known] == 1
    called = probability >= 0.5
    likelihood = np.where(positive, probability, 1 - probability)
    negatives = np.sort(probability[~positive])
    below = np.searchsorted(negatives, probability[positive], "left")
    not_above = np.searchsorted(negatives, probability[positive], "right")
    pairs = len(negatives) * positive.sum()
    return {
        "loss": float(-np.log(likelihood.clip(1e-12)).mean()),
        "accuracy": float((called == positive).mean()),
        "auc": float((below + not_above).sum() / (2 * pairs)) if pairs else 0.5,
        "f1": float(2 * (called & positive).sum() / max(called.sum() + positive.sum(), 1)),
    }
