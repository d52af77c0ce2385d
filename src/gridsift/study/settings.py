"""What the user asks of a study. The command's options and `run_study`'s keywords come from it."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Annotated, Any, Literal, NamedTuple, Self

import msgspec.inspect
from msgspec import Meta

from gridsift.core.errors import InputError
from gridsift.core.language import Text, listing
from gridsift.learners.models import LEARNERS
from gridsift.learners.options import Count, FitOptions, option

MODELS = ("auto", "tree", *LEARNERS)
"""The ``--model`` values. The first two choose among the learners: see `Models.learner`."""

Columns = tuple[str, ...]
COLUMN_OPTIONS = ("target", "group", "time")
COLUMN_LISTS = ("ignore", "use", "pin", "nominal")
_LIGHTEST, _HEAVIEST = 1e-6, 1e6


class Settings(FitOptions, frozen=True, kw_only=True, forbid_unknown_fields=True):
    target: Annotated[
        str | None, option("COL", Text("The column of classes; by default the last."))
    ] = None
    group: Annotated[
        str | None, option("COL", Text("Rows with the same value here stay in one fold."))
    ] = None
    time: Annotated[
        str | None, option("COL", Text("The rows are a series in this order; test it in blocks."))
    ] = None
    independent: Annotated[
        bool, option(None, Text("Do not look for series, units or copies among the rows."))
    ] = False
    ignore: Annotated[Columns, option("COL", Text("Leave this column out."))] = ()
    use: Annotated[Columns, option("COL", Text("Keep this column despite screening."))] = ()
    pin: Annotated[Columns, option("COL", Text("Force this column into the selection."))] = ()
    nominal: Annotated[Columns, option("COL", Text("Read this column as labels."))] = ()
    model: Annotated[str, option(None, Text("The model to keep. All are scored."))] = "auto"
    max_columns: Annotated[Count | None, option("N", Text("Select at most N columns."))] = None
    all_columns: Annotated[
        bool, option(None, Text("Select nothing: give the models every usable column."))
    ] = False
    balance: Annotated[bool, option(None, Text("Weigh all classes alike."))] = False
    weight: Annotated[
        dict[str, Annotated[float, Meta(ge=_LIGHTEST, le=_HEAVIEST)]] | None,
        option("CLASS=W", Text("Count a missed row of this class W times.")),
    ] = None
    grades: Annotated[
        tuple[Annotated[float, Meta(gt=-1e300, lt=1e300)], ...],
        option("A,B", Text("Cut a numeric target into classes at these limits.")),
    ] = ()
    compare: Annotated[
        tuple[str, ...],
        option(
            "COL|RULES",
            Text(
                "Score today's method too: a column of verdicts, a rules file, three-ratio or "
                "duval-triangle-1."
            ),
        ),
    ] = ()
    by: Annotated[
        Literal["recording", "pulse"] | None,
        option(
            None, Text("For a folder, what a row is; by default a recording, given ten a class.")
        ),
    ] = None
    folds: Annotated[
        Annotated[int, Meta(ge=2, le=100)], option("K", Text("The number of folds."))
    ] = 5
    holdout: Annotated[
        Annotated[float, Meta(gt=0, lt=1)] | None,
        option("SHARE", Text("Test once on this share of the rows, in place of folds.")),
    ] = None

    @classmethod
    def checked(cls, **options: Any) -> Self:
        """Take a user's options, where None means the default."""
        given = {name: _plain(value) for name, value in options.items() if value is not None}
        for name in given.keys() & set(COLUMN_OPTIONS):
            given[name] = str(given[name])
        for name in given.keys() & {*COLUMN_LISTS, "compare"}:
            given[name] = [str(column) for column in _several(given[name])]
        for name in given.keys() & {"grades", "hidden"}:
            given[name] = [_plain(number) for number in _several(given[name])]
        if isinstance(weights := given.get("weight"), Mapping):
            given["weight"] = {str(label): _plain(weight) for label, weight in weights.items()}
            _check_weights(given["weight"])
            if given.get("balance") and set(given["weight"].values()) <= {1}:
                del given["weight"]
        try:
            settings = msgspec.convert(given, cls)
        except msgspec.ValidationError as error:
            cause = str(error).replace("$.", "")
            raise InputError("A study's option is wrong: {cause}.", cause=cause) from None
        settings._check_combination()
        return msgspec.structs.replace(settings, all_columns=True) if settings._on_pca else settings

    @property
    def _on_pca(self) -> bool:
        """Whether the model is to be a network on the components of all usable columns."""
        return self.model == "network" and self.pca is not None

    def _check_combination(self) -> None:
        if self.model not in MODELS:
            raise InputError(
                "There is no model '{name}'. Choose from {models}.",
                name=self.model,
                models=listing(MODELS, len(MODELS)),
            )
        if self.max_rules and self.model in LEARNERS and not LEARNERS[self.model].form:
            raise InputError(
                "A {model} model has no rules. Drop --max-rules or --model.", model=self.model
            )
        if self.max_conditions and self.model not in ("auto", "rules"):
            raise InputError("Only a rule list has --max-conditions. Drop it, or drop --model.")
        if self.all_columns and self.max_columns:
            raise InputError("Give --all-columns or --max-columns, not both.")
        if self._on_pca and self.max_columns:
            raise InputError(
                "--model network with --pca takes the components of all usable columns. Drop "
                "--max-columns, and leave columns out with --ignore."
            )
        if self.balance and self.weight:
            raise InputError("Give --balance or --weight, not both.")
        if any(low >= high for low, high in pairwise(self.grades)):
            raise InputError("The limits of --grades must rise, as in 30,60,85.")
        if self.group and self.time:
            raise InputError(
                "Give --group for the score on new groups, or --time for that on a new stretch of "
                "time, but not both."
            )
        if self.independent and (self.group or self.time):
            raise InputError("--independent contradicts --group and --time. Drop one of them.")


def _check_weights(weights: Mapping[str, Any]) -> None:
    for name, weight in weights.items():
        if isinstance(weight, int | float) and not _LIGHTEST <= weight <= _HEAVIEST:
            raise InputError(
                "--weight {name}={weight:g}: a weight must lie between a millionth and a million.",
                name=name,
                weight=weight,
            )


def _plain(value: Any) -> Any:
    """NumPy's scalars as Python's."""
    return value.item() if getattr(value, "shape", None) == () else value


def _several(value: Any) -> Iterable[Any]:
    return value if isinstance(value, Iterable) and not isinstance(value, str) else [value]


class Described(NamedTuple):
    """A setting as a front shows it. ``type`` has its bounds or choices."""

    name: str
    type: msgspec.inspect.Type
    default: Any
    metavar: str | None
    help: Text


def described_settings() -> list[Described]:
    """Every setting: the study's own, and then the learners'."""
    info = msgspec.inspect.type_info(Settings)
    assert isinstance(info, msgspec.inspect.StructType)
    described = []
    for field in sorted(info.fields, key=lambda field: field.name in FitOptions.__struct_fields__):
        assert isinstance(field.type, msgspec.inspect.Metadata)
        kind = msgspec.inspect.LiteralType(MODELS) if field.name == "model" else field.type.type
        described.append(Described(field.name, kind, field.default, **field.type.extra or {}))
    return described
