"""The loss: cross-entropy or focal, and the CNN-Transformer paper's optional terms."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from szfuse.networks.output import Output
lazy from szfuse.config.training import Training

AMBIGUOUS = 0.1
"""Eq. 42 masks a window whose probability is within this of one half."""


def loss(
    output: Output, label: Tensor, weight: Tensor, matrices: Sequence[Tensor], settings: Training
) -> Tensor:
    """A batch's loss. `weight` is each row's; `matrices` are the weights that penalties act on."""
    total = (weight * focal(output.logit, label, settings.focal_gamma)).mean()
    if settings.l2_penalty:
        total = total + settings.l2_penalty * sum(matrix.square().sum() for matrix in matrices)
    if settings.l1_penalty:
        total = total + settings.l1_penalty * sum(matrix.abs().sum() for matrix in matrices)
    if settings.alignment_penalty and output.misalignment is not None:
        total = total + settings.alignment_penalty * output.misalignment.mean()
    if settings.contrastive_penalty and output.embedding is not None:
        total = total + settings.contrastive_penalty * contrastive(output.embedding, label)
    if settings.entropy_penalty:
        total = total + settings.entropy_penalty * masked_entropy(output.logit)
    return total


def focal(logit: Tensor, label: Tensor, gamma: float) -> Tensor:
    """Each row's cross-entropy, turned down where the prediction is already right."""
    error = functional.binary_cross_entropy_with_logits(logit, label, reduction="none")
    if not gamma:
        return error
    return error * torch.exp(gamma * functional.logsigmoid(logit * (1 - 2 * label)))


def contrastive(embedding: Tensor, label: Tensor) -> Tensor:
    """Eq. 33 on the unit sphere. As published it is least when all embeddings coincide, so pairs
    from different classes are also pushed until they stand at right angles.
    """
    unit = functional.normalize(embedding.float(), dim=1)
    squared = 2 - 2 * unit @ unit.T
    return torch.where(label[:, None] == label, squared, (2 - squared).relu()).mean()


def masked_entropy(logit: Tensor) -> Tensor:
    probability = logit.sigmoid()
    entropy = functional.softplus(logit) - logit * probability
    return (entropy * ((probability - 0.5).abs() > AMBIGUOUS)).mean()
