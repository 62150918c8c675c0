"""BrainVision, EEGLAB and FIF, through MNE."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

lazy import mne
lazy import numpy as np

from szfuse.errors import Unusable
from szfuse.inputs.eeg.container import MAX_TRACKS, Track
from szfuse.inputs.eeg.files import side_files

FORMATS = {".vhdr": "BrainVision", ".set": "EEGLAB", ".fif": "FIF", ".fif.gz": "FIF"}
BREAKS = ("bad", "edge", "boundary", "new segment")
"""How the annotations begin that mark a join, or a stretch that its owner rejected."""


class MneFile:
    def __init__(self, path: Path, format_name: str) -> None:
        self.format_name = format_name
        sides = side_files(path)
        with self._reading():
            self.raw = mne.io.read_raw(path, verbose="error")
        hashed = {file.resolve() for file in (path, *sides)}
        if not {Path(file).resolve() for file in self.raw.filenames} <= hashed:
            raise Unusable("the file keeps its samples under another name. Save it again")
        info = self.raw.info
        if info["nchan"] > MAX_TRACKS:
            raise Unusable(f"the file has {info['nchan']} signals; up to {MAX_TRACKS} can be read")
        self.seconds = self.raw.n_times / info["sfreq"]
        self.remarks: list[str] = []
        edges = (info["highpass"] or None, info["lowpass"] or None)
        self.tracks = [
            # MNE types a BrainVision channel `misc` when it does not know the unit.
            Track(
                label, b"" if kind == "misc" else b"V", info["sfreq"], *edges, name in info["bads"]
            )
            for name, kind in zip(info["ch_names"], self.raw.get_channel_types(), strict=True)
            for label in [self._label(name, kind)]
        ]

    def _label(self, name: str, kind: str) -> str:
        if kind == "eeg" or (kind == "misc" and self.format_name == "BrainVision"):
            return name
        return kind

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """MNE's own messages may quote the header, so they stay here."""
        try:
            yield
        except FileNotFoundError:
            raise Unusable(
                f"a file that this {self.format_name} header names is missing. "
                "Put it beside the header, under the name that the header gives"
            ) from None
        except MemoryError, PermissionError:
            raise
        except Exception:
            hint = " (in a MATLAB format before 7.3)" if self.format_name == "EEGLAB" else ""
            raise Unusable(
                f"the file is damaged, or not continuous {self.format_name} data{hint}. "
                "Export the recording again"
            ) from None

    def breaks(self) -> list[tuple[float, float]]:
        found = []
        for mark in self.raw.annotations:
            text, onset = mark["description"].lower(), mark["onset"] - self.raw.first_time
            if text.startswith(BREAKS):
                # The duration of EEGLAB's boundary is that of the samples already removed.
                found.append((onset, onset + mark["duration"] * text.startswith("bad")))
        return found

    def read(self, tracks: list[int], start: int, stop: int) -> np.ndarray:
        with self._reading():
            return self.raw.get_data(tracks, start, stop, verbose="error")
