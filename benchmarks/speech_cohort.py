"""A simulated cohort of the speech paper's size, for timing its features. It takes 3.7 GB of disk.

In the folder, `szfuse run --until recordings` computes the features and log-Mel images alone.
"""

from __future__ import annotations

import sys
from pathlib import Path

import numpy as np
import soundfile
import soxr

from szfuse.datasets.simulate import invent_people, write_participants
from szfuse.datasets.simulated_voices import RATE, TASKS, Speaker, speak

SAVED_RATE = 44100
PARAMS = """\
run: [voices]
studies:
  voices:
    participants: {file: participants.tsv, id: participant_id}
    target: {column: group, positive: schizophrenia}
    speech: {files: "speech/{id}_{task}.wav"}
    models:
      resnet18: {pretrained: false}
"""


def study(folder: Path, people: int = 230, seconds: float = 60) -> None:
    """Every recording is one voice, rotated in time: quick to write, and as costly to describe."""
    raw = folder / "data" / "raw" / "voices"
    (raw / "speech").mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(0)
    voice = soxr.resample(speak(Speaker.draw(True, rng), 0, seconds, rng), RATE, SAVED_RATE)
    voice = (2**15 * (voice + rng.normal(0, 1e-3, len(voice)))).astype(np.int16)
    table = invent_people(people, rng)
    write_participants(raw, table)
    names = [f"{person}_{task}.wav" for person in table["id"] for task in TASKS]
    for number, name in enumerate(names):
        soundfile.write(raw / "speech" / name, np.roll(voice, 101 * number), SAVED_RATE)
    (folder / "params.yaml").write_text(PARAMS)


if __name__ == "__main__":
    study(Path(sys.argv[1]))
