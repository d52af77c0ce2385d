"""Tables of known truth, of the kinds that engineers bring.

Each maker takes a random generator and ``fresh``. A fresh table has many new rows from the same
source: new units, or other stretches of time. ``x0`` is the one measurement that tells the class.
"""

from functools import partial

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.spatial.distance import cdist

FRESH = 6000


def table_of(X, y, **others):
    return pd.DataFrame(X).add_prefix("x").assign(**others, y=np.where(y, "fault", "fine"))


def plain(random, fresh=False, n=300, noise=0.5):
    X = random.normal(size=(FRESH if fresh else n, 6))
    return table_of(X, X[:, 0] + noise * random.normal(size=len(X)) > 0)


def wrong_labels(random, fresh=False):
    X = random.normal(size=(FRESH if fresh else 150, 6))
    return table_of(X, (X[:, 0] > 0) ^ (random.random(len(X)) < 0.2))


def rare_faults(random, fresh=False):
    X = random.normal(size=(FRESH if fresh else 300, 6))
    y = random.random(len(X)) < 0.05
    X[:, 0] += 2.5 * y
    return table_of(X, y)


def drift(random, fresh=False, clock=True):
    """A log whose state lasts, with five sensors that wander regardless of it."""
    n = 5 * FRESH if fresh else 800
    y = random.integers(2, size=n // 40).repeat(40)
    X = random.normal(size=(n, 6))
    X[:, 0] += y
    X[:, 1:] = lfilter([0.2], [1, -0.98], X[:, 1:], axis=0)
    times = {"time": pd.date_range("2024", periods=n, freq="min")} if clock else {}
    return table_of(X, y, **times)


def episodes(random, fresh=False):
    """A log of quiet spells and shorter faults, each under its own operating conditions."""
    y = np.arange(1000 if fresh else 20) % 2
    lengths = np.where(y, random.integers(10, 40, len(y)), random.integers(20, 70, len(y)))
    X = random.normal(size=(len(y), 6)).repeat(lengths, axis=0)
    X += 0.5 * random.normal(size=X.shape)
    y = y.repeat(lengths)
    X[:, 0] += 2 * y
    return table_of(X, y, time_s=np.arange(len(y)) / 10)


def units(random, fresh=False, sizes=(12,) * 40, spread=0.25, name=None, shuffled=True):
    """Several rows of each unit. The class belongs to the unit."""
    sizes = np.ones(FRESH, int) if fresh else np.array(sizes)
    centres, unit = random.normal(size=(len(sizes), 6)), np.arange(len(sizes)).repeat(sizes)
    y = centres[:, 0] + 0.8 * random.normal(size=len(sizes)) > 0
    X = centres[unit] + spread * random.normal(size=(len(unit), 6))
    table = table_of(X, y[unit], **{name: [f"T{k}" for k in unit]} if name else {})
    return table.sample(frac=1, random_state=0, ignore_index=True) if shuffled else table


def oversampled(random, fresh=False, times=4):
    """SMOTE: each fault gets further rows, on the lines to its five nearest fellows."""
    X = random.normal(size=(FRESH if fresh else 200, 6))
    y = X[:, 0] + 0.8 * random.normal(size=len(X)) > 0.8
    if fresh:
        return table_of(X, y)
    faults, parents = X[y], np.arange(y.sum()).repeat(times)
    near = cdist(faults, faults).argsort()[parents, random.integers(1, 6, len(parents))]
    made = faults[parents] + random.random((len(parents), 1)) * (faults[near] - faults[parents])
    return table_of(np.vstack([X, made]), np.append(y, [True] * len(made)))


def designs(random, fresh=False):
    """A true category: each design has its own limit for ``x0``, and its own level of ``x1``."""
    design, X = random.integers(12, size=(n := FRESH if fresh else 600)), random.normal(size=(n, 4))
    X[:, 1] += np.cos(2.4 * design)
    y = X[:, 0] > np.linspace(-1.5, 1.5, 12)[design]
    return table_of(X, y, design=[f"D{k}" for k in design])


def sweep(random, fresh=False):
    """A test that raises the voltage in even steps."""
    kV = np.arange(100, 300).repeat(FRESH // 200 if fresh else 1)
    X = random.normal(size=(len(kV), 4))
    return table_of(X, kV + 10 * random.normal(size=len(kV)) > 200, voltage_kV=kV)


def sorted_by(column, random, fresh=False):
    return plain(random, fresh, n=200).sort_values(column, ignore_index=True)


INDEPENDENT = {
    **{f"{n} rows": partial(plain, n=n) for n in (30, 40, 60, 100, 300)},
    "pure noise": partial(plain, n=60, noise=1e6),
    "wrong labels": wrong_labels,
    "rare faults": rare_faults,
}
DEPENDENT = {
    "drift with a timestamp": drift,
    "drift without one": partial(drift, clock=False),
    "episodes": episodes,
    "jittered copies": partial(units, sizes=(4,) * 120, spread=0.03),
    "units with a name": partial(units, spread=0.4, name="where"),
    "units without one": units,
    "units without one, in order": partial(units, spread=0.5, shuffled=False),
    "large units without one": partial(units, sizes=(100,) * 30, spread=0.2),
    "units of uneven size": partial(units, sizes=(1,) * 200 + (25,) * 10, name="transformer"),
}
OVERSAMPLED = {"oversampled faults": oversampled}
USEFUL = {
    "a true category": (designs, {"x0", "design"}),
    "a sweep": (sweep, {"voltage_kV"}),
    "sorted by a measurement": (partial(sorted_by, "x0"), {"x0"}),
    "sorted by class": (partial(sorted_by, "y"), {"x0"}),
}
