"""The RAVDESS voices as a study, with sex as the target: does the speech path learn from real voices?

RAVDESS is by Livingstone and Russo, doi:10.1371/journal.pone.0196391. It has no clinical label.
"""

import shutil
import sys
from pathlib import Path

from benchmarks.harness import real_data

EMOTIONS = {"01": "neutral", "03": "happy", "04": "sad"}
PARAMS = """\
run: [ravdess]
studies:
  ravdess:
    participants: {file: participants.csv, id: id}
    target: {column: sex, positive: female}
    speech: {files: "speech/{id}_{task}.wav"}
    models:
      acoustic: {}
      resnet18_mfcc: {}
"""


def study(folder: Path) -> None:
    """Write `params.yaml` and `data/raw/ravdess/` from `$SZFUSE_TEST_DATA/ravdess`."""
    raw = folder / "data" / "raw" / "ravdess"
    (raw / "speech").mkdir(parents=True, exist_ok=True)
    source = real_data() / "ravdess"
    rows = ["id,sex"]
    for actor in range(1, 25):
        rows.append(f"actor{actor:02},{'male' if actor % 2 else 'female'}")
        for code, emotion in EMOTIONS.items():
            original = source / f"Actor_{actor:02}" / f"03-01-{code}-01-01-01-{actor:02}.wav"
            shutil.copyfile(original, raw / "speech" / f"actor{actor:02}_{emotion}.wav")
    (raw / "participants.csv").write_text("\n".join(rows) + "\n")
    (folder / "params.yaml").write_text(PARAMS)


if __name__ == "__main__":
    study(Path(sys.argv[1]))
