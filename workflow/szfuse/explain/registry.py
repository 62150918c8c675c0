"""Every analysis: a module under `szfuse.explain` whose `analyse(results)` returns exhibits.

Each is a job of its own, keyed on what it sees, so that editing one retrains nothing.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

from szfuse.config.base import Settings
from szfuse.config.eeg import Scalogram, Spectrogram
from szfuse.config.study import Study


class Analysis(NamedTuple):
    sees: Literal["cohort", "model", "predictions"]
    """No model; one model of `kinds` with its steps, once for each; or all models' predictions."""
    applies: Callable[[Study], object] = lambda study: study.evaluation.explain
    kinds: tuple[str, ...] = ()
    steps: Callable[[Study], dict[str, Settings]] = lambda study: {}
    """Steps to read, beside those that every study runs."""


VITS = ("vit_spectrogram", "vit_scalogram", "vit_concat", "fusion_vit")
SIGNAL_NETWORKS = ("cnn", "transformer", "cnn_transformer", "densenet")
RESNETS = ("resnet18", "resnet18_ase", "resnet18_mfcc", "resnet18_ase_mfcc")


def _has_tasks(study: Study) -> bool:
    return any("{task}" in recordings.files for recordings in study.recordings.values())


ANALYSES = {
    "controls": Analysis("cohort", lambda study: study.evaluation.controls),
    "window_split": Analysis("cohort", lambda study: study.eeg and study.evaluation.window_split),
    "eeg_examples": Analysis(
        "cohort",
        lambda study: study.eeg and study.evaluation.explain,
        steps=lambda study: {"spectrogram": Spectrogram(), "scalogram": Scalogram()},
    ),
    "table_features": Analysis("cohort", lambda study: study.tables and study.evaluation.explain),
    "eeg_networks": Analysis("model", kinds=VITS + SIGNAL_NETWORKS),
    "speech_networks": Analysis("model", kinds=RESNETS),
    "msrnn": Analysis("model", kinds=("msrnn",)),
    "tasks": Analysis("predictions", lambda study: study.speech or _has_tasks(study)),
    "relapse": Analysis("predictions", lambda study: study.visits),
    "q_table": Analysis("cohort", lambda study: study.visits and study.evaluation.q_table),
}
