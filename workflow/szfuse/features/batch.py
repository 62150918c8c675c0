"""Running the steps over recordings, skipping what is already stored."""

import logging
import time
from collections import defaultdict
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
    problems, spent = Problems(), defaultdict[str, float](float)
    for recording in job.recordings:
        with problems.collected(str(Path(job.raw, recording.file))):
            _run_steps(recording, job, spent)
    for step, seconds in spent.items():
        logging.getLogger(__name__).info("step %s took %.1f s of CPU", step, seconds)
    problems.stop_if_any()


def _run_steps(recording: Recording, job: BatchJob, spent: dict[str, float]) -> None:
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
        step, start = STEPS[shelf.step], time.process_time()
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
        spent[shelf.step] += time.process_time() - start
