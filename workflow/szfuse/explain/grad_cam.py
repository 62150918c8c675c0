"""Grad-CAM (Selvaraju et al., doi:10.1109/ICCV.2017.74): where an image speaks for a class."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from szfuse.networks.output import as_output
from szfuse.training.examples import Batch
from szfuse.training.predict import moved


def grad_cam(
    network: nn.Module,
    layers: Sequence[nn.Module],
    batch: Batch,
    size: tuple[int, int] | None,
    classes: np.ndarray | int = 1,
    pooled: tuple[int, ...] = (2, 3),
) -> np.ndarray:
    """Maps of the evidence for each row's class, as [layer, row, height, width], unscaled.

    Each layer must run once in a forward pass, and give [row, channel, height, width]. Gradients
    are averaged over the `pooled` axes. Without a `size`, the maps keep the layers' own.
    """
    outputs: dict[nn.Module, Tensor] = {}

    def keep(layer: nn.Module, _: object, output: Tensor) -> Tensor:
        outputs[layer] = output if output.requires_grad else output.requires_grad_()
        return output.clone()  # The next layer may work in place.

    hooks = [layer.register_forward_hook(keep) for layer in layers]
    try:
        with torch.enable_grad():
            logit = as_output(network.eval()(moved(batch, network))).logit
    finally:
        for hook in hooks:
            hook.remove()
    signs = torch.tensor(np.where(classes == 1, 1.0, -1.0)).to(logit).expand_as(logit)
    gradients = torch.autograd.grad(logit, [outputs[layer] for layer in layers], signs)
    maps = []
    for layer, gradient in zip(layers, gradients, strict=True):
        evidence = (gradient.mean(pooled, keepdim=True) * outputs[layer].detach()).sum(1, True)
        shape = size or evidence.shape[2:]
        maps.append(functional.interpolate(evidence.relu(), shape, mode="bilinear")[:, 0])
    return torch.stack(maps).cpu().numpy()
