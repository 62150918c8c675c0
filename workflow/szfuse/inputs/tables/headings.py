"""Columns named by heading or by pattern."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from szfuse.config.base import suggest
from szfuse.errors import UserError


def matching(patterns: Iterable[str], headings: Sequence[str]) -> set[str]:
    """The headings that the given names or patterns stand for. Each must match something."""
    known, found = set(headings), set()
    for pattern in patterns:
        hits = {pattern} & known or {name for name in headings if fnmatchcase(name, pattern)}
        if not hits:
            raise UserError(f"it has no column '{pattern}'. {suggest(pattern, headings)}")
        found |= hits
    return found
