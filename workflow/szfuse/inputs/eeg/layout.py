"""The one rate, band and list of channels that a study's recordings are brought to."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from szfuse.config.base import suggest
from szfuse.config.eeg import NYQUIST_SHARE, Eeg, EegLayout, System
from szfuse.errors import UserError
from szfuse.inputs.eeg.channels import canonical, in_order
from szfuse.inputs.eeg.stretch import excess

Headers = list[dict[str, Any]]

DEFAULT_RATE = 128.0
# A recording below these marks may be left out, if few others are. One above them never is.
ENOUGH_BAND = (5.0, 30.0)
ENOUGH_CHANNELS = 16
ENOUGH_SHARE = 0.75


def settle(headers: Headers, settings: Eeg) -> EegLayout:
    """What all recordings support, but for a few poor ones, which the reader will then refuse."""
    if not headers:
        raise UserError("no EEG file can be read. Mend the files, or the pattern in `eeg.files`")
    systems = Counter(header["system"] for header in headers)
    system = max(sorted(systems), key=lambda name: systems[name])
    headers = [header for header in headers if header["system"] == system]
    headers = _without_few(headers, lambda h: h["seconds"] < settings.cleaning.min_seconds, True)
    low, high = max(settings.band[0], ENOUGH_BAND[0]), min(settings.band[1], ENOUGH_BAND[1])
    headers = _without_few(headers, lambda h: h["band"][0] > low or h["band"][1] < high)
    headers, channels = (_named if settings.channels else _shared)(headers, settings, system)
    reasons = [excess(h["seconds"], h["rate"], len(channels), settings.cleaning) for h in headers]
    if all(reasons):
        raise UserError(f"no recording can be used. For one, {reasons[0]}")

    high = min(settings.band[1], *(header["band"][1] for header in headers))
    low = max(settings.band[0], *(header["band"][0] for header in headers))
    wished = settings.rate or max(DEFAULT_RATE, round(high / NYQUIST_SHARE + 0.499))
    rate = min(wished, *(header["rate"] for header in headers))
    high = min(high, round(NYQUIST_SHARE * rate, 3))
    if high - low < 1:
        raise UserError(
            f"the EEG files' rates and filters leave no band between {low:g} and {high:g} Hz. "
            "Widen `eeg.band`, or leave out the recordings that were filtered most"
        )
    ordered = tuple(in_order(channels, system))
    return EegLayout(rate=rate, band=(low, high), channels=ordered, system=system)


def _few(headers: Headers) -> int:
    """How many recordings count as odd ones: a tenth, or one of three or more."""
    return max(len(headers) // 10, len(headers) >= 3)


def _without_few(
    headers: Headers, poor: Callable[[dict[str, Any]], bool], however_many: bool = False
) -> Headers:
    rest = [header for header in headers if not poor(header)]
    return rest if rest and (however_many or len(headers) - len(rest) <= _few(headers)) else headers


def _shared(headers: Headers, settings: Eeg, system: System) -> tuple[Headers, set[str]]:
    counts = Counter([*header["channels"] for header in headers])
    usual = {name for name, count in counts.items() if count >= len(headers) - _few(headers)}
    enough = min(ENOUGH_CHANNELS, ENOUGH_SHARE * len(usual))
    headers = _without_few(headers, lambda h: len(usual.intersection(h["channels"])) < enough)
    shared = set.intersection(*(set(header["channels"]) for header in headers))
    if not shared:
        raise UserError(
            "the EEG files have no channel in common. Name the channels to use in "
            "`eeg.channels`, or translate the labels with `eeg.rename`"
        )
    return headers, shared


def _named(headers: Headers, settings: Eeg, system: System) -> tuple[Headers, set[str]]:
    names = {canonical(label, system) for label in settings.channels or ()}
    offers = [{*header["channels"], *header["ears"]} for header in headers]
    known = set.union(*offers)
    if unknown := sorted(names - known):
        advice = suggest(unknown[0], in_order(known, system))
        raise UserError(f"`eeg.channels` names '{unknown[0]}', which no file has. {advice}")
    if settings.cleaning.interpolate_missing:
        return headers, names
    return [h for h, offer in zip(headers, offers, strict=True) if names <= offer] or headers, names
