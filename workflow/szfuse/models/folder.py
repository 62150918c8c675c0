"""The model folder: `model.json`, what the model learned under `state/`, and a seal."""

from importlib import metadata
from pathlib import Path
from typing import Any

from szfuse.config.jobs import Recipe
from szfuse.errors import UserError
from szfuse.models.base import AnyModel
from szfuse.models.build import build
from szfuse.models.registry import MODELS
from szfuse.store.memo import Memo
from szfuse.store.seals import SEAL, sealed_folder
from szfuse.store.text import read_json, write_json

FORMAT = 1
LIBRARIES = ("szfuse", "numpy", "scipy", "scikit-learn", "skops", "torch", "timm", "mne", "librosa")
PICKLES = (".pkl", ".pickle", ".joblib", ".pt", ".pth", ".ckpt", ".bin")
COPY_AGAIN = "Copy the whole folder again from the study's results/<study>/models/."


def save_model(model: AnyModel, recipe: Recipe, folder: Path, **facts: Any) -> None:
    with sealed_folder(folder) as draft:
        (draft / "state").mkdir()
        model.save(draft / "state")
        card = {
            "format": FORMAT,
            "versions": {name: metadata.version(name) for name in LIBRARIES},
            "recipe": recipe.model_dump(mode="json"),
            "threshold": model.threshold,
        }
        write_json(draft / "model.json", card | facts)


def read_card(folder: Path) -> dict[str, Any]:
    """`model.json`, once the folder is known to be whole and of a known format."""
    try:
        card = read_json(folder / "model.json")
        version = card["format"]
    except OSError, ValueError, KeyError, TypeError:
        raise UserError(
            f"{folder} is no model folder: it has no readable model.json. {COPY_AGAIN}"
        ) from None
    if version != FORMAT:
        raise UserError(
            f"{folder} has format version {version}, and this szfuse reads version {FORMAT}. "
            "Upgrade szfuse."
        )
    if pickles := [path for path in folder.rglob("*") if path.suffix.lower() in PICKLES]:
        raise UserError(
            f"{pickles[0]} is a pickle, which could run code, so it is refused. {COPY_AGAIN}"
        )
    if not Memo().is_whole(folder.absolute() / SEAL):
        raise UserError(f"{folder} has a file that is missing or was changed. {COPY_AGAIN}")
    if card["recipe"]["kind"] not in MODELS:
        raise UserError(
            f"{folder} holds a '{card['recipe']['kind']}', which this szfuse lacks. Upgrade szfuse."
        )
    return card


def load_model(folder: Path) -> AnyModel:
    card = read_card(folder)
    model = build(Recipe.model_validate(card["recipe"]))
    model.load(folder / "state")
    model.threshold = card["threshold"]
    return model
