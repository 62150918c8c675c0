"""The settings of `relapse_fusion`. The fields' defaults are the `compact` preset."""

from typing import Any, ClassVar, Literal, get_args

from pydantic import Field

from szfuse.config.base import Settings
from szfuse.config.eeg_networks import PAPER_ENCODER, EncoderSizes, SignalNetworkSettings
from szfuse.config.model import ModelSettings
from szfuse.config.training import NetworkSettings
lazy from szfuse.config.study import Study

Branch = Literal["eeg", "clinical", "adherence", "history", "journals"]


class RelapseFusionSettings(NetworkSettings):
    """EEG, clinical values, adherence, history and sentiment, fused into one forecast."""

    COMPACT: ClassVar[dict[str, Any]] = {
        "epochs": 12,
        "batch_size": 512,
        "windows_per_epoch": 1,
        "learning_rate": 3e-3,
        "early_stopping": "loss",
        "patience": 5,
        "smote": True,
    }
    PAPER: ClassVar[dict[str, Any]] = SignalNetworkSettings.PAPER | {
        "encoder": PAPER_ENCODER,
        "encoder_pace": 1,
        "hidden": 64,
        "shortcut": False,
        "min_batches": 1,
        "max_windows": None,
        "threshold_by": "f1",
    }

    fusion: Literal["concatenate", "weighted_sum"] = "concatenate"
    """One head on all embeddings (Eqs. 32, 45), or a weighted sum with sentiment and adherence (Eq. 13)."""
    without: tuple[Branch, ...] = ()
    """Inputs to leave out. `clinical` is the visits but for adherence, other tables and covariates."""
    adherence: tuple[str, ...] = ("*adheren*", "*complian*")
    """The headings or patterns, in any case, of the visits' columns that measure adherence."""
    autoregressive: bool = True
    """Add a score of each of the two earlier visits: the AR(2) term (Eq. 24)."""
    encoder: EncoderSizes = EncoderSizes(front="spectra")
    """The sizes of the CNN-Transformer that reads EEG. A `pretrained_model` brings its own."""
    encoder_pace: float = Field(0.03, gt=0, le=10)
    """The encoder's share of the learning rate. At 1 it memorises people before the rest has learned."""
    embedding: int = Field(16, ge=1, le=4096)
    """The size of the EEG, clinical and history embeddings."""
    hidden: int = Field(16, ge=1, le=4096)
    """Units in the dense layer after fusion."""
    dropout: float = Field(0.3, ge=0, lt=1)
    """Dropout after that layer."""
    shortcut: bool = True
    """Add a linear path from the inputs to the forecast, so that the dense layers learn only the rest."""
    min_batches: int = Field(16, ge=1, le=10_000)
    """In a small study, batches shrink until an epoch has this many."""
    max_windows: int | None = Field(16, ge=1)
    """The most EEG windows of a visit to use, evenly spaced; `null` for all."""
    pretrain_epochs: int = Field(0, ge=0, le=10_000)
    """Epochs in which the encoder first learns from the training people's EEG alone (Eq. 34)."""
    pretrained_model: str | None = None
    """Another study's `cnn_transformer` model folder, whose encoder is the starting point (Eq. 34)."""
    pretrained_ids_reused: bool = False
    """State that ids which both studies use, such as `sub-01`, belong to different people."""
    threshold_by: Literal["balanced_accuracy", "f1"] = "balanced_accuracy"
    """What the threshold maximises on the validation people (Eq. 25)."""
    single_site: bool = False
    """Train a model at each site, from its people alone, to score its own people."""

    def inputs_used(self, study: Study) -> list[str]:
        if not study.visits:
            raise ValueError(
                "relapse_fusion forecasts dated relapses: give the study `visits` and a target with"
                " `relapses`, or use cnn_transformer for a diagnosis"
            )
        if self.without and not set(self._branches(study)) - set(self.without):
            raise ValueError("`without` leaves no input")
        if (self.federated or self.single_site) and not study.site:
            raise ValueError("training by site needs the study's `site` column")
        if self.federated and self.single_site:
            raise ValueError("choose one of `federated` and `single_site`")
        if self.pretrain_epochs and self.pretrained_model:
            raise ValueError("choose one of `pretrain_epochs` and `pretrained_model`")
        if (self.pretrain_epochs or self.pretrained_model) and not study.eeg:
            raise ValueError("pretraining is for the EEG encoder: give the study `eeg`")
        # The visits and history stay, so that every ablation scores the same samples.
        unread = {"speech"} | {"eeg", "journals"} & set(self.without)
        names = [name for name in study.inputs if name not in unread]
        return names + ["covariates"] * bool(study.covariates)

    def steps(self, study: Study) -> dict[str, Settings]:
        if not study.eeg or "eeg" in self.without:
            return {}
        return {"eeg_windows": study.eeg.cleaning}

    def variants(self, study: Study) -> dict[str, ModelSettings]:
        changes: dict[str, dict[str, Any]] = {}
        if len(used := [name for name in self._branches(study) if name not in self.without]) > 1:
            changes |= {f"without_{name}": {"without": (*self.without, name)} for name in used}
        if self.smote:
            changes["without_smote"] = {"smote": False}
        if study.site:
            own = "federated" if self.federated else "single_site" if self.single_site else "pooled"
            for way in ("pooled", "federated", "single_site"):
                if way != own:
                    changes[way] = {name: name == way for name in ("federated", "single_site")}
        return {name: self.model_copy(update=change) for name, change in changes.items()}

    def files(self) -> list[str]:
        return [self.pretrained_model] if self.pretrained_model else []

    @property
    def fits_per_job(self) -> int:
        return 1 if self.preset == "paper" else 25

    def _branches(self, study: Study) -> list[str]:
        absent = {"eeg": not study.eeg, "journals": not study.journals}
        return [name for name in get_args(Branch) if not absent.get(name)]
