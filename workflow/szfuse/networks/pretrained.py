"""timm's networks, with their published weights or none."""

from pathlib import Path
from typing import Any

from torch import nn
lazy import timm

from szfuse.errors import UserError


def timm_network(name: str, pretrained: bool, file: str | None = None, **options: Any) -> nn.Module:
    """A network such as `resnet18.a1_in1k`, with weights from `file` or else from the hub.

    Pass `pretrained=False` to build the shape alone, as when a saved model is about to be loaded.
    """
    if not timm.is_model(name):
        raise UserError(f"timm has no network '{name}'. Name one such as 'resnet18.a1_in1k'.")
    if not pretrained:
        return timm.create_model(name.partition(".")[0], pretrained=False, **options)
    if file is not None:
        if Path(file).suffix != ".safetensors" or not Path(file).is_file():
            raise UserError(f"{file}: not a .safetensors file. {_remedy(name)}")
        options["pretrained_cfg_overlay"] = {"file": file, "custom_load": False}
    try:
        return timm.create_model(name, pretrained=True, **options)
    except Exception as error:  # The hub's client, safetensors and timm share no base class.
        fault = f"{file} does not hold" if file else "Could not download"
        cause = f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0][:200]}"
        raise UserError(f"{fault} the weights of '{name}' ({cause}). {_remedy(name)}") from error


def _remedy(name: str) -> str:
    return (
        f"On a machine with internet access, fetch model.safetensors from "
        f"https://huggingface.co/timm/{name}, and give its path as the model's `weights_file`."
    )
