from .api.pulses import survey_pulses as survey_pulses
from .api.recordings import diagnose as diagnose
from .api.study import Study as Study
from .api.study import run_study as run_study
from .common.errors import InputError as InputError
from .discharge.pulses import extract_pulses as extract_pulses
from .discharge.readers import read_recording as read_recording
from .discharge.recording import Recording as Recording
from .files.table import read_table as read_table
from .grid.readers import read_grid as read_grid
from .grid.recognizer import WiringRecognizer as WiringRecognizer
from .learners.c45.estimator import C45Classifier as C45Classifier
from .learners.forest.estimator import ForestClassifier as ForestClassifier
from .learners.multivariate.estimator import (
    MultivariateTreeClassifier as MultivariateTreeClassifier,
)
from .learners.network.estimator import NetworkClassifier as NetworkClassifier
from .model.model import Model as Model
from .model.model import load_model as load_model
from .prepare.discretizer import ClassProbabilityDiscretizer as ClassProbabilityDiscretizer
from .prepare.statistics import class_counts as class_counts
from .prepare.statistics import describe as describe
from .prepare.statistics import moment_generating_function as moment_generating_function
from .selection.builder.estimator import FeatureBuilder as FeatureBuilder
from .selection.forest import ForestSelector as ForestSelector
from .selection.l1 import L1PathSelector as L1PathSelector
from .selection.sequential.estimator import SequentialSelector as SequentialSelector

__version__: str
