"""Keeping a simulated study's raw folder up to date, without importing the simulators."""

from pathlib import Path

from szfuse.config.lookup import lookup
from szfuse.config.study import Study
from szfuse.errors import UserError
from szfuse.store.atomic import atomic
from szfuse.store.code import code_of
from szfuse.store.keys import key_of
from szfuse.store.memo import Memo

SIMULATE = "szfuse.datasets.simulate:simulate"
STAMP = "SIMULATED.txt"


def ensure_simulated(study: Study, raw: Path, memo: Memo) -> None:
    """Write the folder if the study is simulated, and the folder is absent or of other settings."""
    if study.simulate is None:
        return
    parts = {
        "eeg": bool(study.eeg),
        "speech": bool(study.speech),
        "tables": bool(study.tables),
        "visits": bool(study.visits),
    }
    key = key_of(study.simulate, parts, code_of([SIMULATE], memo))
    text = f"Every file here is simulated, and is replaced when `simulate` changes.\n{key}\n"
    if (raw / STAMP).is_file():
        if (raw / STAMP).read_text() == text:
            return
    elif raw.is_dir() and any(raw.iterdir()):
        raise UserError(
            f"{raw} holds files that szfuse did not simulate, and they are never replaced. "
            "Remove `simulate` from the study, or move the files."
        )
    with atomic(raw) as draft:
        draft.mkdir()
        lookup(SIMULATE)(draft, study.simulate, **parts)
        (draft / STAMP).write_text(text)
