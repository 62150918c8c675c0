"""Running the steps over recordings, skipping what is already stored."""

from __future__ import annotations

from pathlib import Path

from szfuse.config.jobs import BatchJob, Recording
from szfuse.config.lookup import lookup
from szfuse.errors import Problems, Unusable, UserError
from szfuse.features.registry import MODALITIES, STEPS
from szfuse.features.step import Product, Source
from szfuse.store.keys import hash_file
from szfuse.store.memo import Memo
from szfuse.store.products import read_array, read_notes, write_product
from szfuse.store.seals import recording_seal


def run_batch(job: BatchJob) -> None:
    problems = Problems()
    for recording in job.recordings:
        with problems.collected(str(Path(job.raw, recording.file))):
            _run_steps(recording, job)
    problems.stop_if_any()


def _run_steps(recording: Recording, job: BatchJob) -> None:
    path = Path(job.raw, recording.file)
    layout = lookup(MODALITIES[recording.modality].layout)(**job.layouts[recording.modality])
    shelves = [shelf for shelf in job.shelves if shelf.modality == recording.modality]
    first = recording_seal(shelves[0], recording.id, recording.key)
    for shelf in shelves:
        seal = recording_seal(shelf, recording.id, recording.key)
        if Memo().is_whole(seal):
            continue
        notes = {} if seal == first else read_notes(first)
        if "reason" in notes:
            write_product(seal, None, notes)
            continue
        step = STEPS[shelf.step]
        settings = lookup(f"szfuse.config.{step.settings}").model_validate(shelf.settings)
        upstream = Product(read_array(first), notes) if step.follows else None
        compute = lookup(f"szfuse.features.{step.module}:compute")
        try:
            product = compute(Source(path, layout, recording.options, upstream), settings)
            values, notes = product.values, product.notes
        except Unusable as error:
            if seal != first:
                raise
            values, notes = None, {"reason": str(error)}
        if not step.follows and hash_file(path) != recording.content:
            raise UserError("the file changed during the run. Run the same command again.")
        write_product(seal, values, notes)
