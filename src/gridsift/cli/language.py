"""The language of a run, and the help pages in it.

Help stands in the source as plain ``help=`` strings and docstrings, which the catalogue translates.
"""

from collections.abc import Callable, Sequence
from typing import Any

import click

from gridsift.core.language import LANGUAGES, Language, Text, catalogue

Command = Callable[..., None]

_OPTION_COLUMN = 30  # the widest that click makes it


def lang_option(**how: Any) -> Callable[[Command], Command]:
    choice = click.Choice(LANGUAGES, case_sensitive=False)
    return click.option("--lang", type=choice, help="English or Chinese.", **how)


@click.command(add_help_option=False)
@lang_option(envvar="GRIDSIFT_LANG")
def _lang_only() -> None:
    pass


def choose_language(ctx: click.Context, words: list[str]) -> None:
    """Find ``--lang`` before anything else is parsed, so that a mistake can be told in it."""
    found = _lang_only.make_context(
        None, list(words), resilient_parsing=True, ignore_unknown_options=True
    )
    ctx.meta["lang"] = found.params["lang"] or "en"


class TextOption(click.Option):
    """An option whose help has values in it."""

    def __init__(self, names: Sequence[str], help: Text, **how: Any) -> None:
        super().__init__(names, help=help.en, **how)
        self.text = help


def help_of(option: click.Option) -> Text:
    return option.text if isinstance(option, TextOption) else Text(str(option.help))


def help_page(ctx: click.Context) -> str:
    command, lang, page = ctx.command, ctx.meta["lang"], ctx.make_formatter()
    usage = " ".join(command.collect_usage_pieces(ctx))
    page.write_usage(ctx.command_path, usage, Text("Usage: ").say(lang))
    if lang == "zh":  # click counts characters, and these are twice as wide
        page.width = (page.width + _OPTION_COLUMN) // 2
    page.write_paragraph()
    with page.indentation():
        page.write_text("\n\n".join(_paragraphs(command, lang)))
    with page.section(Text("Options").say(lang)):
        page.write_dl([_row(p, ctx) for p in command.params if isinstance(p, click.Option)])
    if isinstance(command, click.Group):
        commands = filter(None, (command.get_command(ctx, n) for n in command.list_commands(ctx)))
        with page.section(Text("Commands").say(lang)):
            page.write_dl([(str(each.name), _paragraphs(each, lang)[0]) for each in commands])
    example = Text("Example: {command}", command=str(command.epilog).removeprefix("Example: "))
    return f"{page.getvalue()}\n  {example.say(lang)}"


def _show_help(ctx: click.Context, _: click.Parameter, asked: bool) -> None:
    if asked and not ctx.resilient_parsing:
        click.echo(help_page(ctx))
        ctx.exit()


help_option = click.help_option(
    "-h", "--help", callback=_show_help, help="Show this message and exit."
)


def _paragraphs(command: click.Command, lang: Language) -> list[str]:
    paragraphs = (" ".join(part.split()) for part in (command.help or "").split("\n\n"))
    return [catalogue(lang).get(words, words) for words in paragraphs]


def _row(option: click.Option, ctx: click.Context) -> tuple[str, str]:
    lang, extra = ctx.meta["lang"], option.get_help_extra(ctx)
    notes = [
        *extra.get("envvars", ()),
        "default" in extra and Text("default: {value}", value=extra["default"]).say(lang),
        extra.get("range"),
        "required" in extra and Text("required").say(lang),
    ]
    words = help_of(option).say(lang)
    if noted := "; ".join(note for note in notes if note):
        words = f"{words[:-1]}; {noted}]" if words.endswith("]") else f"{words}  [{noted}]"
    names, _ = option.get_help_record(ctx) or ("", "")
    return names, words
