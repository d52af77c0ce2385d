"""Labels that look mistyped. They are pointed out, and never merged."""

from collections import defaultdict

import pandas as pd

from gridsift.common.errors import listing
from gridsift.common.messages import Finding, Text
from gridsift.files.names import folded


def label_findings(cells: pd.Series) -> list[Finding]:
    """Name the labels of a column that are probably other spellings of one another."""
    alike = defaultdict(list)
    for label in cells.dropna().unique():
        alike[folded(label)].append(label)
    return [
        Finding(
            "similar_labels",
            Text(f"{listing(group)} differ only by case.", f"{listing(group)} 仅大小写不同。"),
            (str(cells.name),),
        )
        for group in alike.values()
        if len(group) > 1
    ]
