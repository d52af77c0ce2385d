"""The error for a user's mistake, and the words that messages share."""

from collections.abc import Iterable


class InputError(ValueError):
    """A mistake that the user can mend. The message names the file, the place and the cure."""


def listing(items: Iterable[object], most: int = 8) -> str:
    """Quote the first few items for a message: ``'a', 'b', ... (3 more)``."""
    quoted = [f"'{item}'" for item in items]
    rest = f", ... ({len(quoted) - most} more)" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def counted(n: float, noun: str, plural: str = "") -> str:
    """An English count, such as ``1 row`` or ``2,000 rows``."""
    return f"{round(n):,} {noun if round(n) == 1 else plural or noun + 's'}"
