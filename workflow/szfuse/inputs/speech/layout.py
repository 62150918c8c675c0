"""One rate and one ceiling for a study, so that an empty band cannot give away the recorder."""

from collections.abc import Iterable, Mapping
from typing import Any

from szfuse.config.speech import Speech, SpeechLayout

# Resamplers and telephone lines roll off before their nominal limit: 3,400 Hz of 4,000.
FLAT_SHARE = 0.85


def settle(headers: Iterable[Mapping[str, Any]], settings: Speech) -> SpeechLayout:
    """The layout that all these recordings support. Those too short to be used have no say."""
    shortest = settings.features.min_seconds
    held = [header["bandwidth_hz"] for header in headers if header["seconds"] >= shortest]
    common = round(FLAT_SHARE * min([settings.rate / 2, *held]))
    return SpeechLayout(rate=settings.rate, ceiling_hz=settings.ceiling_hz or common)
