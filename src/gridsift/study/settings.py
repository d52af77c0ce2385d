"""What the user asked of a study."""

from typing import Annotated, Any, Literal, Self

import msgspec
import numpy as np
from msgspec import Meta, Struct

from gridsift.common.errors import InputError
from gridsift.model.scaling import Method

ModelName = Literal["tree", "c45", "multivariate", "discretized", "logistic", "forest", "network"]
TREES = ("c45", "multivariate", "discretized")

Count = Annotated[int, Meta(ge=1)]
_COLUMN_LISTS = ("ignore", "use", "pin", "nominal")


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The options of `gridsift.run_study`, which describes them."""

    target: str | None = None
    group: str | None = None
    ignore: tuple[str, ...] = ()
    use: tuple[str, ...] = ()
    pin: tuple[str, ...] = ()
    nominal: tuple[str, ...] = ()
    model: ModelName = "tree"
    max_columns: Count | None = None
    max_rules: Count | None = None
    balance: bool = False
    scale: Method = "standard"
    pca: Count | Annotated[float, Meta(gt=0, le=1)] | None = None
    confidence: Annotated[float, Meta(gt=0, le=0.5)] = 0.25
    folds: Annotated[int, Meta(ge=2, le=100)] = 5
    holdout: Annotated[float, Meta(gt=0, lt=1)] | None = None
    trees: Annotated[int, Meta(ge=1, le=100_000)] = 500
    seed: Annotated[int, Meta(ge=0)] = 0

    @classmethod
    def checked(cls, **options: Any) -> Self:
        given = {
            name: value.item() if isinstance(value, np.generic) else value
            for name, value in options.items()
            if value is not None
        }
        for name in given.keys() & {"target", "group"}:
            given[name] = str(given[name])
        for name in given.keys() & set(_COLUMN_LISTS):
            names = [given[name]] if isinstance(given[name], str | int) else given[name]
            given[name] = [str(column) for column in names]
        try:
            settings = msgspec.convert(given, cls)
        except msgspec.ValidationError as error:
            raise InputError(f"A study's option is wrong: {error}.".replace("$.", "")) from None
        if settings.max_rules and settings.model not in ("tree", *TREES):
            raise InputError(f"A {settings.model} model has no rules. Drop --max-rules or --model.")
        return settings
