"""Registries name code as `module:name`, so that a job imports only what it runs."""

from importlib import import_module
from typing import Any


def lookup(reference: str) -> Any:
    """The object that a `module:name` string names."""
    module, name = reference.split(":")
    return getattr(import_module(module), name)
