"""A job of the plan, and how its key is made."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from szfuse.config.base import Settings
from szfuse.store.code import code_of
from szfuse.store.keys import key_of
from szfuse.store.memo import Memo
from szfuse.store.seals import SEAL

STATE = Path(".szfuse")
"""A project's private working files. Deleting them loses only time."""
PLAN = STATE / "plan"

CODE = {
    "sentiment": "szfuse.features.sentiment_job",
    "export": "szfuse.features.export",
    "cohort": "szfuse.evaluation.assemble",
    "fit": "szfuse.evaluation.fitting",
    "transfer": "szfuse.scoring.transfer",
    "analyse": "szfuse.explain.analyse",
    "summarise": "szfuse.report.summary_job",
    "report": "szfuse.report.pages_job",
}


class Keyed(NamedTuple):
    key: str
    ingredients: dict[str, str]
    """A hash of each thing that the key covers, to say why a job must run."""
    versions: dict[str, str]


def keyed(
    rule: str, memo: Memo, settings: Any, inputs: Any, code: list[str] | None = None
) -> Keyed:
    own, versions = code_of([CODE[rule], *(code or [])], memo)
    ingredients = {
        "settings": key_of(settings),
        "inputs": key_of(inputs),
        "code": own,
        "libraries": key_of(versions),
    }
    return Keyed(key_of(rule, ingredients), ingredients, versions)


@dataclass
class Job:
    study: str
    rule: str
    title: str
    """Readable, unique in its study, and free of people's ids."""
    keyed: Keyed | None = None
    """None for a job whose declared output is only a stamp."""
    spec: Settings | None = None
    needs: list[Job] = field(default_factory=list)
    weight: float = 1
    """The work that it stands for, in rough seconds, for the progress bar."""
    large: bool = False
    """Whether it should have every core."""

    @property
    def name(self) -> str:
        return f"{self.title}-{self.key}" if self.keyed else self.title

    @property
    def key(self) -> str:
        return self.keyed.key if self.keyed else ""

    @property
    def folder(self) -> str:
        place = "checkpoints" if self.rule in ("fit", "train") else "stages"
        return f"results/{self.study}/{place}/{self.rule}/{self.name}"

    @property
    def output(self) -> str:
        """What the job's rule declares."""
        if self.keyed:
            return f"{self.folder}/{SEAL}"
        return f"{PLAN}/{self.study}/{self.rule}/{self.name}.done"

    @property
    def log(self) -> Path:
        return STATE / "logs" / self.study / f"{self.name}.log"
