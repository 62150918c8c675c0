"""The first step of EEG: from a raw file to clean windows, [window, channel, time] in microvolts."""

from __future__ import annotations

import numpy as np

from szfuse.config.eeg import Cleaning, EegLayout
from szfuse.errors import Unusable
from szfuse.features.eeg.artefacts import remove_artefacts
from szfuse.features.eeg.bad_channels import find_bad, rebuild
from szfuse.features.eeg.filters import band_pass
from szfuse.features.eeg.gaps import mend
from szfuse.features.eeg.properties import channel_hashes, count_spikes, describe, fingerprint
from szfuse.features.eeg.robust import evenly
from szfuse.features.step import Product, Source
from szfuse.inputs.eeg.channels import canonical
from szfuse.inputs.eeg.reader import Recording, read_recording, require_seconds
from szfuse.inputs.eeg.resampling import at_rate


def compute(source: Source, settings: Cleaning) -> Product:
    layout: EegLayout = source.layout
    recording = read_recording(source.path, source.options, layout, settings)
    names, rate = recording.names, recording.rate
    hashes = channel_hashes(recording.data[: len(layout.channels)])
    pieces, mended = mend(recording, settings)
    pieces = [p for p in pieces if (p.stop - p.start + 0.5) / rate >= settings.window_seconds]
    seconds = sum(piece.stop - piece.start for piece in pieces) / rate
    require_seconds(seconds, settings, "without its gaps and padding, ")
    scalp = recording.data[: len(layout.channels)]
    properties, picture = describe(scalp, rate, pieces, layout, settings)
    spikes = sum(count_spikes(scalp[:, piece], settings.spike_z) for piece in pieces)
    del scalp

    data, bounds = _filtered(recording, pieces, layout, settings)
    recording.data = np.empty(0)  # the raw samples are the bulk of the memory
    eeg = data[: len(names)]
    bad = _bad_channels(eeg, recording, settings)
    good = [row for row in range(len(names)) if row not in bad]
    kept = eeg[good]
    measures, removed = remove_artefacts(
        kept,
        [names[row] for row in good],
        data[recording.eyes],
        data[recording.heart],
        layout,
        settings,
    )
    eeg[good] = kept
    actions = [*recording.remarks, *mended, _filter_action(rate, layout, settings), *removed]
    if twins := [names[row] for row in good if row < len(hashes) and hashes.count(hashes[row]) > 1]:
        actions.append(f"Some channels are copies of each other: {', '.join(twins)}.")
    if bad:
        how = rebuild(eeg, names, sorted(bad), layout.system, settings.montage)
        listed = ", ".join(f"{names[row]} ({why})" for row, why in sorted(bad.items()))
        actions.append(f"Rebuilt {listed} {how}.")
    actions += _rereference(eeg, names, layout, settings)

    eeg = eeg[: len(layout.channels)]
    size = round(settings.window_seconds * layout.rate)
    hop = max(1, round(size * (1 - settings.overlap)))
    grid = [np.arange(bound.start, bound.stop - size + 1, hop) for bound in bounds]
    origins = [p.start / rate - b.start / layout.rate for p, b in zip(pieces, bounds, strict=True)]
    starts = np.concatenate(grid)
    times = (
        settings.skip_seconds + starts / layout.rate + np.repeat(origins, [len(g) for g in grid])
    )
    clean = np.flatnonzero(~_rejected(eeg, starts, size, settings))
    rejected = len(starts) - len(clean)
    covered = seconds * len(clean) / max(1, len(starts))
    require_seconds(covered, settings, f"{rejected} of {len(starts)} windows were rejected, so ")
    chosen = clean[evenly(len(clean), settings.max_windows)]
    if rejected:
        actions.append(f"Rejected {rejected} of {len(starts)} windows.")
    if len(chosen) < len(clean):
        actions.append(f"Kept {len(chosen)} of {len(clean)} windows, evenly spaced.")

    measures |= {
        "usable_seconds": covered,
        "windows": len(chosen),
        "rejected_share": rejected / len(starts),
        "bad_channels": len(bad),
        "spikes_per_minute": spikes * 60 / seconds,
    }
    notes = {
        "fingerprint": fingerprint(hashes),
        "properties": {name: round(float(value), 3) for name, value in properties.items()},
        "measures": {name: round(float(value), 3) for name, value in measures.items()},
        "actions": actions,
        "preview": picture,
        "bad_channels": [names[row] for row in sorted(bad)],
        "starts": times[chosen].round(4).tolist(),
    }
    return Product(np.stack([eeg[:, start : start + size] for start in starts[chosen]]), notes)


def _filtered(
    recording: Recording, pieces: list[slice], layout: EegLayout, settings: Cleaning
) -> tuple[np.ndarray, list[slice]]:
    """The pieces end to end, each resampled and filtered alone, and where each now lies.

    Filtering comes second, so that it is the very same filter whatever a site's own rate.
    """
    ratio = layout.rate / recording.rate
    stops = np.cumsum([round((piece.stop - piece.start) * ratio) for piece in pieces]).tolist()
    bounds = [slice(start, stop) for start, stop in zip([0, *stops], stops, strict=False)]
    data = np.empty((len(recording.data), stops[-1]), np.float32)
    for piece, bound in zip(pieces, bounds, strict=True):
        step = max(1, 2**21 // (piece.stop - piece.start))
        for row in range(0, len(data), step):
            raw = recording.data[row : row + step, piece].astype(float)
            slow = at_rate(raw - raw[:, :1], ratio, bound.stop - bound.start)
            data[row : row + step, bound] = band_pass(
                slow, layout.rate, layout.band, settings.filter_order, settings.notch
            )
    return data, bounds


def _filter_action(rate: float, layout: EegLayout, settings: Cleaning) -> str:
    notches = " and ".join(f"{hertz:g}" for hertz in settings.notch if hertz < layout.rate / 2)
    return (
        (f"Resampled from {rate:g} to {layout.rate:g} Hz. " if rate != layout.rate else "")
        + f"Filtered to {layout.band[0]:g}-{layout.band[1]:g} Hz"
        + (f", with notches at {notches} Hz." if notches else ".")
    )


def _bad_channels(eeg: np.ndarray, recording: Recording, settings: Cleaning) -> dict[int, str]:
    bad = find_bad(eeg, settings.bad_channel_z) if settings.bad_channel_z else {}
    if not isinstance(settings.reference, str):  # a reference electrode is rightly near zero
        references = {canonical(name, "10-20") for name in settings.reference}
        bad = {
            r: why
            for r, why in bad.items()
            if why == "too loud" or recording.names[r] not in references
        }
    bad |= dict.fromkeys(recording.bad, "absent or marked bad")
    if len(bad) > settings.max_bad_share * len(eeg):
        raise Unusable(
            f"{len(bad)} of {len(eeg)} channels are flat, absent or far out in amplitude "
            "(`eeg.cleaning.max_bad_share`)"
        )
    return bad


def _rereference(
    eeg: np.ndarray, names: list[str], layout: EegLayout, settings: Cleaning
) -> list[str]:
    if settings.reference == "recorded":
        return []
    if settings.reference != "average":
        rows = [names.index(canonical(name, layout.system)) for name in settings.reference]
        eeg -= eeg[rows].mean(0)
        return [f"Referenced to {', '.join(names[row] for row in rows)}."]
    if layout.system == "bipolar" or len(eeg) < 3:
        return ["Kept the recorded reference: an average needs three or more single electrodes."]
    eeg -= eeg.mean(0)
    return ["Referenced to the average."]


def _rejected(eeg: np.ndarray, starts: np.ndarray, size: int, settings: Cleaning) -> np.ndarray:
    """The limit follows each channel's usual range, so it suits data of any scale."""
    if not len(starts):
        return np.zeros(0, dtype=bool)
    spans = np.array([np.ptp(eeg[:, start : start + size], axis=1) for start in starts])
    limit = np.full(len(eeg), settings.reject_microvolts or np.inf)
    if settings.reject_ratio:
        usual = np.median(spans, axis=0)
        limit = np.minimum(limit, settings.reject_ratio * np.maximum(usual, np.median(usual)))
    return (spans > limit).any(axis=1)
