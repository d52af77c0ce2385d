"""The L1 path beside glmnet, at the same 100 penalties on the same standardized columns."""

import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import log_softmax

from benchmarks.harness import SHAPES, Comparison, timed
from gridsift import L1PathSelector
from gridsift.learners.logistic.design import Design

PATIENCE = 60  # seconds; a peer that is stopped then has its time given as a lower bound

GLMNET = """
suppressMessages(library(glmnet))
numbers <- function(name) readBin(name, "double", file.size(name) / 8)
y <- factor(numbers("y"))
x <- matrix(numbers("x"), nrow = length(y))
seconds <- system.time(
  fit <- glmnet(x, y, family = "multinomial", lambda = numbers("penalties"), standardize = FALSE)
)
last <- length(fit$lambda)
weights <- sapply(coef(fit), function(path) path[, last])
writeBin(c(seconds[[1]] + seconds[[2]], last, weights), "result")
"""


def run(shapes):
    if not has_glmnet():
        return
    for shape in shapes:
        X, y = SHAPES[shape]()
        seconds, selector = timed(lambda X=X, y=y: L1PathSelector().fit(X, y))
        data = selector._training_data(X, y)
        Z = Design.learn(data)[1]
        theirs, n_solved, coef = glmnet(Z, data.y, selector.penalties_)
        agreement = f"optimal within {selector.path_.violations.max():.1%}; "
        if n_solved:
            last = n_solved - 1
            own = np.column_stack([selector.intercept_path_[last], selector.coef_path_[last]])
            a, b = (objective(c, selector.penalties_[last], Z, data.y) for c in (own, coef))
            agreement += f"objective at penalty {n_solved}: {a:.5f}, peer {b:.5f}"
        else:
            agreement += "the peer was stopped"
        yield Comparison("L1 path", shape, "glmnet", seconds, theirs, agreement)


def objective(coef, penalty, Z, y):
    logs = log_softmax(Z @ coef[:, 1:].T + coef[:, 0], axis=1)
    return penalty * np.abs(coef[:, 1:]).sum() - logs[np.arange(len(y)), y].mean()


@cache
def has_glmnet():
    probe = ["Rscript", "-e", "library(glmnet)"]
    return shutil.which("Rscript") and not subprocess.run(probe, capture_output=True).returncode


def glmnet(Z, y, penalties):
    """Its CPU seconds, how many penalties it solved, and its coefficients at the last of them."""
    with tempfile.TemporaryDirectory() as folder:
        for name, numbers in {"x": Z.T, "y": y, "penalties": penalties}.items():
            numbers.astype(np.float64).tofile(Path(folder, name))
        Path(folder, "path.R").write_text(GLMNET, encoding="utf-8")
        try:
            subprocess.run(
                ["Rscript", "path.R"], cwd=folder, capture_output=True, check=True, timeout=PATIENCE
            )
        except subprocess.TimeoutExpired:
            return PATIENCE, 0, None
        seconds, n_solved, *coef = np.fromfile(Path(folder, "result"))
    return seconds, int(n_solved), np.reshape(coef, (-1, 1 + Z.shape[1]))
