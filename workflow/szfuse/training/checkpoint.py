"""All that training needs in order to go on after a crash, in one safetensors file."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor, nn, optim

from szfuse.store.atomic import atomic

Weights = dict[str, Tensor]


@dataclass
class Progress:
    """What training remembers from epoch to epoch, beside the network and its optimisers."""

    history: list[dict[str, float]] = field(default_factory=list)
    best: Weights = field(default_factory=dict)
    average: Weights = field(default_factory=dict)
    gradient: Weights = field(default_factory=dict)


def save_checkpoint(
    path: Path, network: nn.Module, optimisers: Sequence[optim.Optimizer], progress: Progress
) -> None:
    groups = {
        "network": network.state_dict(),
        "best": progress.best,
        "average": progress.average,
        "gradient": progress.gradient,
    }
    for site, optimiser in enumerate(optimisers):
        for number, state in optimiser.state_dict()["state"].items():
            groups[f"optimiser {site} {number}"] = state
    tensors = {
        f"{group}/{name}": tensor.contiguous()
        for group, members in groups.items()
        for name, tensor in members.items()
        if tensor is not None
    }
    with atomic(path) as draft:
        save_file(tensors, draft, {"history": json.dumps(progress.history)})


def load_checkpoint(
    path: Path, network: nn.Module, optimisers: Sequence[optim.Optimizer]
) -> Progress:
    groups: dict[str, Weights] = defaultdict(dict)
    with safe_open(path, "pt", device=str(next(network.parameters()).device)) as file:
        history = json.loads(file.metadata()["history"])
        for key in file.keys():  # noqa: SIM118
            group, _, name = key.partition("/")
            groups[group][name] = file.get_tensor(key).clone()
    network.load_state_dict(groups["network"])
    for site, optimiser in enumerate(optimisers):
        prefix = f"optimiser {site} "
        state = {int(g.removeprefix(prefix)): s for g, s in groups.items() if g.startswith(prefix)}
        optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    return Progress(history, groups["best"], groups["average"], groups["gradient"])
