"""Results go to standard output; notes and progress go to standard error."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import click

from gridsift.core.findings import Finding
from gridsift.core.language import Language, Text, lines

COMPILING = Text("Compiling for this computer. This happens once, and takes up to half a minute.")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Spell out control characters, so that a name in a file cannot steer the terminal."""
    return _CONTROLS.sub(lambda match: f"\\x{ord(match[0]):02x}", text)


@dataclass(frozen=True)
class Console:
    """Talks to the user in their language."""

    lang: Language = "en"
    quiet: bool = False

    def result(self, text: Text | str, aside: bool = False) -> None:
        click.echo(self._words(text), err=aside)

    def note(self, text: Text | str) -> None:
        if not self.quiet:
            click.echo(self._words(text), err=True)

    def error(self, message: Text, see: Text | None = None) -> None:
        """``see`` points to the command's help."""
        said = lines(filter(None, [message, see]))
        self.result(Text("Error: {message}", message=said), aside=True)

    def compiling(self) -> None:
        self.note(COMPILING)

    def findings(self, findings: Iterable[Finding]) -> None:
        """Note each finding. A serious one is shown even to a user who asked for quiet."""
        for finding in findings:
            if finding.serious or not self.quiet:
                click.echo(self._words(finding.message), err=True)

    @contextmanager
    def progress(self, doing: Text) -> Iterator[Callable[[int, int], None]]:
        """Show a bar on a terminal, and a line for each tenth of the work in a log."""
        import rich.console
        import rich.progress

        label = self._words(doing)
        terminal = rich.console.Console(stderr=True, markup=False, highlight=False)
        hidden = self.quiet or not terminal.is_terminal
        with rich.progress.Progress(console=terminal, transient=True, disable=hidden) as bar:
            task = bar.add_task(label, total=None)

            def advance(done: int, total: int) -> None:
                bar.update(task, completed=done, total=total)
                if hidden and 10 * done // total > 10 * (done - 1) // total:
                    self.note(f"{label}: {done}/{total}")

            yield advance

    def _words(self, text: Text | str) -> str:
        return printable(text if isinstance(text, str) else text.say(self.lang))


def console_of(ctx: click.Context, quiet: bool = False) -> Console:
    """A caller who is no terminal passes its own kind of console as click's ``obj``."""
    return (ctx.obj or Console)(ctx.meta["lang"], quiet)
