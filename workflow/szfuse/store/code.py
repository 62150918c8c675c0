"""The code and the libraries that a step depends on, found from its imports."""

import ast
import sys
from functools import cache
from importlib import metadata
from pathlib import Path

from szfuse.store.keys import key_of
from szfuse.store.memo import Memo

PACKAGE = Path(__file__).parents[1]
DISTRIBUTIONS = {"sklearn": "scikit-learn", "pywt": "pywavelets", "imblearn": "imbalanced-learn"}
UNKEYED_LIBRARIES = {"szfuse", "pydantic", "rich", "ruamel", *sys.stdlib_module_names}


def code_of(references: list[str], memo: Memo) -> tuple[str, dict[str, str]]:
    """A key for these modules and all that they import, and the versions of the libraries used.

    Settings and registries are left out: what they decide is keyed by value.
    """
    hashes: dict[str, object] = {}
    libraries: set[str] = set()
    waiting = [reference.split(":")[0] for reference in references]
    while waiting:
        module = waiting.pop()
        if module in hashes or not (path := _keyed_file(module)):
            continue
        hashes[module], imports = memo.of_file("code", path, _parse)
        waiting += [name for name in imports if name.startswith("szfuse.")]
        libraries |= {name.partition(".")[0] for name in imports}
        if any(name.startswith("jinja2") for name in imports):
            templates = sorted(path.parent.glob("templates/*"))
            hashes["templates"] = [memo.of_file("text", file, _hash_text) for file in templates]
    versions = {name: _version(name) for name in sorted(libraries - UNKEYED_LIBRARIES)}
    return key_of(hashes), {name: version for name, version in versions.items() if version}


@cache
def _keyed_file(module: str) -> Path | None:
    if module.startswith("szfuse.config.") or module.endswith(".registry"):
        return None
    path = PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")
    return path if path.is_file() else None


def _parse(path: Path) -> tuple[str, list[str]]:
    """A hash of the code without its comments and docstrings, and the names that it imports."""
    tree = ast.parse(path.read_bytes())
    imports = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            imports += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [statement for statement in node.body if not _is_docstring(statement)]
    # Field by field, since `ast.dump` and `ast.unparse` change between versions of Python.
    return key_of(_plain(tree)), sorted(set(imports))


def _plain(node: object) -> object:
    if isinstance(node, ast.AST):
        fields = {name: _plain(v) for name, v in ast.iter_fields(node) if v not in (None, [])}
        return [type(node).__name__, fields]
    return [_plain(item) for item in node] if isinstance(node, list) else repr(node)


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _hash_text(path: Path) -> str:
    """Line ends do not count."""
    return key_of(path.read_text(encoding="utf-8"))


@cache
def _version(library: str) -> str | None:
    """The release, without a build tag such as `+cpu`. Extras that are not installed have none."""
    try:
        return metadata.version(DISTRIBUTIONS.get(library, library)).partition("+")[0]
    except metadata.PackageNotFoundError:
        return None
