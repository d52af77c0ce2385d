"""Find which measurements matter, and get a classifier that a person can read."""

from importlib import import_module

__version__ = "0.1.0"

# Names load on first use, so that the command line starts without scikit-learn.
_HOMES = {
    "C45Classifier": "learners.c45.estimator",
    "ClassProbabilityDiscretizer": "prepare.discretizer",
    "FeatureBuilder": "selection.builder.estimator",
    "ForestClassifier": "learners.forest.estimator",
    "ForestSelector": "selection.forest",
    "InputError": "common.errors",
    "L1PathSelector": "selection.l1",
    "Model": "model.model",
    "MultivariateTreeClassifier": "learners.multivariate.estimator",
    "NetworkClassifier": "learners.network.estimator",
    "Recording": "discharge.recording",
    "SequentialSelector": "selection.sequential.estimator",
    "Study": "api.study",
    "WiringRecognizer": "grid.recognizer",
    "class_counts": "prepare.statistics",
    "describe": "prepare.statistics",
    "diagnose": "api.recordings",
    "extract_pulses": "discharge.pulses",
    "load_model": "model.model",
    "moment_generating_function": "prepare.statistics",
    "read_grid": "grid.readers",
    "read_recording": "discharge.readers",
    "read_table": "files.table",
    "run_study": "api.study",
    "survey_pulses": "api.pulses",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'gridsift' has no attribute {name!r}")
    return getattr(import_module(f"gridsift.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
