"""Checks on joins by id. Standard library only."""

from collections.abc import Sequence

from szfuse.errors import UserError
from szfuse.inputs.tables.ids import near_match

SEARCHED = 100


def refuse_near_misses(strangers: Sequence[str], absent: Sequence[str], place: str) -> None:
    """An unknown id that looks like the id of someone who has no entry is a typing error."""
    for id in strangers[:SEARCHED]:
        if near := near_match(id, absent):
            raise UserError(
                f"{place} has the id '{id}', which no participant has, and lacks '{near}'. "
                "Ids must match exactly: make them the same in both places."
            )
