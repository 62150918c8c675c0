"""The kinds of recording, and the steps that turn one recording into one artefact."""

from typing import NamedTuple

from szfuse.config.base import Settings
from szfuse.config.study import Study


class Modality(NamedTuple):
    read_header: str
    settle: str
    layout: str
    first_step: str
    """The step that decides whether a recording is usable."""
    features: str
    """The step that gives named features."""
    side_files: str | None = None


class Step(NamedTuple):
    modality: str
    folder: str
    module: str
    """Under `szfuse.features`; it defines `compute`."""
    settings: str
    """Under `szfuse.config`."""
    follows: str | None = None


MODALITIES = {
    "eeg": Modality(
        "szfuse.inputs.eeg.header:read_header",
        "szfuse.inputs.eeg.layout:settle",
        "szfuse.config.eeg:EegLayout",
        first_step="eeg_windows",
        features="eeg_features",
        side_files="szfuse.inputs.eeg.files:side_files",
    ),
    "speech": Modality(
        "szfuse.inputs.speech.header:read_header",
        "szfuse.inputs.speech.layout:settle",
        "szfuse.config.speech:SpeechLayout",
        first_step="speech_features",
        features="speech_features",
    ),
}

STEPS = {
    "eeg_windows": Step("eeg", "tensors", "eeg.windows", "eeg:Cleaning"),
    "eeg_features": Step("eeg", "features", "eeg.summary", "eeg:EegFeatures", "eeg_windows"),
    "covariances": Step("eeg", "tensors", "eeg.covariances", "eeg:Covariances", "eeg_windows"),
    "spectrogram": Step("eeg", "tensors", "eeg.spectrogram", "eeg:Spectrogram", "eeg_windows"),
    "scalogram": Step("eeg", "tensors", "eeg.scalogram", "eeg:Scalogram", "eeg_windows"),
    "speech_features": Step("speech", "features", "speech.summary", "speech:SpeechFeatures"),
    "log_mel": Step("speech", "tensors", "speech.log_mel", "speech:LogMel"),
}


def study_steps(study: Study) -> dict[str, Settings]:
    """The steps that every study runs, whatever its models."""
    steps: dict[str, Settings] = {}
    if study.eeg:
        steps |= {"eeg_windows": study.eeg.cleaning, "eeg_features": study.eeg.features}
    if study.speech:
        steps["speech_features"] = study.speech.features
    return steps
