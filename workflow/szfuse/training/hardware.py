"""Where a network runs, and in what precision."""

import torch
from torch import nn

LARGE = 1_000_000
"""Below this many weights, a GPU or a cast to bfloat16 costs more than it saves."""


def best_device(network: nn.Module, preset: str) -> torch.device:
    """CUDA if torch sees a GPU, unless the network is compact and small.

    Those train one to a core, and each would take a share of the GPU's memory. A small `paper`
    network is still heavy, since it attends over every sample of a window.
    """
    if not ((preset == "paper" or _is_large(network)) and torch.cuda.is_available()):
        return torch.device("cpu")
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.deterministic = True
    return torch.device("cuda")


def device_of(network: nn.Module) -> torch.device:
    return next(network.parameters()).device


def uses_bfloat16(network: nn.Module, precision: str) -> bool:
    if precision != "auto":
        return precision == "bfloat16"
    if not _is_large(network):
        return False
    if device_of(network).type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    features = torch.cpu.get_capabilities()
    return bool(features.get("avx512_bf16") or features.get("amx_bf16"))


def _is_large(network: nn.Module) -> bool:
    return sum(weights.numel() for weights in network.parameters()) >= LARGE
