"""A user's mistake ends with exit status 2, and a line or two in the user's language."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Timer

import click

from gridsift.cli.console import console_of
from gridsift.core.errors import InputError
from gridsift.core.language import Text, listing, sentences
from gridsift.files.os_errors import os_reason


class BadValue(click.BadParameter):
    """For a type or a callback to refuse a value in the user's language."""

    def __init__(self, fault: Text) -> None:
        super().__init__(fault.en)
        self.fault = fault


@contextmanager
def reporting_errors(ctx: click.Context) -> Iterator[None]:
    console, see = console_of(ctx), None
    try:
        with _insisting_on_interrupts():
            yield
        return
    except (BrokenPipeError, click.exceptions.NoArgsIsHelpError):
        raise  # click ends quietly when the reader has left, and shows the help itself
    except KeyboardInterrupt:
        console.result(Text("\nAborted!"), aside=True)
        ctx.exit(1)
    except InputError as error:
        message = error.message
    except MemoryError:
        message = Text(
            "There is not enough memory. Close other programs, lower --jobs, or use fewer rows or "
            "columns."
        )
    except click.UsageError as error:
        words = ctx.command_path, ctx.invoked_subcommand
        see = Text("See '{command} --help'.", command=" ".join(filter(None, words)))
        message = _usage_message(error, error.ctx or ctx)
    except OSError as error:
        message = Text("{sentence}.", sentence=os_reason(error))
        if error.filename:
            message = Text("{files}: {message}", files=error.filename, message=message)
    console.error(message, see)
    ctx.exit(2)


@contextmanager
def _insisting_on_interrupts() -> Iterator[None]:
    """Python drops a Ctrl-C that falls in a finalizer or in a compiler's callback. Repeat it."""
    repeats, usual = list[Timer](), sys.unraisablehook

    def dropped(fault: "sys.UnraisableHookArgs") -> None:
        if fault.exc_type is not KeyboardInterrupt:
            return usual(fault)
        repeats.append(Timer(0.05, signal.raise_signal, [signal.SIGINT]))  # after the callback
        return repeats[-1].start()

    sys.unraisablehook = dropped
    try:
        yield
    except Exception:
        if not repeats:  # else it comes of the callback's unfinished work
            raise
    finally:
        sys.unraisablehook = usual
        for repeat in repeats:
            repeat.cancel()
    if repeats:
        raise KeyboardInterrupt


def _usage_message(error: click.UsageError, ctx: click.Context) -> Text:
    """click words its errors in English only, so they are worded anew from what they hold."""
    match error:
        case click.NoSuchOption():
            unknown = Text("No such option '{name}'.", name=error.option_name)
        case click.exceptions.NoSuchCommand():
            unknown = Text("No such command '{name}'.", name=error.command_name)
        case click.BadOptionUsage():
            return Text("'{name}' has the wrong number of values.", name=error.option_name)
        case click.MissingParameter(param=click.Parameter() as param):
            return Text("Missing {name}.", name=param.get_error_hint(ctx))
        case click.BadParameter(param=click.Parameter() as param):
            fault = error.fault if isinstance(error, BadValue) else _refusal(error, param, ctx)
            return Text(
                "Invalid value for {name}: {fault}",
                name=param.get_error_hint(ctx),
                fault=fault or error.message,
            )
        case _ if isinstance(ctx.command, click.Group):
            return Text("Missing command.")
        case _:
            return Text.verbatim(error.message)
    close = error.possibilities
    return sentences(
        unknown, Text("Did you mean {names}?", names=listing(close)) if close else None
    )


def _refusal(error: click.BadParameter, param: click.Parameter, ctx: click.Context) -> Text | None:
    value = error.message.rpartition(" is not ")[0]  # click keeps it only in its message
    bounds = param.get_help_extra(ctx).get("range") if isinstance(param, click.Option) else None
    within = Text(" in the range {bounds}", bounds=bounds) if bounds else ""
    match param.type:
        case click.Choice():
            return Text(
                "{value} is not one of {names}.", value=value, names=listing(param.type.choices, 20)
            )
        case click.types.IntParamType():
            return Text("{value} is not a whole number{within}.", value=value, within=within)
        case click.types.FloatParamType():
            return Text("{value} is not a number{within}.", value=value, within=within)
        case click.Path():
            return Text("there is no permission to read it.")
    return None
