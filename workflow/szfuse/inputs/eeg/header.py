"""What an EEG file offers, learned without reading its samples."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from statistics import median_high, median_low, multimode
from typing import Any

from szfuse.config.eeg import NYQUIST_SHARE
from szfuse.errors import Unusable, UserError
from szfuse.inputs.eeg.channels import identify, in_order, system_of
from szfuse.inputs.eeg.container import Container, Track
from szfuse.inputs.eeg.edf import EdfFile
from szfuse.inputs.eeg.mne_file import FORMATS, MneFile

MIN_RATE, MAX_RATE = 20, 100_000
# Micro is spelt in ASCII, Latin-1, UTF-8 (two ways), Shift-JIS and the DOS code page.
PREFIXES = {
    rb"u|micro|mc|\xb5|\xc2\xb5|\xce\xbc|\x83\xca|\xe6": 1.0,
    b"m|milli": 1e3,
    b"n|nano": 1e-3,
    b"": 1e6,
}


def read_header(path: Path, options: Mapping[str, Any]) -> dict[str, Any]:
    """`rate`, `seconds`, the `band` that the file supports, its `system`, `channels` and `ears`."""
    header = Header(path, options)
    return {
        "rate": header.rate,
        "seconds": header.file.seconds,
        "band": list(header.band),
        "system": header.system,
        "channels": in_order(header.scalp, header.system),
        "ears": sorted(header.ears),
    }


def open_file(path: Path) -> Container:
    name = path.name.lower()
    if name.endswith((".edf", ".bdf", ".rec")):
        return EdfFile(path)
    for suffix, format_name in FORMATS.items():
        if name.endswith(suffix):
            return MneFile(path, format_name)
    raise Unusable(
        "the format is not known. Point the pattern at .edf, .bdf, .vhdr, .set or .fif files"
    )


class Header:
    """A file's tracks, sorted by what they record."""

    def __init__(self, path: Path, options: Mapping[str, Any]) -> None:
        self.file = open_file(path)
        tracks = self.file.tracks
        channels = identify([track.label for track in tracks], options.get("rename", {}))
        system = system_of(channels)
        if system is None:
            raise Unusable(
                "no label names a scalp electrode. If the file is EEG, translate its labels "
                "with `eeg.rename`"
            )
        self.system = system
        rates = [t.rate for t, c in zip(tracks, channels, strict=True) if c.kind == system]
        self.rate = max(multimode(rates))
        if not MIN_RATE <= self.rate <= MAX_RATE:
            raise Unusable(f"its rate is {self.rate:g} Hz; {MIN_RATE} to {MAX_RATE} Hz can be read")
        counts = Counter(channel.name for channel in channels if channel.kind in (system, "ear"))
        self.repeated = [name for name, count in counts.items() if count > 1]

        def of_kind(kind: str) -> dict[str, int]:
            return {
                channel.name: index
                for index, channel in enumerate(channels)
                if channel.kind == kind
                and counts[channel.name] == 1
                and tracks[index].rate >= self.rate
            }

        self.scalp, self.ears = of_kind(system), of_kind("ear")
        if not self.scalp:
            raise Unusable("every scalp channel's label appears twice. Export the file again")
        self.eyes, self.heart = (
            [
                i
                for i, c in enumerate(channels)
                if c.kind == kind and MIN_RATE <= tracks[i].rate <= MAX_RATE
            ]
            for kind in ("eog", "ecg")
        )
        given = options.get("unit", "").encode()
        self.microvolts = [_microvolts(track.unit) or _microvolts(given) for track in tracks]
        if not all(self.microvolts[index] for index in self.scalp.values()):
            raise UserError(
                f"{path}: the unit of the EEG channels is blank or unknown. Set `eeg.unit` to uV, "
                "mV or V, or give one for each site: `unit: {site_a: uV}`"
            )
        self.ears = {name: index for name, index in self.ears.items() if self.microvolts[index]}
        self.band = _band([tracks[index] for index in self.scalp.values()], self.rate)


def _microvolts(unit: bytes) -> float:
    """The microvolts in one of this unit, or 0 if it is not known."""
    for prefix, factor in PREFIXES.items():
        if re.fullmatch(b"(%s) ?v(olts?)?" % prefix, unit.strip(b" \0").lower()):
            return factor
    return 0


def _band(tracks: list[Track], rate: float) -> tuple[float, float]:
    """What most channels' filters let through. Edges that contradict each other are ignored."""
    ceiling = round(NYQUIST_SHARE * rate, 3)
    low = median_high(track.highpass or 0 for track in tracks)
    high = min(ceiling, median_low(track.lowpass or ceiling for track in tracks))
    return (round(low, 3), high) if low < high else (0, ceiling)
