"""Keys and places for the per-recording steps."""

from pathlib import Path
from typing import Any

from szfuse.config.base import Settings
from szfuse.config.jobs import Shelf
from szfuse.features.registry import MODALITIES, STEPS, study_steps
from szfuse.planning.survey import Survey
from szfuse.store.code import code_of
from szfuse.store.keys import key_of
from szfuse.store.memo import Memo


class Shelves:
    """Hands out shelves, and remembers every one that was asked for."""

    def __init__(self, found: Survey, results: Path, memo: Memo) -> None:
        self._found, self._results, self._memo = found, results, memo
        self.asked: dict[str, Shelf] = {}
        """By key, with first steps first. Two models may want one step with different settings."""
        self.ingredients: dict[str, dict[str, str]] = {}
        self.first = self.of({})

    def of(self, wanted: dict[str, Settings]) -> dict[str, Shelf]:
        """The first step of each kind of recording, then the wanted steps."""
        defaults = study_steps(self._found.study)
        firsts = [MODALITIES[name].first_step for name in self._found.study.recordings]
        shelves: dict[str, Shelf] = {}
        for name, settings in ({first: defaults[first] for first in firsts} | wanted).items():
            step = STEPS[name]
            made_of: dict[str, Any] = {
                "settings": settings,
                "layout": self._found.layouts[step.modality],
            }
            made_of["code"], made_of["libraries"] = code_of(
                [f"szfuse.features.{step.module}", "szfuse.features.batch"], self._memo
            )
            first = MODALITIES[step.modality].first_step
            made_of["inputs"] = None if name == first else shelves[first].key
            shelf = shelves[name] = Shelf(
                step=name,
                modality=step.modality,
                settings=settings.model_dump(mode="json"),
                folder=(self._results / step.folder / name).as_posix(),
                key=key_of(name, made_of),
            )
            self.asked[shelf.key] = shelf
            self.ingredients[name] = {part: key_of(value) for part, value in made_of.items()}
        return shelves
