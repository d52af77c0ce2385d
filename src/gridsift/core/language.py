"""Messages. The source has them in English, and ``locales/`` has a catalogue for each language."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self, get_args

Language = Literal["en", "zh"]
LANGUAGES: tuple[Language, ...] = get_args(Language)
LOCALES = Path(__file__).parent / "locales"


class Text:
    """A message that is put into a language only when it is said.

    The template is a literal for `str.format`, as in ``Text("{path} is empty.", path=path)``.
    Values are never read as templates, so they may hold users' text. One that is a `Text` is said
    in the same language.
    """

    __slots__ = ("_singular", "template", "values")

    def __init__(self, template: str, /, **values: Any) -> None:
        self.template, self.values = template, values
        self._singular: str | None = None

    @classmethod
    def plural(cls, one: str, many: str, n: float, /, **values: Any) -> Self:
        """A message whose English depends on the count ``n``, which both forms may name."""
        text = cls(one if n == 1 else many, n=n, **values)
        text._singular = one
        return text

    @classmethod
    def verbatim(cls, words: str) -> Self:
        """Words that are the same in every language, such as a user's own."""
        return cls("{words}", words=words)

    def say(self, lang: Language) -> str:
        template = catalogue(lang).get(self._singular or self.template, self.template)
        return template.format_map({name: say(value, lang) for name, value in self.values.items()})

    @property
    def en(self) -> str:
        return self.say("en")

    @property
    def zh(self) -> str:
        return self.say("zh")

    def __str__(self) -> str:
        return self.en

    def __repr__(self) -> str:
        return f"Text({self.en!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Text) and self.en == other.en

    def __hash__(self) -> int:
        return hash(self.en)


def say(value: Any, lang: Language) -> Any:
    """Say a `Text`, and leave any other value as it is."""
    return value.say(lang) if isinstance(value, Text) else value


def lines(texts: Iterable[Text | str]) -> Text:
    """Messages below each other."""
    parts = {f"line{i}": text for i, text in enumerate(texts)}
    return Text("\n".join(f"{{{name}}}" for name in parts), **parts)


def sentences(*texts: Text | None) -> Text:
    """Sentences one after another, spaced as the language has it. None is passed over."""
    joined, *rest = filter(None, texts)
    for text in rest:
        joined = Text("{sentence} {next_sentence}", sentence=joined, next_sentence=text)
    return joined


def listing(items: Iterable[object], most: int = 8, *, quoted: bool = True) -> Text:
    """The first few items, for a message: ``'a', 'b', ... (3 more)``."""
    everything = list(items)
    shown = [Text("'{item}'", item=item) if quoted else item for item in everything[:most]]
    joined = Text("{words}", words=shown[0] if shown else "")
    for item in shown[1:]:
        joined = Text("{items}, {item}", items=joined, item=item)
    if (more := len(everything) - most) > 0:
        return Text("{items}, ... ({more} more)", items=joined, more=more)
    return joined


@cache
def catalogue(lang: Language) -> dict[str, str]:
    """Each English template's translation. A message with a plural stands under its singular."""
    if lang == "en":
        return {}
    import polib

    entries = polib.pofile(str(LOCALES / f"{lang}.po"))
    return {e.msgid: words for e in entries if (words := e.msgstr_plural.get(0, e.msgstr))}
