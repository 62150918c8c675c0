"""The last step: copy keyed results to their fixed names, where they differ."""

from __future__ import annotations

import shutil
from pathlib import Path

from szfuse.config.jobs import PublishJob
from szfuse.store.atomic import atomic, remove
from szfuse.store.memo import Memo
from szfuse.store.seals import SEAL
from szfuse.store.text import read_json, write_json

FOLDERS = ("features", "tensors", "checkpoints", "stages", "models", "figures", "tables", "plots")
"""DVC needs each to exist, even if it is empty."""
PUBLISHED = ("features/*.parquet", "models/**/*", "figures/*", "tables/*", "plots/*")
UNPUBLISHED = "exact/"


def differences(job: PublishJob, memo: Memo) -> tuple[dict[Path, Path], list[Path]]:
    """The files to copy, each under its fixed name, and the published files that are outdated."""
    results = Path(job.results)
    wanted: dict[Path, Path] = {}
    for source, place in job.sources:
        names = [n for n in read_json(Path(source, SEAL))["files"] if not n.startswith(UNPUBLISHED)]
        names += [SEAL] if place.startswith("models/") else []
        wanted |= {results / place / name: Path(source, name) for name in names}
    present = (path for pattern in PUBLISHED for path in results.glob(pattern))
    outdated = [
        p for p in present if p.is_file() and p not in wanted and not p.name.startswith(".")
    ]
    copies = {
        target: source
        for target, source in wanted.items()
        if not target.is_file() or memo.hash(target) != memo.hash(source)
    }
    return copies, outdated


def is_published(job: PublishJob, memo: Memo) -> bool:
    return all(Path(job.results, name).is_dir() for name in FOLDERS) and not any(
        differences(job, memo)
    )


def publish(job: PublishJob) -> None:
    results = Path(job.results)
    copies, outdated = differences(job, Memo())
    for target, source in copies.items():
        with atomic(target) as draft:
            shutil.copyfile(source, draft)
    for path in outdated:
        remove(path)
    for folder in sorted(results.glob("models/**/"), reverse=True):
        if not any(folder.iterdir()):
            folder.rmdir()
    for name in FOLDERS:
        (results / name).mkdir(exist_ok=True)
    write_json(Path(job.record), job.ingredients)
