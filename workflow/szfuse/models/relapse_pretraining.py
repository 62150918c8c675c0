"""Where the relapse network's EEG encoder starts from (Eq. 34): never from a test person."""

from pathlib import Path
from typing import Any

import numpy as np

from szfuse.config.eeg_networks import CnnTransformerSettings, EncoderSizes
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


def encoder_sizes(settings: RelapseFusionSettings) -> EncoderSizes:
    return _pretrained(settings).settings.encoder if settings.pretrained_model else settings.encoder


def from_another_study(
    cohort: Samples, signal: dict[str, Any], settings: RelapseFusionSettings
) -> dict[str, Any]:
    """The encoder's weights in a model folder that has seen nobody of this cohort."""
    model, card = _pretrained(settings), read_card(Path(str(settings.pretrained_model)))
    if "people" not in card:
        raise _refusal(settings, "does not say whom it saw. Name one in results/<study>/models/.")
    fingerprints = {notes["fingerprint"] for notes in cohort.notes("eeg_windows")}
    same_ids = {key_of(person) for person in cohort.frame["id"].unique()} & set(card["people"])
    if fingerprints & set(card["fingerprints"]) or (
        same_ids and not settings.pretrained_ids_reused
    ):
        raise _refusal(
            settings,
            "has seen recordings or ids of this study, so its test people would not be new. Train"
            " it on other people, or use pretrain_epochs. If the studies only number their people"
            " alike, set pretrained_ids_reused.",
        )
    for name, ours in signal.items():
        if model.spec[name] != ours:
            raise _refusal(
                settings,
                f"read EEG with {name} {model.spec[name]}, and this study has {ours}. Give both"
                " studies the same `eeg` settings.",
            )
    return model.network.encoder.state_dict()


def _pretrained(settings: RelapseFusionSettings) -> CnnTransformerModel:
    model = load_model(Path(str(settings.pretrained_model)))
    if not isinstance(model, CnnTransformerModel) or model.settings.one_vector:
        raise _refusal(settings, "has no encoder of EEG windows. Name a cnn_transformer's folder.")
    return model


def _refusal(settings: RelapseFusionSettings, fault: str) -> UserError:
    return UserError(f"pretrained_model: {settings.pretrained_model} {fault}")
