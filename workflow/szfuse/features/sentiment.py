"""Sentiment of journal entries, by a Hugging Face classifier that runs on this machine.

No text leaves this module: not in its output, and not in a message.
"""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
lazy import torch

from szfuse.config.relapse import Journals
from szfuse.errors import UserError
from szfuse.inputs.visits.files import read_journals
from szfuse.store.atomic import atomic

MAX_TOKENS = 512
TOKENS_PER_BATCH = 2048
ENTRIES_AT_ONCE = 2000
_WORTH = {"positive": 1.0, "pos": 1.0, "neutral": 0.0, "neu": 0.0, "negative": -1.0, "neg": -1.0}


def score_journals(
    raw: Path, settings: Journals, id_column: str, out: Path, memo: Path | None = None
) -> None:
    """Write a parquet file of `id`, `date` and `score`, from -1 to 1, for each entry with text.

    `memo` keeps the scores by a hash of their text, so that a longer journal costs only its new
    entries. Its name must change with the settings, the classifier and this code.
    """
    entries = read_journals(raw, settings, id_column)
    hashes = entries["text"].map(lambda text: hashlib.sha256(text.encode()).hexdigest())
    known = pd.read_parquet(memo)["score"].to_dict() if memo and memo.exists() else {}
    new = {key: text for key, text in zip(hashes, entries["text"], strict=True) if key not in known}
    if new:
        known.update(zip(new, Classifier(settings).scores(list(new.values())), strict=True))
    scored = entries[["id", "date"]].assign(score=hashes.map(known).astype(float))
    with atomic(out) as path:
        scored.to_parquet(path, index=False)
    if memo:
        with atomic(memo) as path:
            scored[["score"]].set_axis(hashes)[~hashes.duplicated().to_numpy()].to_parquet(path)


class Classifier:
    """A text's score is the expected worth of its label, averaged over its pieces by their length."""

    def __init__(self, settings: Journals) -> None:
        self.tokenizer, self.network = _load(settings)
        config = self.network.config
        self.worth = _worth([config.id2label[i] for i in range(config.num_labels)], settings)
        positions = getattr(config, "max_position_embeddings", MAX_TOKENS)
        self.max_tokens = min(MAX_TOKENS, self.tokenizer.model_max_length, positions)

    def scores(self, texts: list[str]) -> np.ndarray:
        groups = range(0, len(texts), ENTRIES_AT_ONCE)
        return np.concatenate([self._scores(texts[i : i + ENTRIES_AT_ONCE]) for i in groups])

    def _scores(self, texts: list[str]) -> np.ndarray:
        pieces = self.tokenizer(
            texts, truncation=True, max_length=self.max_tokens, return_overflowing_tokens=True
        )
        owner = pieces.pop("overflow_to_sample_mapping")
        lengths = np.array([len(tokens) for tokens in pieces["input_ids"]])
        values = np.empty(len(lengths))
        for length in np.unique(lengths):  # equal lengths need no padding
            rows = np.flatnonzero(lengths == length)
            for batch in np.array_split(rows, -(-len(rows) * length // TOKENS_PER_BATCH)):
                values[batch] = self._piece_scores(pieces, batch)
        weights = np.maximum(lengths - self.tokenizer.num_special_tokens_to_add(), 1)
        return np.round(np.bincount(owner, values * weights) / np.bincount(owner, weights), 4)

    def _piece_scores(self, pieces: Any, rows: np.ndarray) -> np.ndarray:
        batch = {name: torch.tensor([values[i] for i in rows]) for name, values in pieces.items()}
        with torch.inference_mode():
            return self.network(**batch).logits.softmax(-1).numpy() @ self.worth


def _load(settings: Journals) -> tuple[Any, Any]:
    try:
        import transformers
    except ImportError:
        raise UserError(
            "journals: scoring text needs the transformers package. Install szfuse[journals], or"
            " name a column of ready scores in `journals.sentiment`."
        ) from None
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    source = {"revision": settings.revision, "trust_remote_code": False}
    try:
        network, loaded = transformers.AutoModelForSequenceClassification.from_pretrained(
            settings.model,
            use_safetensors=True,
            dtype="float32",
            output_loading_info=True,
            **source,
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(settings.model, **source)
    except (OSError, ValueError) as error:
        raise UserError(
            f"journals.model: cannot load '{settings.model}': {str(error).splitlines()[0]}"
            " Name a text classifier with safetensors weights; without a connection, its folder."
        ) from None
    if loaded["missing_keys"]:
        raise UserError(
            f"journals.model: '{settings.model}' has no trained classification layer, so its"
            " scores would be random. Name a model that was fine-tuned for sentiment."
        )
    return tokenizer, network.eval()


def _worth(labels: list[str], settings: Journals) -> np.ndarray:
    given = {name.casefold(): value for name, value in (settings.polarity or _WORTH).items()}
    if len(labels) < 2 or any(label.casefold() not in given for label in labels):
        raise UserError(
            f"journals.polarity: the labels of '{settings.model}' are {', '.join(labels)}. It needs"
            " two or more, each with a worth from -1 to 1, such as {LABEL_0: -1, LABEL_1: 1}."
        )
    return np.array([given[label.casefold()] for label in labels])
