"""The settings of the eight EEG networks. The fields' defaults are the `compact` preset."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from szfuse.config.base import Settings
from szfuse.config.eeg import PAPER_IMAGE, Image, Normalisation, Scalogram, Spectrogram
from szfuse.config.model import recorded
from szfuse.config.training import NetworkSettings
lazy from szfuse.config.study import Study

Count = Annotated[int, Field(ge=1, le=512)]


def _check_heads(width: int, *heads: int) -> None:
    if any(width % count for count in heads):
        raise ValueError(f"a width of {width} cannot be shared among the heads: use a multiple")


class VitSizes(Settings):
    """The shape of a ViT."""

    patch: tuple[Count, Count] = (6, 2)
    """A patch's rows (frequencies) and columns (times)."""
    per_frequency: bool = True
    """Standardise each plane and row apart, and give each patch its own embedding."""
    jitter: float = Field(1, ge=0, le=10)
    """Noise added in training to each standardised plane and row, in SDs, against memorising people."""
    width: int = Field(32, ge=2, le=4096)
    """The size of a token."""
    layers: int = Field(1, ge=1, le=48)
    """Transformer blocks."""
    heads: Count = 2
    """Attention heads in each block."""
    feedforward: int = Field(32, ge=2, le=16_384)
    """Hidden units in each block."""
    dropout: float = Field(0, ge=0, lt=1)
    """Dropout in each block."""
    quiet_start: bool = True
    """Pre-norm blocks that start as the identity, and small embeddings. Otherwise, post-norm."""
    fusion_heads: Count = 2
    """Heads of the cross-attention between the two images."""
    residual_fusion: bool = True
    """Add the cross-attention's output to the patches, instead of replacing them."""

    @model_validator(mode="after")
    def _heads_share_the_width(self) -> Self:
        _check_heads(self.width, self.heads, self.fusion_heads)
        return self


class FrontSizes(Settings):
    """The first layers of a network on raw EEG."""

    normalise: Normalisation = "zscore"
    """How each window is scaled, with one scale over all its channels."""
    front: Literal["filter_bank", "spectra", "convolution", "none"] = "filter_bank"
    """Log power after learned filters, or of each channel; the paper's convolution; the raw signal."""
    filters: Count = 32
    """The convolution's filters, or the filter bank's spatial filters in each band."""
    kernel: Count = 3
    """The length of the paper's convolution, in samples."""
    bands: Count = 16
    """How many bands, spread evenly over the pass band, the log power is taken in."""
    kernel_seconds: float = Field(0.5, ge=0.05, le=10)
    """The length of a band-pass. Frames overlap by about half."""
    jitter: float = Field(2, ge=0, le=10)
    """Noise added in training to each log power, in SDs, against memorising people."""
    pool: Count = 2
    """How many samples or frames are pooled into one token."""


class EncoderSizes(FrontSizes):
    """The shape of the CNN-Transformer."""

    width: int = Field(32, ge=2, le=4096)
    """The size of a token."""
    layers: int = Field(2, ge=0, le=48)
    """Transformer layers."""
    heads: Count = 2
    """Attention heads in each layer."""
    feedforward: int = Field(32, ge=2, le=16_384)
    """Hidden units in each Transformer layer."""
    layer_dropout: float = Field(0, ge=0, lt=1)
    """Dropout in each Transformer layer."""
    quiet_start: bool = True
    """Pre-norm layers that start as the identity, and small embeddings. Otherwise, post-norm."""
    hidden: int = Field(64, ge=1, le=4096)
    """Units in the dense layer after the Transformer."""
    dropout: float = Field(0.3, ge=0, lt=1)
    """Dropout after the dense layer."""

    @model_validator(mode="after")
    def _heads_share_the_width(self) -> Self:
        _check_heads(self.width, self.heads)
        return self


class DenseNetSizes(FrontSizes):
    """The shape of the DenseNet."""

    growth: Count = 8
    """The planes that each dense layer adds."""
    blocks: tuple[Count, ...] = Field((2, 2), min_length=1, max_length=8)
    """The layers in each dense block."""
    dropout: float = Field(0.3, ge=0, lt=1)
    """Dropout before the last layer."""


PAPER_ENCODER = {
    "front": "convolution",
    "filters": 32,
    "kernel": 3,
    "pool": 2,
    "width": 32,
    "layers": 2,
    "heads": 2,
    "feedforward": 2048,
    "layer_dropout": 0.1,
    "quiet_start": False,
    "hidden": 64,
    "dropout": 0.3,
}
"""What turns `EncoderSizes` into the CNN-Transformer paper's."""

PAPER_TRAINING = {
    "optimiser": "adam",
    "learning_rate": 1e-4,
    "schedule": "constant",
    "warmup_epochs": 0,
    "average_last": 0,
    "windows_per_epoch": None,
    "validation_share": 0.2,
    "final_epochs": 0,
    "class_weight": "none",
    "noise": 0,
    "shift": 0,
    "time_mask": 0,
    "frequency_mask": 0,
}
"""What the two EEG papers' training shares."""


class EegNetworkSettings(NetworkSettings):
    """What the eight networks share."""

    COMPACT: ClassVar[dict[str, Any]] = {
        "epochs": 8,
        "learning_rate": 3e-3,
        "final_epochs": 4,
        "windows_per_epoch": 16,
        "class_weight": "balanced",
    }

    max_windows: int | None = Field(None, ge=1)
    """The most windows of a sample to use at all, evenly spaced. By default, all."""

    def inputs_used(self, study: Study) -> list[str]:
        return recorded(study, "eeg")

    @property
    def fits_per_job(self) -> int:
        return 1 if self.preset == "paper" else 3


class VitSettings(EegNetworkSettings):
    """What the four ViTs share."""

    CROSS_ATTENTION: ClassVar[bool] = False
    PAPER: ClassVar[dict[str, Any]] = PAPER_TRAINING | {
        "max_windows": 50,
        "epochs": 50,
        "batch_size": 32,
        "weight_decay": 1e-5,
        "rotation": 10,
        "flip": True,
        "zoom": 0.1,
        "encoder": {
            "patch": (16, 16),
            "per_frequency": False,
            "jitter": 0,
            "width": 768,
            "layers": 12,
            "heads": 12,
            "feedforward": 3072,
            "dropout": 0.1,
            "quiet_start": False,
            "fusion_heads": 8,
            "residual_fusion": False,
        },
    }

    encoder: VitSizes = VitSizes()
    """The network's sizes."""
    pretrained: str | None = None
    """A timm ViT to start from, such as `vit_tiny_patch16_224.augreg_in21k_ft_in1k`, at its own sizes."""
    weights_file: str | None = None
    """A .safetensors file with the pretrained weights, for a machine that cannot download them."""

    @property
    def images(self) -> dict[str, Image]:
        return {name: value for name, value in self if isinstance(value, Image)}

    @model_validator(mode="before")
    @classmethod
    def _fine_tunes_gently(cls, values: Any) -> Any:
        """The compact learning rate would wipe out pretrained weights."""
        pretrained = isinstance(values, dict) and values.get("pretrained")
        return {"learning_rate": 1e-4} | values if pretrained else values

    @model_validator(mode="after")
    def _parts_fit_together(self) -> Self:
        if len({(image.rows, image.columns, image.planes) for image in self.images.values()}) > 1:
            raise ValueError(
                "the two images are fused patch by patch: give spectrogram and scalogram the same "
                "rows, columns and planes"
            )
        if self.weights_file and not self.pretrained:
            raise ValueError("name the network that weights_file belongs to, in `pretrained`")
        return self

    def steps(self, study: Study) -> dict[str, Settings]:
        return dict(self.images)

    def files(self) -> list[str]:
        return [self.weights_file] if self.weights_file else []


class VitSpectrogramSettings(VitSettings):
    """A ViT on the spectrogram alone."""

    PAPER: ClassVar[dict[str, Any]] = VitSettings.PAPER | {"spectrogram": PAPER_IMAGE}

    spectrogram: Spectrogram = Spectrogram()
    """The short-time Fourier image."""


class VitScalogramSettings(VitSettings):
    """A ViT on the scalogram alone."""

    PAPER: ClassVar[dict[str, Any]] = VitSettings.PAPER | {"scalogram": PAPER_IMAGE}

    scalogram: Scalogram = Scalogram()
    """The wavelet image."""


class VitConcatSettings(VitScalogramSettings, VitSpectrogramSettings):
    """A ViT on both images, joined patch by patch without attention."""

    PAPER: ClassVar[dict[str, Any]] = VitSpectrogramSettings.PAPER | VitScalogramSettings.PAPER


class FusionVitSettings(VitConcatSettings):
    """A ViT on both images, fused by cross-attention."""

    CROSS_ATTENTION: ClassVar[bool] = True


class SignalNetworkSettings(EegNetworkSettings):
    """What the four networks on raw windows share."""

    PAPER: ClassVar[dict[str, Any]] = PAPER_TRAINING | {
        "epochs": 150,
        "batch_size": 64,
        "weight_decay": 0,
        "early_stopping": "f1",
        "patience": 15,
        "smote": True,
        "noise": 0.05,
        "shift": 0.1,
    }

    def steps(self, study: Study) -> dict[str, Settings]:
        return {"eeg_windows": study.eeg.cleaning} if study.eeg else {}


class CnnTransformerSettings(SignalNetworkSettings):
    """A convolution, Transformer layers and a dense layer."""

    PAPER: ClassVar[dict[str, Any]] = SignalNetworkSettings.PAPER | {"encoder": PAPER_ENCODER}

    encoder: EncoderSizes = EncoderSizes()
    """The network's sizes."""
    one_vector: bool = False
    """Read each instant alone, as a vector of channels: the paper's literal input."""

    @model_validator(mode="after")
    def _an_instant_has_no_spectrum(self) -> Self:
        if self.one_vector and self.encoder.front in ("filter_bank", "spectra"):
            raise ValueError("one_vector needs `preset: paper`, or `encoder: {front: convolution}`")
        return self


class CnnSettings(CnnTransformerSettings):
    """The CNN-Transformer without its Transformer layers."""

    COMPACT: ClassVar[dict[str, Any]] = {"encoder": EncoderSizes(layers=0)}
    PAPER: ClassVar[dict[str, Any]] = SignalNetworkSettings.PAPER | {
        "encoder": PAPER_ENCODER | {"layers": 0}
    }


class TransformerSettings(CnnTransformerSettings):
    """The CNN-Transformer without its convolution."""

    COMPACT: ClassVar[dict[str, Any]] = {"encoder": EncoderSizes(front="spectra")}
    PAPER: ClassVar[dict[str, Any]] = SignalNetworkSettings.PAPER | {
        "encoder": PAPER_ENCODER | {"front": "none"}
    }


class DenseNetSettings(SignalNetworkSettings):
    """A DenseNet over time. The `paper` preset has DenseNet-121's blocks."""

    PAPER: ClassVar[dict[str, Any]] = SignalNetworkSettings.PAPER | {
        "encoder": {
            "front": "convolution",
            "filters": 64,
            "kernel": 7,
            "pool": 4,
            "growth": 32,
            "blocks": (6, 12, 24, 16),
        }
    }

    encoder: DenseNetSizes = DenseNetSizes()
    """The network's sizes."""
