"""What gridsift tells its user, in both of its languages."""

from typing import Literal

from msgspec import Struct

Language = Literal["en", "zh"]


class Text(Struct, frozen=True):
    """The same words in English and in Chinese."""

    en: str
    zh: str

    def say(self, lang: Language) -> str:
        return self.zh if lang == "zh" else self.en


class Finding(Struct, frozen=True):
    """Something about the input or the result that its reader should know.

    ``kind`` is a stable name for programs. A ``serious`` finding is a reason to doubt the result.
    """

    kind: str
    message: Text
    columns: tuple[str, ...] = ()
    serious: bool = False
