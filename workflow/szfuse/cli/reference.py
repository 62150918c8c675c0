"""Prints the reference of settings, from their classes and the docstring under each field."""

import ast
import inspect
import json
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, Literal, get_args, get_origin

from pydantic_core import to_jsonable_python

from szfuse.config.base import Settings
from szfuse.config.params import Params
from szfuse.config.study import Study
from szfuse.models.registry import MODELS, settings_class

INTRODUCTION = """\
# Settings

Every key of `params.yaml`, generated from the schema. An unknown key is an error. Each study under
`studies` is a [Study](#study). Defaults are those of the `compact` preset.
"""


def reference() -> str:
    lines = [INTRODUCTION, "| Model | Settings |", "|---|---|"]
    lines += [f"| `{kind}` | {_link(settings_class(kind))} |" for kind in MODELS]
    waiting: list[type[Settings]] = [Params, Study, *map(settings_class, MODELS)]
    done = set()
    while waiting:
        if (group := waiting.pop(0)) not in done:
            done.add(group)
            lines += _section(group)
            nested = [g for field in group.model_fields.values() for g in _groups(field.annotation)]
            waiting = [*nested, *_bases(group), *waiting]
    return "\n".join(lines) + "\n"


def _section(group: type[Settings]) -> Iterator[str]:
    yield f"\n## {group.__name__}\n"
    yield " ".join((group.__doc__ or "").split("\n\n")[0].split())
    if bases := _bases(group):
        yield f"Also every key of {' and '.join(map(_link, bases))}."
        if changed := _changed_defaults(group):
            yield f"Its own defaults: {', '.join(changed)}."
    if described := _docstrings(group):
        yield "\n| Key | Default | Meaning |\n|---|---|---|"
    for name, text in described.items():
        field = group.model_fields[name]
        choices = ", ".join(f"`{value}`" for value in _choices(field.annotation))
        notes = [text, *([f"Choices: {choices}."] if choices and "`" not in text else [])]
        notes += [f"See {_link(nested)}." for nested in _groups(field.annotation)]
        default = "required" if field.is_required() else _shown(_default(group, name))
        yield f"| `{name}` | {default} | {' '.join(notes)} |"


def _docstrings(group: type[Settings]) -> dict[str, str]:
    (definition,) = ast.parse(inspect.getsource(group)).body
    assert isinstance(definition, ast.ClassDef)
    texts = {}
    for statement, after in pairwise([*definition.body, None]):
        if (
            isinstance(statement, ast.AnnAssign)
            and (name := ast.unparse(statement.target)) in group.model_fields
        ):
            text = ast.literal_eval(after.value) if isinstance(after, ast.Expr) else ""
            texts[name] = " ".join(text.split())
    return texts


def _default(group: type[Settings], name: str) -> Any:
    default = group.model_fields[name].get_default(call_default_factory=True)
    return getattr(group, "COMPACT", {}).get(name, default)


def _changed_defaults(group: type[Settings]) -> list[str]:
    inherited = {name: _default(base, name) for base in _bases(group) for name in base.model_fields}
    own = {name: _default(group, name) for name in inherited if name not in _docstrings(group)}
    return [f"`{name}` {_shown(value)}" for name, value in own.items() if value != inherited[name]]


def _shown(value: Any) -> str:
    if isinstance(value, Settings):
        value = value.model_dump(exclude_defaults=True)
    return f"`{json.dumps(to_jsonable_python(value), ensure_ascii=False)}`"


def _bases(group: type[Settings]) -> list[type[Settings]]:
    return [base for base in group.__bases__ if issubclass(base, Settings) and base.model_fields]


def _groups(annotation: Any) -> list[type[Settings]]:
    if get_origin(annotation) is None and isinstance(annotation, type):
        return [annotation] if issubclass(annotation, Settings) else []
    return [*_groups(part) for part in get_args(annotation)]


def _choices(annotation: Any) -> list[Any]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return list(dict.fromkeys([*_choices(part) for part in get_args(annotation)]))


def _link(group: type[Settings]) -> str:
    return f"[{group.__name__}](#{group.__name__.lower()})"


if __name__ == "__main__":
    print(reference(), end="")
