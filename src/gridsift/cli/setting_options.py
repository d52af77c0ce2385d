"""A study's settings as options of a command."""

import re
from collections.abc import Callable
from typing import Any

import click
from msgspec import inspect

from gridsift.cli.errors import BadValue
from gridsift.cli.language import Command, TextOption
from gridsift.cli.options import options, pairs
from gridsift.core.language import Text
from gridsift.study.settings import Described, described_settings


def setting_options(*names: str) -> Callable[[Command], Command]:
    """The options of the named settings, or of all. One that is not given is None."""
    return options(*(_option(s) for s in described_settings() if s.name in names or not names))


def _option(setting: Described) -> Callable[[Command], Command]:
    kind = setting.type.types[0] if isinstance(setting.type, inspect.UnionType) else setting.type
    how: dict[str, Any] = {}
    match kind:
        case _ if setting.name == "pca":
            how = {"callback": _pca_size}
        case inspect.DictType():
            how = {"multiple": True, "callback": _weights}
        case inspect.VarTupleType(item_type=inspect.IntType() | inspect.FloatType()):
            how = {"callback": _numbers}
        case inspect.BoolType():
            how = {"is_flag": True}
        case inspect.VarTupleType():
            how = {"multiple": True}
        case inspect.LiteralType():
            how = {"type": click.Choice(kind.values)}
        case inspect.IntType():
            how = {"type": click.IntRange(kind.ge, kind.le)}
        case inspect.FloatType():
            how = {"type": click.FloatRange(kind.gt, kind.le or kind.lt, True, kind.le is None)}
    shown = setting.default not in (None, ()) and setting.default is not False
    default = setting.default
    default = ",".join(map(str, default)) if isinstance(default, tuple) else default
    with_default = Text("{help}  [default: {value}]", help=setting.help, value=default)
    return click.option(
        f"--{setting.name.replace('_', '-')}",
        metavar=setting.metavar,
        cls=TextOption,
        help=with_default if shown else setting.help,
        **how,
    )


def _weights(
    ctx: click.Context, option: click.Parameter, texts: tuple[str, ...]
) -> dict[str, float] | None:
    return {name: _number(text) for name, text in pairs(ctx, option, texts).items()} or None


def _numbers(_: click.Context, __: click.Parameter, text: str | None) -> list[float] | None:
    """PowerShell hands on ``30,60`` as ``30 60``."""
    if text is None:
        return None
    return [_number(part) for part in re.split(r"\s*[,，、;；\s]\s*", text.strip())]


def _number(text: str) -> float:
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        raise BadValue(Text("'{text}' is not a number.", text=text)) from None


def _pca_size(_: click.Context, __: click.Parameter, text: str | None) -> int | float | None:
    if text is None:
        return None
    try:
        size = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        size = 0
    if size >= 1 and text.isdecimal():
        return int(size)
    if 0 < size <= 1:
        return size
    fault = Text("'{text}' is neither a count such as 3 nor a share such as 0.95.", text=text)
    raise BadValue(fault)
