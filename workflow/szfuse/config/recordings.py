"""What the settings of every kind of recording share."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

from pydantic import Field, field_validator

from szfuse.config.base import Settings


class Recordings(Settings):
    """Where one kind of recording is found."""

    files: str
    """A pattern under the raw folder, with `{id}` and optionally `{task}`, `{date}` and `*`."""
    tasks: tuple[str, ...] | None = None
    """The tasks to use. By default, all that the pattern finds."""
    max_age_days: int = Field(90, ge=0)
    """In a study of visits, how long a recording stays an input."""

    @field_validator("files")
    @classmethod
    def _names_the_person(cls, pattern: str) -> str:
        pattern = pattern.replace("\\", "/")
        if "{id}" not in pattern:
            raise ValueError("the pattern needs {id}, to tell whose file it is: 'eeg/{id}.edf'")
        if PurePosixPath(pattern).is_absolute() or ".." in PurePosixPath(pattern).parts:
            raise ValueError("the pattern must stay inside the study's raw folder")
        return pattern.removeprefix("./")

    def person_columns(self) -> list[str]:
        """The participants columns that `reading_options` looks at, beside the site."""
        return []

    def reading_options(self, site: str | None, person: Mapping[str, Any]) -> dict[str, Any]:
        """What the reader must be told about one person's files. It enters their keys."""
        return {}
