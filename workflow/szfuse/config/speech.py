"""Settings for reading speech and turning it into features."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from szfuse.config.base import Settings
from szfuse.config.recordings import Recordings
from szfuse.errors import UserError

MAX_CHANNELS = 64
SIDES = {"left": 1, "right": 2}

Channel = Literal["left", "right", "mix"] | Annotated[int, Field(ge=1, le=MAX_CHANNELS)]


class SpeechLayout(Settings):
    """What every recording of a study is brought to."""

    rate: int
    """Samples per second."""
    ceiling_hz: float
    """No feature looks above this frequency."""


class SpeechFeatures(Settings):
    """The features that describe a whole recording."""

    min_seconds: float = Field(1.0, ge=0.5, le=3600)
    """A recording shorter than this is excluded."""
    pre_emphasis: float = Field(0.97, ge=0, le=1)
    """The coefficient of the filter that lifts high frequencies before the MFCCs."""
    mfccs: int = Field(40, ge=1, le=64)
    """How many MFCCs to describe by their mean and SD."""
    min_pitch_hz: float = Field(60.0, ge=40, le=200)
    """The lowest pitch that is looked for."""
    max_pitch_hz: float = Field(500.0, ge=250, le=1000)
    """The highest pitch that is looked for."""
    min_pause_seconds: float = Field(0.2, ge=0.05, le=5)
    """The shortest silence that counts as a pause."""


class LogMel(Settings):
    """Log-Mel images of overlapping windows."""

    window_seconds: float = Field(4.0, ge=0.5, le=60)
    """The length of a window. A shorter recording gives one, padded with silence."""
    step_seconds: float = Field(2.0, ge=0.1, le=60)
    """From the start of one window to the start of the next."""
    pre_emphasis: float = Field(0.97, ge=0, le=1)
    """The coefficient of the filter that lifts high frequencies."""
    fft: int = Field(1024, ge=128, le=8192)
    """The samples in a frame."""
    hop: int = Field(882, ge=32, le=8192)
    """The samples between frames. Windows share frames if it divides the step and `centred` is off."""
    bands: int = Field(64, ge=16, le=256)
    """The number of Mel bands."""
    centred: bool = False
    """Pad each window with half a frame of silence at both ends, as librosa does by default."""

    @model_validator(mode="after")
    def _bands_have_bins(self) -> Self:
        if self.bands > self.fft // 4:
            raise ValueError(f"{self.bands} bands need an fft of at least {4 * self.bands} samples")
        return self


class Speech(Recordings):
    """Voice recordings: WAV, FLAC, and whatever else libsndfile reads."""

    channel: Channel | None = None
    """Where the participant's voice is, if channels differ: `left`, `right`, a number from 1, or `mix`."""
    channel_column: str | None = None
    """A participants column that overrides `channel` for the people whose cell is filled."""
    rate: int = Field(22050, ge=8000, le=48000)
    """The rate that every recording is resampled to."""
    ceiling_hz: float | None = Field(None, ge=1000, le=24000)
    """The highest frequency used; narrower recordings are excluded. By default, what all hold."""
    features: SpeechFeatures = SpeechFeatures()
    """The features that describe a whole recording."""

    @model_validator(mode="after")
    def _rate_holds_ceiling(self) -> Self:
        if self.ceiling_hz and self.ceiling_hz > self.rate / 2:
            raise ValueError(f"ceiling_hz must be at most half the rate, {self.rate / 2:g}")
        return self

    def person_columns(self) -> list[str]:
        return [self.channel_column] if self.channel_column else []

    def reading_options(self, site: str | None, person: Mapping[str, Any]) -> dict[str, Any]:
        cell = person.get(self.channel_column) if self.channel_column else None
        text = "" if cell is None else str(cell).strip().casefold().removesuffix(".0")
        if text in ("", "nan"):
            text = str(self.channel or "")
        if text in ("", "mix"):
            return {"channel": text} if text else {}
        if text not in SIDES and not (text.isdecimal() and 1 <= int(text) <= MAX_CHANNELS):
            raise UserError(
                f"The participants column '{self.channel_column}' holds '{cell}', which is no "
                "channel. Write left, right, mix or a number from 1, or leave the cell empty."
            )
        return {"channel": SIDES.get(text) or int(text)}
