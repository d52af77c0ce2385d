"""What the report shows of the columns themselves."""

import numpy as np
import pandas as pd

from gridsift.common.messages import Finding
from gridsift.learners.forest.importance import Importance as Measured
from gridsift.model.columns import as_text
from gridsift.prepare.dataset import Dataset
from gridsift.prepare.pca import describe_components, fit_pca, steering_findings
from gridsift.prepare.scaling import fit_scaler
from gridsift.prepare.statistics import describe
from gridsift.study import result
from gridsift.study.folds import SAMPLE_ROWS, sample_rows
from gridsift.study.judge import Subset
from gridsift.study.problem import Problem
from gridsift.study.rankings import Rankings
from gridsift.study.screening import holds_dates

_MOST_SHOWN = 30
_MOST_COMPONENTS = 6
_MOST_VALUES = 8
_POINTS = 1200
_STATISTICS = ["min", "q25", "median", "q75", "max", "mean", "std", "skewness", "kurtosis", "mode"]


def summarize_columns(problem: Problem) -> list[result.ColumnSummary]:
    frame = problem.frame.drop(columns=problem.target)
    nominal = [name for name in problem.settings.nominal if name in frame]
    frame[nominal] = frame[nominal].map(as_text, na_action="ignore")
    summaries = []
    for name, row in describe(frame, moments=()).to_dict("index").items():
        reason = problem.left_out.get(name)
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


def leading_columns(rankings: Rankings, selected: Subset) -> list[int]:
    """The selected columns, then the others, each by their importance."""
    ordered = sorted(rankings.orders["forest"], key=lambda j: j not in selected)
    return ordered[: max(_MOST_SHOWN, len(selected))]


def candidates(
    problem: Problem, rankings: Rankings, selected: Subset, by_fold: list[Subset]
) -> list[result.Candidate]:
    names, measured = problem.names, rankings.grown.importance
    assert measured
    shown = []
    for j in leading_columns(rankings, selected):
        group = next((group for group in rankings.groups if j in group), (j,))
        shown.append(
            result.Candidate(
                name=names[j],
                selected=j in selected,
                ranks={m: order.index(j) + 1 for m, order in rankings.orders.items() if j in order},
                stability=float(np.mean([j in chosen for chosen in by_fold])),
                group_stability=float(np.mean([bool({*group} & {*chosen}) for chosen in by_fold])),
                interchangeable=[names[k] for k in group if k != j],
                importance=_importance([names[j]], measured, j),
                impurity=float(rankings.grown.impurity[j]),
                distribution=_distribution(problem.data, j),
            )
        )
    return shown


def group_importances(problem: Problem, rankings: Rankings) -> list[result.Importance]:
    """The interchangeable groups, the most important first."""
    names, measured = problem.names, rankings.grown.group_importance
    assert measured
    importances = [
        _importance([names[j] for j in group], measured, place)
        for place, group in enumerate(rankings.groups)
    ]
    return sorted(importances, key=lambda importance: -importance.mean)[:_MOST_SHOWN]


def penalty_path(problem: Problem, rankings: Rankings) -> result.PenaltyPath | None:
    path = rankings.path
    if not len(path.entry_order):
        return None
    magnitudes = {problem.names[j]: path.magnitudes[:, j].tolist() for j in path.entry_order}
    return result.PenaltyPath(path.penalties.tolist(), magnitudes)


def correlations(problem: Problem, rankings: Rankings, selected: Subset) -> result.Correlations:
    columns = problem.data.columns
    shown = [j for j in leading_columns(rankings, selected) if not columns[j].nominal][:_MOST_SHOWN]
    matrix = rankings.correlations[np.ix_(shown, shown)].round(4).tolist()
    return result.Correlations([columns[j].name for j in shown], matrix)


def principal_components(problem: Problem) -> tuple[result.Components | None, list[Finding]]:
    settings = problem.settings
    if not problem.data.columns:
        return None, []
    rows = sample_rows(problem.data.y, SAMPLE_ROWS, settings.seed)
    data = problem.data.take(rows)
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
    view = result.Components(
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
    return view, steering_findings(components, Z, problem.frame.index.to_numpy()[rows])


def _importance(names: list[str], measured: Measured, place: int) -> result.Importance:
    interval = float(measured.low[place]), float(measured.high[place])
    return result.Importance(names, float(measured.mean[place]), interval)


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
