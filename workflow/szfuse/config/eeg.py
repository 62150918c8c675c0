"""The settings of EEG: where it is, how it is cleaned, and what is made of it."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, PositiveFloat, field_validator, model_validator

from szfuse.config.base import Settings
from szfuse.config.recordings import Recordings

NYQUIST_SHARE = 0.4
"""The top of the pass band is at most this share of the sampling rate."""


def _rising(band: tuple[float, float]) -> tuple[float, float]:
    if not 0 < band[0] < band[1]:
        raise ValueError("a band is [low, high] in Hz, with 0 < low < high")
    return band


Band = Annotated[tuple[float, float], AfterValidator(_rising)]
Unit = Literal["V", "mV", "uV", "nV"]
System = Literal["10-20", "bipolar", "numbered"]
Normalisation = Literal["zscore", "minmax", "none"]

BANDS = {
    "delta": (1.0, 4.0),
    "theta": (4.0, 8.0),
    "alpha": (8.0, 13.0),
    "beta": (13.0, 30.0),
    "gamma": (30.0, 50.0),
}
FILTER_BANK = {name: band for name, band in BANDS.items() if name != "beta"} | {
    "low_beta": (13.0, 20.0),
    "high_beta": (20.0, 30.0),
}


class Cleaning(Settings):
    """From a raw recording to clean windows, in the order in which the steps run."""

    skip_seconds: float = Field(0, ge=0)
    """How much of the start of each recording to leave out."""
    max_seconds: float | None = Field(None, gt=0)
    """How much of each recording to read. By default, all of it."""
    max_gap_seconds: float = Field(0.1, ge=0, le=2)
    """Missing or frozen samples are interpolated up to this length; longer stretches are cut out."""
    drop_duplicates: bool = True
    """Cut out stretches that repeat an earlier one exactly."""
    spike_z: float = Field(10, gt=0)
    """A step between samples counts as a spike beyond this many robust SDs. It is only counted."""
    filter_order: int = Field(4, ge=1, le=10)
    """The order of the Butterworth band-pass, which runs forwards and backwards."""
    notch: tuple[PositiveFloat, ...] = (50.0, 60.0)
    """Mains frequencies to remove. All apply to every recording, so that none marks a site."""
    bad_channel_z: float | None = Field(5, gt=0)
    """A channel is bad when flat or beyond this robust z in log amplitude; `null` keeps all."""
    max_bad_share: float = Field(0.34, ge=0, lt=1)
    """A recording with a greater share of bad channels is excluded."""
    interpolate_missing: bool = False
    """Treat a channel of the study that a file lacks as bad, instead of excluding the file."""
    montage: str = "colin27_1005"
    """The MNE montage that gives electrode positions, such as `biosemi128` for a numbered cap."""
    ica: Literal["blinks", "full", "none"] = "blinks"
    """FastICA removes `blinks` where it sees any; `full` drops eye, heart and muscle components."""
    ica_components: int = Field(32, ge=2, le=512)
    """The most components to fit. There are never more than the data's rank."""
    ica_correlation: float = Field(0.6, gt=0, le=1)
    """A component is an artefact above this correlation with the EOG, its stand-in or the ECG."""
    reference: Literal["average", "recorded"] | tuple[str, ...] = "average"
    """The `average` of the study's channels, as `recorded`, or the mean of a list such as [M1, M2]."""
    window_seconds: float = Field(2, ge=0.5, le=60)
    """The length of a window."""
    overlap: float = Field(0, ge=0, le=0.9)
    """The share of a window that the next one repeats."""
    reject_ratio: float | None = Field(6, gt=1)
    """Reject a window where a channel spans this many times its median range; `null` keeps all."""
    reject_microvolts: float | None = Field(None, gt=0)
    """Also reject a window where a channel spans more than this."""
    min_seconds: float = Field(10, gt=0)
    """A recording with less usable signal is excluded."""
    max_windows: int | None = Field(300, ge=1)
    """The most windows to keep from a recording, evenly spaced; `null` keeps all."""

    @field_validator("reference", mode="before")
    @classmethod
    def _one_electrode(cls, value: Any) -> Any:
        if isinstance(value, str) and re.fullmatch(r"[A-Za-z]{1,3}(z|Z|\d+h?)", value):
            return [value]
        return value or "recorded"


class EegFeatures(Settings):
    """The table of features, one row a recording."""

    moments: bool = True
    """Include each channel's mean, SD, skewness and kurtosis."""
    bands: dict[str, Band] = Field(BANDS, min_length=1)
    """The bands, in Hz, for log and relative power. They are clipped to the pass band."""
    spectrum_step: float | None = Field(1, ge=0.1)
    """The width in Hz of the log spectrum's bins; `null` leaves the spectrum out."""


class Eeg(Recordings):
    """A study's EEG."""

    band: Band = (0.5, 45.0)
    """The pass band wished for, in Hz. It narrows to what the files' rates and filters support."""
    rate: float | None = Field(None, ge=20, le=5000)
    """The sampling rate wished for. By default 128 Hz, or what `band` needs; never above the files'."""
    channels: tuple[str, ...] | None = Field(None, min_length=1)
    """The channels to use. By default, the scalp channels that the files share."""
    rename: dict[str, str] = Field(default_factory=dict)
    """Labels in the files and the electrodes that they stand for, such as `{E22: Fp1}`."""
    unit: Unit | dict[str, Unit] | None = None
    """The unit of channels whose own is blank or unknown: one for all, or one for each site."""
    cleaning: Cleaning = Cleaning()
    """How recordings become clean windows."""
    features: EegFeatures = EegFeatures()
    """The table of features."""

    @model_validator(mode="after")
    def _band_fits_the_rate(self) -> Eeg:
        if self.rate and self.band[0] >= NYQUIST_SHARE * self.rate:
            raise ValueError(f"a rate of {self.rate:g} Hz cannot hold the band: raise the rate")
        return self

    def reading_options(self, site: str | None, person: Mapping[str, Any]) -> dict[str, Any]:
        unit = self.unit.get(site or "") if isinstance(self.unit, dict) else self.unit
        return {key: value for key, value in {"unit": unit, "rename": self.rename}.items() if value}


class EegLayout(Settings):
    """What every recording of a study is brought to. The survey of headers settles it."""

    rate: float
    """Samples a second."""
    band: Band
    """The pass band in Hz."""
    channels: tuple[str, ...]
    """Canonical names, from front to back and left to right."""
    system: System = "10-20"
    """Whether channels are named electrodes, pairs of them, or the numbers of a cap."""


class Covariances(Settings):
    """Covariances between channels in a bank of bands."""

    bands: dict[str, Band] = Field(FILTER_BANK, min_length=1)
    """The bands, in Hz. They are clipped to the pass band."""
    shrinkage: float = Field(0.01, gt=0, le=1)
    """The weight of the identity, which keeps each matrix positive definite."""


class Image(Settings):
    """What the two time-frequency images share. Values are power in dB, low frequencies first."""

    grid: Literal["band", "paper"] = "band"
    """Rows in Hz inside the pass `band`, or the `paper`'s transform resized to rows by columns."""
    planes: Literal["channels", "regions", "mean"] = "channels"
    """A plane for each channel, for each region of the scalp, or one for the mean of all."""
    rows: int = Field(48, ge=2, le=512)
    """The number of frequencies."""
    columns: int = Field(4, ge=1, le=512)
    """The number of times."""
    normalise: Normalisation = "zscore"
    """How each window is scaled before the transform, with one scale over all its channels."""


class Spectrogram(Image):
    """Short-time Fourier power under a Hamming window."""

    frame_seconds: float = Field(1, ge=0.05, le=60)
    """The length of a frame, at most a window's. The `paper` grid has 256 samples instead."""


class Scalogram(Image):
    """Morlet wavelet power. The `paper` grid has the real wavelet at scales 1 to 128."""

    cycles: float = Field(7, ge=3, le=12)
    """The width of the complex wavelet. More cycles resolve frequency better, and time worse."""
    spacing: Literal["log", "linear"] = "log"
    """How the rows are spread over the pass band."""


PAPER_IMAGE = {"grid": "paper", "planes": "mean", "rows": 224, "columns": 224}
"""What turns either image into the ViT paper's."""
