"""Where an EEG network's attention falls."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from szfuse.explain.saliency import WINDOWS, explained
from szfuse.inputs.samples import Samples
from szfuse.models.eeg_network import EegNetworkModel
from szfuse.training.predict import moved

SELF, CROSS = "self-attention", "cross-attention"


def attention(model: EegNetworkModel[Any], samples: Samples) -> dict[tuple[str, str], np.ndarray]:
    """By input and kind of attention, what each patch receives as [Hz, time]; 1 is an even share.

    It is the mean over windows, layers, heads and queries. Maps have their image's size, and a
    raw window's map is one row of tokens.
    """
    network = model.network
    with torch.no_grad(), _recording(network) as received:
        for batch in explained(model, samples).batches(WINDOWS):
            network(moved(batch, network))

    maps = {}
    for number, step in enumerate(model.steps):
        # Each pass attends first to the second image, then to the first.
        for kind, found in ((SELF, received[SELF]), (CROSS, received[CROSS][1 - number :: 2])):
            if found:
                tokens = torch.cat(found).mean(0).cpu().numpy()
                maps[step, kind] = _laid_out(tokens * len(tokens), model, step)
    return maps


@contextmanager
def _recording(network: nn.Module) -> Iterator[dict[str, list[Tensor]]]:
    """Collects [row, token] from every attention layer that runs."""
    received: dict[str, list[Tensor]] = defaultdict(list)

    def keep(kind: str, weights: Tensor) -> None:
        received[kind].append(weights.flatten(1, -2).mean(1))

    with ExitStack() as stack:
        for name, module in network.named_modules():
            if isinstance(module, nn.MultiheadAttention):
                ask = module.register_forward_pre_hook(
                    lambda _, args, options: (args, options | {"need_weights": True}),
                    with_kwargs=True,
                )
                stack.enter_context(ask)
                hook = module.register_forward_hook(lambda _, __, out: keep(SELF, out[1]))
            elif hasattr(module, "fused_attn"):  # timm's fused kernel never shows its weights
                stack.callback(setattr, module, "fused_attn", module.fused_attn)
                module.fused_attn = False
                hook = module.attn_drop.register_forward_hook(lambda _, __, out: keep(SELF, out))
            elif name == "fusion.attention.softmax":
                hook = module.register_forward_hook(lambda _, __, out: keep(CROSS, out))
            else:
                continue
            stack.enter_context(hook)
        yield received


def _laid_out(tokens: np.ndarray, model: EegNetworkModel[Any], step: str) -> np.ndarray:
    if step == "eeg_windows":
        return tokens[None]
    patches = model.network.patches[step]
    rows, columns = (
        ((np.arange(size) + 0.5) / span).astype(int)
        for size, span in zip(model.spec["shapes"][step][1:], patches.patch, strict=True)
    )
    return tokens.reshape(patches.grid)[np.ix_(rows, columns)]
