"""Reading `params.yaml`."""

from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError, model_validator
from ruamel.yaml import YAML, YAMLError

from szfuse.config.base import Settings, suggest
from szfuse.config.study import Name, Study
from szfuse.errors import UserError


class Params(Settings):
    """The whole file. A study is checked when it is used, so a draft does not stop the others."""

    run: tuple[Name, ...]
    """The studies that are built by default."""
    studies: dict[Name, dict[str, Any]] = Field(min_length=1)
    """The studies by name. Each has its inputs in `data/raw/<name>/`."""

    @model_validator(mode="after")
    def _run_names_studies(self) -> Params:
        for name in self.run:
            if name not in self.studies:
                raise ValueError(f"run: there is no study '{name}'. {suggest(name, self.studies)}")
        return self

    def study(self, name: str) -> Study:
        if name not in self.studies:
            raise UserError(f"params.yaml has no study '{name}'. {suggest(name, self.studies)}")
        return validated(Study, self.studies[name], f"studies.{name}")


def load_params(path: Path = Path("params.yaml")) -> Params:
    """The file is YAML 1.2, as DVC reads it: `1e-05` is a number, and `no` is text."""
    if not path.is_file():
        raise UserError(
            f"There is no {path} in this folder. Go to the project's folder, "
            "or make a project with `szfuse init`."
        )
    try:
        values = YAML(typ="safe").load(path)
    except (YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else str(path)
        raise UserError(
            f"{place}: {getattr(error, 'problem', None) or error}. Indent with spaces, give each key "
            "once, put patterns with braces in quotes, and save the file as UTF-8."
        ) from None
    return validated(Params, values or {}, "")


def validated[S: Settings](kind: type[S], values: Any, place: str) -> S:
    """Settings from values, or every fault with its place in the file."""
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise UserError(*(_describe(fault, place) for fault in error.errors())) from None


def _describe(fault: Any, place: str) -> str:
    steps = [str(step) for step in fault["loc"] if not set(str(step)) & set("<[")]
    where = ".".join(filter(None, [place, *steps]))
    if fault["type"] == "missing":
        cause = "this key is required. Add it"
    elif fault["type"] == "value_error":
        cause = str(fault["ctx"]["error"])
    elif fault["type"] == "string_pattern_mismatch":
        cause = "a name may hold only letters, digits, - and _. Rename it"
    elif fault["type"] == "tuple_type":
        cause = f"a list is needed. Write [{fault['input']}]"
    else:
        cause = f"{fault['msg'].replace('Input', 'the value', 1)}, not {str(fault['input'])[:60]!r}"
    return f"params.yaml{', ' if where else ''}{where}: {cause}{'' if cause[-1] in '.?' else '.'}"
