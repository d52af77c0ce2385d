"""A form is a command: its fields are the command's options, and its mistakes the command's."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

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

_FLAG = re.compile(r"(?<![\w-])--([a-z][a-z-]*)")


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

    @property
    def faulty(self) -> str | None:
        """The option that the error is about: of those that it names, one that was given."""
        if not self.error:
            return None
        known = {option.name: option for option in self.options}
        named = [name for name in _FLAG.findall(self.error["en"]) if name in known]
        named += [name.replace("_", "-") for name in re.findall(r"`(\w+)", self.error["en"])]
        named = [name for name in named if name in known]
        given = [name for name in named if any(_given(known[name], self.values))]
        return next(iter(given or named), None)

    def error_at(self, *names: str) -> Said | None:
        """The error, if it belongs here. With no names, if no field has shown it."""
        if self._told or (names and self.faulty not in names):
            return None
        self._told = True
        return self.error
