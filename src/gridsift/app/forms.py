"""A form is a command: its fields are the command's options, and its mistakes the command's."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from gridsift.app.commands import Option, Said
from gridsift.core.language import Text

ROLES = {
    "ignore": Text("Leave out"),
    "use": Text("Use"),
    "pin": Text("Must be selected"),
    "nominal": Text("Codes, not numbers"),
    "group": Text("Names the unit"),
    "time": Text("Order in time"),
    "compare": Text("Today's verdicts"),
}
"""The options that name a column. The field ``role:COLUMN`` holds one of them."""

_PAIRS = ("weight", "column")
"""The options of the form NAME=VALUE. Each has a field such as ``weight:NAME``."""

_NAMED = re.compile(r"(?:(?<![\w-])--|`)([a-z][a-z_-]*)")  # as an option, or as a setting


def option_words(options: Iterable[Option], values: Mapping[str, str]) -> list[str]:
    """The words for what was entered, in an order that does not depend on the page."""
    words = []
    for option in options:
        flag = f"--{option.name}"
        for given in _given(option, values):
            if option.is_flag:
                words.append(flag)
            elif option.nargs > 1:  # what is missing or too much is the command's to refuse
                parts = re.split(r"[\s,，]+", given, maxsplit=option.nargs - 1)
                words += [flag, *parts, *[""] * (option.nargs - len(parts))]
            else:
                words += [f"{flag}={given}"] if given.startswith("-") else [flag, given]
    return words


def _given(option: Option, values: Mapping[str, str]) -> Iterator[str]:
    typed = values.get(option.name, "")
    several = (
        re.split("[,，、;；]", typed) if option.multiple and option.name != "compare" else [typed]
    )
    # A name that was picked from a list must keep its spaces.
    yield from (
        each if option.name in ("target", "sheet") else each.strip()
        for each in several
        if each.strip()
    )
    for key, value in sorted(values.items()):
        prefix, colon, name = key.partition(":")
        if prefix == "role" and value == option.name and value in ROLES:
            yield name
        elif colon and prefix == option.name and prefix in _PAIRS and value.strip():
            yield f"{name}={value.strip()}"


@dataclass
class Form:
    """What a template needs to show a form. It asks for each field once, and then for the rest."""

    options: Sequence[Option]
    values: dict[str, str]
    error: Said | None = None
    _shown: set[str] = field(default_factory=set)
    _told: bool = False

    def take(self, name: str) -> Option:
        self._shown.add(name)
        return next(option for option in self.options if option.name == name)

    def rest(self, *without: Collection[str]) -> list[str]:
        left_out = self._shown.union(*without)
        return [option.name for option in self.options if option.name not in left_out]

    def touches(self, names: Iterable[str]) -> bool:
        """Whether folded fields hold something that must be seen."""
        return any(self.values.get(name) or name == self.faulty for name in names)

    @cached_property
    def faulty(self) -> str | None:
        """The option that the error is about.

        That is one which it names, by preference one that was given; or else one whose value it
        quotes.
        """
        if not self.error:
            return None
        said = self.error["en"]
        given = {option.name: list(_given(option, self.values)) for option in self.options}
        names = (name.replace("_", "-") for name in _NAMED.findall(said))
        named = [name for name in names if name in given]
        quoted = [name for name in given if any(f"'{value}'" in said for value in given[name])]
        return next(iter([*filter(given.get, named), *named, *quoted]), None)

    def error_at(self, *names: str) -> Said | None:
        """The error, if it belongs here. With no names, if no field has shown it."""
        if self._told or (names and self.faulty not in names):
            return None
        self._told = True
        return self.error
