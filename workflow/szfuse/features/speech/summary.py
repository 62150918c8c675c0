"""The first step for speech: a recording's acoustic features, and the notes on its quality."""

import hashlib

import numpy as np

from szfuse.config.speech import SpeechFeatures
from szfuse.features.preview import preview
from szfuse.features.speech import pitch, prosody, timbre
from szfuse.features.step import Product, Source
from szfuse.inputs.speech.header import require_seconds
from szfuse.inputs.speech.reader import Voice, read_voice


def compute(source: Source, settings: SpeechFeatures) -> Product:
    """Features by name. None depends on the gain, the length, or silence at either end."""
    voice = read_voice(source.path, source.layout, source.options)
    require_seconds(voice.header["seconds"], settings.min_seconds)
    track = pitch.track(voice.samples, voice.rate, settings.min_pitch_hz, settings.max_pitch_hz)
    speech = prosody.sounding(track)
    spectra = timbre.spectra(voice.samples, source.layout, settings.pre_emphasis)
    nearest = np.rint(spectra.seconds * pitch.FRAMES_PER_SECOND).astype(int)
    spoken = spectra.bands[speech.take(nearest, mode="clip")]
    features = {
        **prosody.intonation(track, speech),
        **prosody.timing(track, speech, settings.min_pause_seconds),
        **timbre.describe(spoken, spectra.centres, settings.mfccs),
    }
    above = spectra.power[spectra.hertz > source.layout.ceiling_hz].sum()
    properties = {
        "seconds": voice.header["seconds"],
        "rate": voice.header["rate"],
        "bandwidth_hz": voice.header["bandwidth_hz"],
        "level_db": np.median(track.level_db[speech]),
        "noise_db": max(np.percentile(track.level_db, 5), -120),
    }
    measures = {
        "clipped_share": voice.clipped_share,
        # No property, since a dull voice lowers it as much as a dull microphone does.
        "above_ceiling_db": 10 * np.log10(above / spectra.power.sum() + 1e-12),
        "silent_share": 1 - speech.mean(),
        "reading_seconds": prosody.reading_seconds(speech),
    }
    notes = {
        "fingerprint": hashlib.sha256(voice.samples.data).hexdigest()[:32],
        "properties": {name: round(float(value), 3) for name, value in properties.items()},
        "measures": {name: round(float(value), 5) for name, value in measures.items()},
        "actions": _actions(voice),
        "preview": preview(voice.samples, voice.rate, spectra.hertz, spectra.power, "full scale"),
    }
    return Product({name: float(value) for name, value in features.items()}, notes)


def _actions(voice: Voice) -> list[str]:
    weights = voice.header["weights"]
    used = [str(number) for number, weight in enumerate(weights, 1) if weight]
    actions = list(voice.header["damage"])
    if len(weights) > 1:
        verb = "Mixed channels" if len(used) > 1 else "Used channel"
        actions.append(f"{verb} {', '.join(used)} of {len(weights)}.")
    if min(weights) < 0:
        actions.append("Inverted a channel in opposite phase.")
    if voice.header["rate"] != voice.rate:
        actions.append(f"Resampled from {voice.header['rate']} to {voice.rate} Hz.")
    return actions
