"""The columns of a table of pulses."""

FEATURES = (
    "pd_location",
    "signal_width",
    "rise_time",
    "fall_time",
    "peak_voltage",
    "polarity",
    "mean_voltage",
    "rms",
    "sd",
    "skewness",
    "kurtosis",
    "crest",
    "form_factor",
    "MainFreq",
    "phase_angle",
    "T",
    "W",
    "pC",
)
FLAGS = ("clipped", "overlapping", "cut_off")
COLUMNS = (*FEATURES, "fwhm", "centroid", "segment", "time", "signal_to_noise", *FLAGS)
"""What extraction gives, besides ``phase_reference``."""
