"""Where the relapse network's EEG encoder starts from (Eq. 34): never from a test person."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from szfuse.config.eeg_networks import CnnTransformerSettings
from szfuse.config.relapse_models import RelapseFusionSettings
from szfuse.errors import UserError
from szfuse.inputs.samples import Samples
from szfuse.models.base import Context
from szfuse.models.cnn_transformer import CnnTransformerModel
from szfuse.models.folder import load_model, read_card
from szfuse.store.keys import key_of


def from_training_people(
    samples: Samples, labels: np.ndarray, settings: RelapseFusionSettings, context: Context
) -> dict[str, Any]:
    """The weights of an encoder that learned the relapse labels from these samples' EEG alone."""
    own = CnnTransformerSettings(preset=settings.preset, encoder=settings.encoder)
    changes = {"epochs": settings.pretrain_epochs, "final_epochs": 0, "validation_share": 0}
    shared = {name: getattr(settings, name) for name in ("max_windows", "federated")}
    model = CnnTransformerModel(own.model_copy(update=changes | shared), ["eeg"])
    model.fit(samples, labels, context.child("pretraining"))
    return model.network.encoder.state_dict()


def from_another_study(
    cohort: Samples, signal: dict[str, Any], settings: RelapseFusionSettings
) -> dict[str, Any]:
    """The encoder's weights in a model folder that has seen nobody of this cohort."""
    folder = Path(str(settings.pretrained_model))
    card, model = read_card(folder), load_model(folder)

    def refuse(fault: str) -> UserError:
        return UserError(f"pretrained_model: {folder} {fault}")

    if not isinstance(model, CnnTransformerModel) or model.settings.one_vector:
        raise refuse("has no encoder of EEG windows. Name a cnn_transformer's model folder.")
    if "people" not in card:
        raise refuse("does not say whom it saw. Name a folder under results/<study>/models/.")
    fingerprints = {notes["fingerprint"] for notes in cohort.notes("eeg_windows")}
    same_ids = {key_of(person) for person in cohort.frame["id"].unique()} & set(card["people"])
    if fingerprints & set(card["fingerprints"]) or (
        same_ids and not settings.pretrained_ids_reused
    ):
        raise refuse(
            "has seen recordings or ids of this study, so its test people would not be new. Train"
            " it on other people, or use pretrain_epochs. If the studies only number their people"
            " alike, set pretrained_ids_reused."
        )
    theirs = model.spec | model.settings.encoder.model_dump()
    for name, ours in (signal | settings.encoder.model_dump()).items():
        if theirs[name] != ours:
            raise refuse(f"has {name} {theirs[name]}, and this model {ours}. Make them the same.")
    return model.network.encoder.state_dict()
