"""Faults that users can mend. They are shown as a message, never as a traceback."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager


class UserError(Exception):
    """A fault in the settings or the inputs. The message gives the place, the cause and the remedy."""

    def __str__(self) -> str:
        return "\n".join(map(str, self.args))


class Unusable(UserError):
    """One recording cannot be used, so the study goes on without it.

    The message is the reason alone: callers know the file, and no header text belongs in it.
    """


class Problems:
    """Collects faults, so that users see all of them at once."""

    def __init__(self) -> None:
        self.found: list[str] = []

    def add(self, message: str) -> None:
        if message not in self.found:
            self.found.append(message)

    @contextmanager
    def collected(self, place: str = "") -> Iterator[None]:
        """Note a fault in the block and go on after it."""
        try:
            yield
        except UserError as error:
            for message in error.args:
                self.add(message if place in message else f"{place}: {message}")

    def stop_if_any(self) -> None:
        if self.found:
            raise UserError(*self.found)


def explain_failure(error: UserError | OSError) -> str:
    """The message for a fault of the inputs or of the machine."""
    if isinstance(error, UserError):
        return str(error)
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full. Free some space and run the same command; finished work is kept."
    place = f"{error.filename}: " if error.filename else ""
    return f"{place}{error.strerror or error}. Mend that and run the same command."
