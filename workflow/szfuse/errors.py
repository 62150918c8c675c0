"""Faults that users can mend. They are shown as a message, never as a traceback."""


class UserError(Exception):
    """A fault in the settings or the inputs. The message gives the place, the cause and the remedy."""


class Unusable(UserError):
    """One recording cannot be used, so the study goes on without it.

    The message is the reason alone: callers know the file, and no header text belongs in it.
    """
