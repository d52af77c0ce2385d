"""The error for a user's mistake."""

from collections.abc import Iterable


class InputError(ValueError):
    """A mistake that the user can mend. The message names the file, the place and the cure."""


def listing(items: Iterable[object], most: int = 8) -> str:
    """Quote the first few items for a message: ``'a', 'b', ... (3 more)``."""
    quoted = [f"'{item}'" for item in items]
    rest = f", ... ({len(quoted) - most} more)" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def counted(number: int, noun: str) -> str:
    """Say ``1 row`` or ``2,000 rows``."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
