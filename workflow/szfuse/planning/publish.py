"""The last step: copy keyed results to their fixed names, where they differ."""

import shutil
from contextlib import suppress
from pathlib import Path

from szfuse.config.jobs import PublishJob
from szfuse.store.atomic import atomic, remove
from szfuse.store.keys import hash_file
from szfuse.store.memo import Memo
from szfuse.store.seals import SEAL
from szfuse.store.text import read_json, write_json

FOLDERS = ("features", "tensors", "checkpoints", "stages", "models", "figures", "tables", "plots")
"""DVC needs each to exist, even if it is empty."""
PUBLISHED = ("features/*.parquet", "models/**/*", "figures/*", "tables/*", "plots/*")
UNPUBLISHED = "exact/"
SET_ASIDE = "set_aside"
"""Where files go that lay among the results but are not known to be szfuse's own."""


def differences(job: PublishJob, memo: Memo) -> tuple[dict[Path, Path], list[Path]]:
    """The files to copy, each under its fixed name, and the published files that are outdated."""
    results = Path(job.results)
    wanted: dict[Path, Path] = {}
    for source, place in job.sources:
        names = [n for n in read_json(Path(source, SEAL))["files"] if not n.startswith(UNPUBLISHED)]
        names += [SEAL] if place.startswith("models/") else []
        wanted |= {results / place / name: Path(source, name) for name in names}
    present = (*results.glob(pattern) for pattern in PUBLISHED)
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
    memo = Memo()
    copies, outdated = differences(job, memo)
    own = _ever_published(results) if outdated else set()
    for target, source in copies.items():
        with atomic(target) as draft:
            shutil.copyfile(source, draft)
    for path in outdated:
        inside, content = path.relative_to(results), memo.hash(path)
        if (inside, content) in own:
            remove(path)
            continue
        place = results / SET_ASIDE / inside
        place.parent.mkdir(parents=True, exist_ok=True)
        path.replace(place.with_stem(f"{place.stem}-{content}") if place.exists() else place)
    for folder in sorted(results.glob("models/**/"), reverse=True):
        if not any(folder.iterdir()):
            folder.rmdir()
    for name in FOLDERS:
        (results / name).mkdir(exist_ok=True)
    write_json(Path(job.record), job.ingredients)


def _ever_published(results: Path) -> set[tuple[Path, str]]:
    """The fixed name and the hash of each file that a stored artefact, of any settings, gives."""
    places = {
        seal: Path("features" if rule == "export" else "")
        for rule in ("summarise", "report", "export")
        for seal in results.glob(f"stages/{rule}/*/{SEAL}")
    }
    for seal in results.glob(f"checkpoints/*/*/final/{SEAL}"):
        places[seal] = Path("models", seal.parents[1].name.partition(".")[0])
    own = set()
    for seal, place in places.items():
        with suppress(ValueError, KeyError):
            files = read_json(seal)["files"] | {SEAL: hash_file(seal)}
            own |= {(place / name, content) for name, content in files.items()}
    return own
