"""From the labels that recorders write to one name, kind and order for each channel."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from szfuse.config.eeg import System

Kind = Literal["10-20", "bipolar", "numbered", "ear", "eog", "ecg", "other"]

# The rows of the 10-05 system, from front to back. Rows at one level are joined by a slash.
LEVELS = "Fp AFp AF AFF F FFC/FFT FC/FT FCC/FTT C/T CCP/TTP CP/TP CPP/TPP P PPO PO POO O OI I"
ROWS = {
    row.upper(): (row, level)
    for level, rows in enumerate(LEVELS.split())
    for row in rows.split("/")
}
OLD_NAMES = {"T3": "T7", "T4": "T8", "T5": "P7", "T6": "P8"}
EARS = ("A1", "A2", "M1", "M2")
ELECTRODE = re.compile(r"([A-Z]+?)(Z|(?:10|[1-9])H?)")
NUMBERED = re.compile(r"([A-H]|CH|CHAN|CHANNEL|)[ _]?0*(\d+)")
REFERENCE = re.compile(
    r"[-_: /]+\(?([CV]?REF\w*|RF|C?LE|LER|LM|LINKED\w*|RE|AV[EGR]?|AA|C?AR|ORG|0V|G[12]|GND"
    r"|[AM][12]\W?[AM]?[12]?)\)?$"
)
EYES = re.compile(r"EOG|^(LOC|ROC|[LR]EYE|LO[12]|IO[12]?|SO[12])\b")


class Channel(NamedTuple):
    name: str
    """Empty unless the channel is on the head, so that no free text of a header travels on."""
    kind: Kind


def identify(labels: Sequence[str], rename: Mapping[str, str]) -> list[Channel]:
    """What each label of one file stands for. Some labels can only be told by their company."""
    renamed = {label.strip().upper(): name for label, name in rename.items()}
    texts = [_bare(renamed.get(label.strip().upper(), label)) for label in labels]
    named = [label.strip().upper() in renamed for label in labels]
    numbers = [NUMBERED.fullmatch(text) for text in texts]
    # C3 is an electrode, but beside C17 it is the third of a cap's bundle C.
    sizes = Counter(match[1] for match in numbers if match)
    bundles = {name for name, size in sizes.items() if size > 12 or name not in ("A", "C", "F")}
    channels = [
        Channel(f"{match[1].title() or 'Ch'}{match[2]}", "numbered")
        if match and match[1] in bundles and not by_user
        else _channel(text)
        for text, match, by_user in zip(texts, numbers, named, strict=True)
    ]
    pairs = [channel.name.split("-") for channel in channels if channel.kind == "bipolar"]
    if len(pairs) >= 3 and len({second for _, second in pairs}) == 1:  # one common reference
        return [
            _channel(c.name.split("-")[0].upper()) if c.kind == "bipolar" else c for c in channels
        ]
    return channels


def system_of(channels: Iterable[Channel]) -> System | None:
    """The system of a file's scalp channels. Named electrodes win over spare numbered inputs."""
    counts = Counter(channel.kind for channel in channels)
    systems: tuple[System, ...] = ("10-20", "bipolar", "numbered")
    best = systems[0] if counts["10-20"] >= 8 else max(systems, key=lambda system: counts[system])
    return best if counts[best] else None


def canonical(label: str, system: System) -> str:
    """The name of a channel that a user wrote in the settings."""
    text = _bare(label)
    if system == "numbered" and (match := NUMBERED.fullmatch(text)):
        return f"{match[1].title() or 'Ch'}{match[2]}"
    return _channel(text).name or label


def in_order(names: Iterable[str], system: System) -> list[str]:
    """From front to back and left to right, or by number."""
    if system == "numbered":
        return sorted(names, key=lambda name: (name.rstrip("0123456789"), len(name), name))
    return sorted(names, key=lambda name: ([place(part) for part in name.split("-")], name))


def place(name: str) -> tuple[int, float]:
    """An electrode's row from the front, and its steps right of the midline. Ears come last."""
    match = ELECTRODE.fullmatch(name.upper())
    if not match or match[1] not in ROWS:
        return len(ROWS), 0
    number = 0 if match[2] == "Z" else int(match[2].rstrip("H"))
    steps = (number + 1) // 2 - 0.5 * match[2].endswith("H")
    return ROWS[match[1]][1], -steps if number % 2 else steps


def _bare(label: str) -> str:
    """Upper case, without padding, the type in front or the reference behind."""
    text = re.sub(r"^EEG[-_: ]*", "", label.strip(" .\0").upper())
    return REFERENCE.sub("", text).strip(" .")


def _channel(text: str) -> Channel:
    if EYES.search(text):
        return Channel("", "eog")
    if re.search("E[CK]G", text):
        return Channel("", "ecg")
    if text in EARS:
        return Channel(text, "ear")
    names = [_electrode(part.strip(" .")) for part in re.split("[-:]", text)]
    if len(names) > 2 or not all(names):
        return Channel("", "other")
    return Channel("-".join(names), "10-20" if len(names) == 1 else "bipolar")


def _electrode(text: str) -> str:
    match = ELECTRODE.fullmatch(OLD_NAMES.get(text, text))
    if not match or match[1] not in ROWS or text in ("T1", "T2"):  # no 10-05 positions
        return ""
    return ROWS[match[1]][0] + match[2].lower()
