"""The first step of EEG: from a raw file to clean windows, [window, channel, time] in microvolts."""

import numpy as np

from szfuse.config.eeg import Cleaning, EegLayout
from szfuse.errors import Unusable
from szfuse.features.eeg.artefacts import remove_artefacts
from szfuse.features.eeg.bad_channels import find_bad, rebuild
from szfuse.features.eeg.cutting import Piece, cut
from szfuse.features.eeg.filters import band_pass
from szfuse.features.eeg.gaps import mend
from szfuse.features.eeg.properties import channel_hashes, count_spikes, describe, fingerprint
from szfuse.features.step import Product, Source
from szfuse.inputs.eeg.reader import Recording, read_recording, require_seconds
from szfuse.inputs.eeg.resampling import at_rate

SAMPLES_AT_ONCE = 2**21


def compute(source: Source, settings: Cleaning) -> Product:
    layout: EegLayout = source.layout
    count = len(layout.channels)
    recording = read_recording(source.path, source.options, layout, settings)
    rate, names = recording.rate, recording.names
    hashes = channel_hashes(recording.data[:count])
    spans, mended = mend(recording, settings)
    spans = [s for s in spans if (s.stop - s.start + 0.5) / rate >= settings.window_seconds]
    seconds = sum(span.stop - span.start for span in spans) / rate
    require_seconds(seconds, settings, "without its gaps and padding, ")
    properties, picture = describe(recording.data[:count], rate, spans, layout, settings)
    spikes = sum(count_spikes(recording.data[:count, span], settings.spike_z) for span in spans)
    actions = [*recording.remarks, *mended, _filter_action(rate, layout, settings)]

    pieces = _filter(recording, spans, layout, settings)
    data, eeg = recording.data, recording.data[: len(names)]
    bad = _bad_channels(recording, settings)
    good = [row for row in range(len(names)) if row not in bad]
    if twins := [names[row] for row in good if row < count and hashes.count(hashes[row]) > 1]:
        actions.append(f"Some channels are copies of each other: {', '.join(twins)}.")
    kept, eog, ecg = eeg[good], data[recording.eyes], data[recording.heart]
    measures, removed = remove_artefacts(kept, [names[r] for r in good], eog, ecg, layout, settings)
    eeg[good] = kept
    actions += removed
    if bad:
        how = rebuild(eeg, names, list(bad), layout.system, settings.montage)
        listed = ", ".join(f"{names[row]} ({why})" for row, why in bad.items())
        actions.append(f"Rebuilt {listed} {how}.")
    actions += _rereference(recording, layout, settings)
    result = cut(eeg[:count], pieces, layout.rate, settings)

    measures |= result.measures
    measures |= {"bad_channels": len(bad), "spikes_per_minute": spikes * 60 / seconds}
    notes = {
        "fingerprint": fingerprint(hashes),
        "properties": {name: round(float(value), 3) for name, value in properties.items()},
        "measures": {name: round(float(value), 3) for name, value in measures.items()},
        "actions": actions + result.actions,
        "preview": picture,
        "bad_channels": [names[row] for row in bad],
        "starts": result.starts.round(4).tolist(),
    }
    return Product(result.windows, notes)


def _filter(
    recording: Recording, spans: list[slice], layout: EegLayout, settings: Cleaning
) -> list[Piece]:
    """Replace the raw samples by these spans end to end, each resampled and filtered alone.

    Filtering comes second, so that it is the very same filter whatever a site's own rate.
    """
    ratio = layout.rate / recording.rate
    lengths = [round((span.stop - span.start) * ratio) for span in spans]
    data = np.empty((len(recording.data), sum(lengths)), np.float32)
    pieces, filled = [], 0
    for span, length in zip(spans, lengths, strict=True):
        target = slice(filled, filled + length)
        step = max(1, SAMPLES_AT_ONCE // (span.stop - span.start))
        for row in range(0, len(data), step):
            raw = recording.data[row : row + step, span].astype(float)
            slow = at_rate(raw - raw[:, :1], ratio, length)
            data[row : row + step, target] = band_pass(
                slow, layout.rate, layout.band, settings.filter_order, settings.notch
            )
        pieces.append(Piece(target, settings.skip_seconds + span.start / recording.rate))
        filled += length
    recording.data, recording.rate = data, layout.rate
    return pieces


def _filter_action(rate: float, layout: EegLayout, settings: Cleaning) -> str:
    notches = " and ".join(f"{hertz:g}" for hertz in settings.notch if hertz < layout.rate / 2)
    return (
        (f"Resampled from {rate:g} to {layout.rate:g} Hz. " if rate != layout.rate else "")
        + f"Filtered to {layout.band[0]:g}-{layout.band[1]:g} Hz"
        + (f", with notches at {notches} Hz." if notches else ".")
    )


def _bad_channels(recording: Recording, settings: Cleaning) -> dict[int, str]:
    eeg = recording.data[: len(recording.names)]
    found = find_bad(eeg, settings.bad_channel_z) if settings.bad_channel_z else {}
    # A reference electrode is rightly near zero.
    bad = {r: why for r, why in found.items() if why == "too loud" or r not in recording.references}
    bad |= dict.fromkeys(recording.bad, "absent or marked bad")
    if len(bad) > settings.max_bad_share * len(eeg):
        raise Unusable(
            f"{len(bad)} of {len(eeg)} channels are flat, absent or far out in amplitude "
            "(`eeg.cleaning.max_bad_share`)"
        )
    return dict(sorted(bad.items()))


def _rereference(recording: Recording, layout: EegLayout, settings: Cleaning) -> list[str]:
    eeg = recording.data[: len(recording.names)]
    if settings.reference == "recorded":
        return []
    if rows := recording.references:
        eeg -= eeg[rows].mean(0)
        return [f"Referenced to {', '.join(recording.names[row] for row in rows)}."]
    if layout.system == "bipolar" or len(eeg) < 3:
        return ["Kept the recorded reference: an average needs three or more single electrodes."]
    eeg -= eeg.mean(0)
    return ["Referenced to the average."]
