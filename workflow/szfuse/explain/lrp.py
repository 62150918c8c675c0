"""Layer-wise relevance propagation (Bach et al., doi:10.1371/journal.pone.0130140) through `MsRnn`.

It uses the epsilon rule, and treats the attention weights as constants.
"""

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from szfuse.networks.msrnn import MsRnn

EPSILON = 1e-9
Layer = Callable[[Tensor], Tensor]


class Relevance(NamedTuple):
    """For each row, `features` and `biases` add up to `logit`, but for what epsilon absorbs."""

    features: np.ndarray
    biases: np.ndarray
    logit: np.ndarray


@torch.no_grad()
def lrp(network: MsRnn, features: np.ndarray) -> Relevance:
    network = deepcopy(network).cpu().double().eval()
    x = torch.from_numpy(features).double()
    image = network.enlarge(network.image(x))
    maps = network.maps(network.image(x))
    attention = network.attention(maps)
    logit = network({"features": x})

    def fuse(maps: Tensor) -> Tensor:
        return (attention * maps).flatten(1)

    on_maps, biases = _pass_back([fuse, network.head], maps, logit[:, None])
    on_image = torch.zeros_like(image)
    for scale, branch in enumerate(network.branches.children()):
        share, absorbed = _pass_back(list(branch.children()), image, on_maps[:, scale])
        on_image += share
        biases += absorbed
    on_features, _ = _pass_back([network.image, network.enlarge], x, on_image)
    return Relevance(on_features.numpy(), biases.numpy(), logit.numpy())


def _pass_back(layers: Sequence[Layer], x: Tensor, relevance: Tensor) -> tuple[Tensor, Tensor]:
    """The relevance of `x`, given that of the layers' output, and each row's share in biases.

    Each output shares its relevance among its inputs and its bias, by what they added to it.
    """
    inputs = [x]
    for layer in layers[:-1]:
        inputs.append(layer(inputs[-1]))
    biases = x.new_zeros(len(x))
    for layer, before in zip(reversed(layers), reversed(inputs), strict=True):
        if isinstance(layer, nn.ReLU):
            continue
        after, pull_back = torch.func.vjp(layer, before)[:2]
        per_unit = relevance / (after + EPSILON * torch.where(after < 0, -1, 1))
        biases += (layer(torch.zeros_like(before)) * per_unit).flatten(1).sum(1)
        relevance = before * pull_back(per_unit)[0]
    return relevance, biases
