"""What the workbench knows of the command line, which lies above it and hands this down."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from gridsift.core.language import LANGUAGES, Text, say

Said = dict[str, str]
"""A message in each language."""


class Option(NamedTuple):
    """An option of a command, and so a field of its form. ``name`` lacks the two hyphens."""

    name: str
    help: Text
    choices: tuple[str, ...]
    is_flag: bool
    multiple: bool
    nargs: int


class CommandLine(NamedTuple):
    """``program`` runs the words that follow it, and prints an `Event` to a line."""

    program: Sequence[str]
    options: Mapping[str, Sequence[Option]]


class Event(Struct):
    kind: Literal["progress", "compiling", "note", "caution", "result", "error"]
    text: Said
    done: int = 0
    total: int = 0


def in_both_languages(text: Text | str) -> Said:
    return {lang: say(text, lang) for lang in LANGUAGES}
