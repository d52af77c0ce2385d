"""A command as it must be typed, so that a shell hands on each of its words unchanged."""

import os
import re
import shlex
from collections.abc import Iterable
from subprocess import list2cmdline
from typing import Literal

Shell = Literal["sh", "cmd", "PowerShell"]
SHELLS: tuple[Shell, ...] = ("cmd", "PowerShell") if os.name == "nt" else ("sh",)

_PLAIN = re.compile(r"[\w/.:=+-]+")
_SPECIAL_IN_QUOTES = {
    "sh": re.compile(r'["$`!\\]'),
    "cmd": re.compile(r'["%!]|\\$'),
    "PowerShell": re.compile(r'["$`“”„]'),
}


def as_typed(words: Iterable[str], shell: Shell = SHELLS[0]) -> str:
    """Double quotes are used wherever they do, since all three shells know them."""
    return " ".join(_quoted(word, shell) for word in words)


def _quoted(word: str, shell: Shell) -> str:
    if _PLAIN.fullmatch(word if shell == "sh" else word.replace("\\", "/")):
        return word
    if not _SPECIAL_IN_QUOTES[shell].search(word):
        return f'"{word}"'
    if shell == "sh":
        return shlex.quote(word)
    if shell == "PowerShell":
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
    # cmd heeds a caret only outside of quotes, so it must not see the program's quotes as such.
    return re.sub(r'["%!^&|<>()]', r"^\g<0>", list2cmdline([word]))
