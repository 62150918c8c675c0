"""EDF, EDF+ and BDF.

MNE decodes the samples, under a header that holds nothing but the scaling. It thus never sees
the names, dates, units, labels and annotations that it would misread, refuse or pass on.
"""

import io
import math
import re
from itertools import accumulate
from pathlib import Path

lazy import mne
lazy import numpy as np

from szfuse.errors import Unusable
from szfuse.inputs.eeg.container import MAX_TRACKS, Track

BDF_MAGIC = b"\xffBIOSEMI"
LIMITS = ("physical_min", "physical_max", "digital_min", "digital_max")
WIDTHS = {
    "label": 16,
    "transducer": 80,
    "unit": 8,
    **dict.fromkeys(LIMITS, 8),
    "filters": 80,
    "samples": 8,
    "reserved": 32,
}
ONSET = re.compile(rb"[+-]\d+\.?\d*")
BROKEN = "the header is damaged, or this is not an EDF or BDF file. Export the recording again"


class EdfFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            head = file.read(256)
            count = int(_number(head[252:256]))
            if not 0 < count <= MAX_TRACKS:
                raise Unusable(f"the header lists {count} signals; 1 to {MAX_TRACKS} can be read")
            self.fields = {key: [file.read(n) for _ in range(count)] for key, n in WIDTHS.items()}
        self.bdf = head.startswith(BDF_MAGIC)
        self.discontinuous = head[192:197] in (b"EDF+D", b"BDF+D")
        self.record_seconds = _number(head[244:252])
        self.samples = [int(_number(field)) for field in self.fields["samples"]]
        labels = [field.decode("latin-1").strip(" \0") for field in self.fields["label"]]
        self.annotations = [i for i, label in enumerate(labels) if label.endswith("DF Annotations")]
        if len(self.annotations) == count:
            raise Unusable("the file holds annotations and no signals")
        if self.record_seconds <= 0 or min(self.samples) < 0 or not any(self.samples):
            raise Unusable(BROKEN)
        self.offsets = [0, *accumulate(n * (3 if self.bdf else 2) for n in self.samples)]
        self.header_bytes = 256 * (count + 1)
        self.records, spare = divmod(path.stat().st_size - self.header_bytes, self.offsets[-1])
        if self.records < 1:
            raise Unusable("the file ends before its first whole record. Copy it again")
        self.seconds = self.records * self.record_seconds
        self.remarks = self._losses(int(_number(head[236:244])), spare)
        self.tracks = [self._track(index, label) for index, label in enumerate(labels)]

    def _track(self, index: int, label: str) -> Track:
        # A placeholder has no scale, so it reads as zeros in whatever unit.
        unit = self.fields["unit"][index] if self._limits(index) else b"uV"
        rate = self.samples[index] / self.record_seconds
        return Track(label, unit, rate, *_filters(self.fields["filters"][index].decode("latin-1")))

    def _limits(self, index: int) -> list[bytes]:
        """The four numbers that scale a track, or none for a placeholder."""
        fields = [_tidy(self.fields[key][index]) for key in LIMITS]
        try:
            low, high, digital_low, digital_high = map(_number, fields)
        except Unusable:
            return []
        return fields if low != high and digital_low != digital_high else []

    def _losses(self, declared: int, spare: int) -> list[str]:
        if declared > self.records:
            lost = (declared - self.records) * self.record_seconds
            return [f"The file is cut short: {lost:g} s of {self.seconds + lost:g} s are lost."]
        return ["The last record is incomplete and was left out."] if spare else []

    def _records(self) -> np.ndarray:
        shape = (self.records, self.offsets[-1])
        return np.memmap(self.path, np.uint8, "r", self.header_bytes, shape)

    def _bytes_of(self, track: int) -> slice:
        return slice(self.offsets[track], self.offsets[track + 1])

    def breaks(self) -> list[tuple[float, float]]:
        if not self.discontinuous:
            return []
        stamps = self._records()[
            :, self._bytes_of(self.annotations[0]) if self.annotations else slice(0)
        ]
        onsets = [float(m[0]) for stamp in stamps if (m := ONSET.match(stamp.tobytes()))]
        if len(onsets) < self.records:
            raise Unusable("the file has pauses (EDF+D) but does not say where. Export it again")
        # Writers round their time stamps, so a pause is at least a sample and a millisecond.
        slack = max(1e-3, self.record_seconds / max(self.samples))
        return [
            (record * self.record_seconds,) * 2
            for record in range(1, self.records)
            if abs(onsets[record] - onsets[record - 1] - self.record_seconds) > slack
        ]

    def read(self, tracks: list[int], start: int, stop: int) -> np.ndarray:
        each = self.samples[tracks[0]]
        first = start // each
        records = self._records()[first : math.ceil(stop / each)]
        body = np.concatenate([records[:, self._bytes_of(track)] for track in tracks], axis=1)
        file = io.BytesIO(self._bare_header(tracks, len(records)) + body.tobytes())
        decode = mne.io.read_raw_bdf if self.bdf else mne.io.read_raw_edf
        data = decode(file, preload=True, stim_channel=None, verbose="error").get_data()
        data[[not self._limits(track) for track in tracks]] = 0
        return data[:, start - first * each : stop - first * each]

    def _bare_header(self, tracks: list[int], records: int) -> bytes:
        limits = [self._limits(track) or [b"0", b"1", b"0", b"1"] for track in tracks]
        columns = dict(zip(LIMITS, zip(*limits, strict=True), strict=True))
        columns["label"] = tuple(b"c%d" % track for track in tracks)
        columns["samples"] = tuple(b"%d" % self.samples[track] for track in tracks)
        head = (BDF_MAGIC if self.bdf else b"0").ljust(168) + b"01.01.0000.00.00"
        head += b"%-52d%-8d%-8d%-4d" % (256 * (len(tracks) + 1), records, 1, len(tracks))
        return head + b"".join(
            field.ljust(width)
            for key, width in WIDTHS.items()
            for field in columns.get(key, [b""] * len(tracks))
        )


def _tidy(field: bytes) -> bytes:
    return field.strip(b" \0").replace(b",", b".")


def _number(field: bytes) -> float:
    try:
        value = float(_tidy(field))
    except ValueError:
        raise Unusable(BROKEN) from None
    if not math.isfinite(value):
        raise Unusable(BROKEN)
    return value


def _filters(text: str) -> tuple[float | None, float | None]:
    """The high-pass and low-pass edges in Hz, from text such as `HP:0.3s LP:70Hz N:50Hz`."""

    def edge(names: str) -> float | None:
        pattern = rf"(?<![a-z])({names})\s*[:=]?\s*(\d*[.,]?\d+(?:e-\d\d?)?)\s*(khz|s(?:ec)?\b)?"
        match = re.search(pattern, text.lower())
        if not match or not (value := float(match[2].replace(",", "."))):
            return None
        if match[3] == "khz":
            return value * 1000
        time_constant = match[3] or match[1] == "tc"
        return 1 / (2 * math.pi * value) if time_constant else value

    return edge("hpf?|lff?|tc|high.?pass|low.?cut"), edge("lpf?|hff?|low.?pass|high.?cut")
