"""What the report shows of the columns themselves."""

import numpy as np
import pandas as pd

from gridsift.core.findings import Finding
from gridsift.data.columns import as_text
from gridsift.data.dataset import SAMPLE_ROWS, Dataset, sample_rows
from gridsift.data.pca import fit_pca
from gridsift.data.scaling import fit_scaler
from gridsift.data.statistics import describe
from gridsift.learners.forest.importance import Importance
from gridsift.selection.correlated import RankCorrelations
from gridsift.selection.judge import Subset
from gridsift.study import result
from gridsift.study.components import describe_components, steering_findings
from gridsift.study.experiments import columns_for_pca
from gridsift.study.final import Final
from gridsift.study.preparation import Prepared
from gridsift.study.screening import holds_dates

_MOST_SHOWN = 30
_MOST_COMPONENTS = 6
_MOST_VALUES = 8
_POINTS = 1200
_STATISTICS = ["min", "q25", "median", "q75", "max", "mean", "std", "skewness", "kurtosis", "mode"]


def summarize_columns(prepared: Prepared) -> list[result.ColumnSummary]:
    frame = prepared.frame.drop(columns=prepared.target)
    nominal = [name for name in prepared.settings.nominal if name in frame]
    frame[nominal] = frame[nominal].map(as_text, na_action="ignore")
    summaries = []
    for name, row in describe(frame, moments=()).to_dict("index").items():
        reason = prepared.left_out.get(name)
        figures = {key: row[key] for key in _STATISTICS if pd.notna(row[key])}
        dated = reason is not None and holds_dates(frame[name])
        summaries.append(
            result.ColumnSummary(
                name=name,
                kind="date" if dated else row["kind"],
                missing=int(row["missing"]),
                distinct=int(row["distinct"]),
                statistics={
                    key: float(value) if row["kind"] == "numeric" else as_text(value)
                    for key, value in figures.items()
                },
                left_out=reason.kind if reason else None,
                reason=reason.words if reason else None,
            )
        )
    return summaries


def leading_columns(final: Final) -> list[int]:
    """The selected columns, then the others, each by their importance."""
    by_importance = final.rankings.orders["forest"] if final.rankings else []
    ordered = sorted(by_importance, key=lambda j: j not in final.columns)
    return ordered[: max(_MOST_SHOWN, len(final.columns))]


def candidates(prepared: Prepared, final: Final, by_fold: list[Subset]) -> list[result.Candidate]:
    if not (rankings := final.rankings):
        return []
    names, measured = prepared.names, rankings.grown.importance
    assert measured
    shown = []
    for j in leading_columns(final):
        stood_for = (k for k, others in final.stand_ins.items() if j in others)
        group = (j, *final.stand_ins.get(j, stood_for))
        shown.append(
            result.Candidate(
                name=names[j],
                selected=j in final.columns,
                ranks={m: order.index(j) + 1 for m, order in rankings.orders.items() if j in order},
                stability=float(np.mean([j in chosen for chosen in by_fold])),
                group_stability=float(np.mean([bool({*group} & {*chosen}) for chosen in by_fold])),
                interchangeable=[names[k] for k in group if k != j],
                importance=_importance([names[j]], measured, j),
                impurity=float(rankings.grown.impurity[j]),
                distribution=_distribution(prepared.data, j),
            )
        )
    return shown


def group_importances(prepared: Prepared, final: Final) -> list[result.ImportanceRow]:
    """The groups of correlated columns, the most important first."""
    if not (rankings := final.rankings):
        return []
    names, measured = prepared.names, rankings.grown.group_importance
    assert measured
    importances = [
        _importance([names[j] for j in group], measured, place)
        for place, group in enumerate(rankings.groups)
    ]
    return sorted(importances, key=lambda importance: -importance.mean)[:_MOST_SHOWN]


def penalty_path(prepared: Prepared, final: Final) -> result.PenaltyPath | None:
    if not final.rankings or not len((path := final.rankings.path).entry_order):
        return None
    magnitudes = {prepared.names[j]: path.magnitudes[:, j].tolist() for j in path.entry_order}
    return result.PenaltyPath(path.penalties.tolist(), magnitudes)


def correlations(prepared: Prepared, final: Final) -> result.Correlations:
    columns = prepared.data.columns
    shown = [j for j in leading_columns(final) if not columns[j].nominal][:_MOST_SHOWN]
    if not shown:
        return result.Correlations([], [])
    data = prepared.data.sample(prepared.settings.seed)
    matrix = RankCorrelations(data.select(shown)).among(range(len(shown)))
    return result.Correlations([columns[j].name for j in shown], matrix.round(4).tolist())


def principal_components(prepared: Prepared) -> tuple[result.PcaView | None, list[Finding]]:
    settings = prepared.settings
    if not (columns := columns_for_pca(prepared.data)):
        return None, []
    rows = sample_rows(prepared.data.y, SAMPLE_ROWS, settings.seed)
    data = prepared.data.take(rows).select(columns)
    scaler = fit_scaler(data.X, data.columns, settings.scale)
    Z, names = scaler.apply(data.X), scaler.names(data.columns)
    if Z.shape[1] < 2:
        return None, []
    components = fit_pca(Z, _MOST_COMPONENTS, resistant=settings.scale == "robust")
    size = settings.pca or 0.95
    if isinstance(size, float):
        size = int(np.searchsorted(components.shares.cumsum(), size - 1e-12)) + 1
    kept = min(size, len(components.shares))
    heaviest = np.argsort(-np.abs(components.loadings).max(axis=0).round(9), kind="stable")
    points = sample_rows(data.y, _POINTS, settings.seed, rare=10)
    view = result.PcaView(
        variances=components.variances[: max(kept, _MOST_SHOWN)].tolist(),
        shares=components.shares[: max(kept, _MOST_SHOWN)].tolist(),
        kept=kept,
        loadings={
            names[j]: components.loadings[:, j].tolist() for j in sorted(heaviest[:_MOST_SHOWN])
        },
        makeup=describe_components(components, names),
        points=[(first, second) for first, second in components.apply(Z[points])[:, :2].tolist()],
        point_classes=data.y[points].tolist(),
    )
    return view, steering_findings(components, Z, prepared.frame.index.to_numpy()[rows])


def _importance(names: list[str], measured: Importance, place: int) -> result.ImportanceRow:
    interval = float(measured.low[place]), float(measured.high[place])
    return result.ImportanceRow(names, float(measured.mean[place]), interval)


def _distribution(data: Dataset, j: int) -> result.Distribution:
    known = ~np.isnan(data.X[:, j])
    cells, y, values = data.X[known, j], data.y[known], data.columns[j].values
    if values is None:
        by_class = (cells[y == k] for k in range(data.n_classes))
        shares = [0.05, 0.25, 0.5, 0.75, 0.95]
        return result.Distribution(
            quantiles=[
                np.quantile(part, shares).tolist() if len(part) else None for part in by_class
            ]
        )
    counts = np.zeros((data.n_classes, len(values)), dtype=np.intp)
    np.add.at(counts, (y, cells.astype(np.intp)), 1)
    commonest = np.argsort(-counts.sum(axis=0), kind="stable")[:_MOST_VALUES]
    return result.Distribution(
        values=[values[code] for code in commonest], counts=counts[:, commonest].tolist()
    )
