"""Test signals, and a plain NumPy version of the features."""

import numpy as np

RATE = 1e9


def gaussian(t, width=10.0):
    return np.exp(-0.5 * (t / width) ** 2)


def double_exponential(t, decay=50.0, front=5.0):
    t = np.maximum(t, 0)
    return np.exp(-t / decay) - np.exp(-t / front)


def damped_sine(t, decay=100.0, period=50.0):
    t = np.maximum(t, 0)
    return np.exp(-t / decay) * np.sin(2 * np.pi * t / period)


def train(shape, heights, spacing, noise=1.0, seed=0):
    """A record with one pulse of each height, and the samples at which they start."""
    random = np.random.default_rng(seed)
    samples = random.normal(0, noise, spacing * (len(heights) + 1))
    starts = spacing * np.arange(len(heights)) + spacing // 2
    starts += random.integers(spacing // 8, size=len(heights))
    t = np.arange(-(spacing // 4), spacing // 2)
    for start, height in zip(starts, heights, strict=True):
        pulse = shape(t + random.random())
        samples[start + t] += height * pulse / np.abs(pulse).max()
    return samples, starts


def hits(found, starts, spacing):
    """How many detections lie by each pulse."""
    return np.histogram(found, np.append(starts - spacing // 4, np.inf))[0]


def numpy_features(windows, rate, padding=8):
    """The features of windows of one length, pulses x samples, by their definitions."""
    rows, n = np.arange(len(windows)), windows.shape[1]
    index, k = np.arange(n), np.abs(windows).argmax(axis=1)
    signed = windows[rows, k]
    u = windows / signed[:, None]
    before, after = index < k[:, None], index > k[:, None]

    def front(level):
        j = n - 1 - ((u < level) & before)[:, ::-1].argmax(axis=1)
        return j + (level - u[rows, j]) / (u[rows, (j + 1) % n] - u[rows, j])

    def tail(level):
        j = ((u < level) & after).argmax(axis=1)
        return j - (level - u[rows, j]) / (u[rows, j - 1] - u[rows, j])

    other = u <= 0
    first = np.where(other & before, index, -1).max(axis=1)
    last = np.where(other & after, index, n).min(axis=1)
    lobe = (index > first[:, None]) & (index < last[:, None])
    mean, squares = windows.mean(axis=1), windows * windows
    energy, centered = squares.sum(axis=1), windows - mean[:, None]
    second = centered * centered
    m2, m3, m4 = (x.mean(axis=1) for x in (second, second * centered, second * second))
    rms, middle = np.sqrt(energy / n), squares @ index / energy
    spectrum = np.fft.rfft(windows, padding * n)
    power, f = spectrum.real**2 + spectrum.imag**2, np.fft.rfftfreq(padding * n, 1 / rate)
    sides = np.where((f == 0) | (f == f[-1]), 1.0, 2.0)
    up10, down10 = front(0.1), tail(0.1)
    return {
        "signal_width": (down10 - up10) / rate,
        "rise_time": (front(0.9) - up10) / rate,
        "fall_time": (down10 - tail(0.9)) / rate,
        "fwhm": (tail(0.5) - front(0.5)) / rate,
        "peak_voltage": np.abs(signed),
        "polarity": np.sign(signed),
        "mean_voltage": mean,
        "rms": rms,
        "sd": np.sqrt(m2 * n / (n - 1)),
        "skewness": m3 / m2**1.5,
        "kurtosis": m4 / m2**2,
        "crest": np.abs(signed) / rms,
        "form_factor": rms / np.abs(windows).mean(axis=1),
        "MainFreq": f[power.argmax(axis=1)],
        "T": np.sqrt(squares @ index**2 / energy - middle**2) / rate,
        "W": np.sqrt(power @ (sides * f * f) / (power @ sides)),
        "centroid": power @ (sides * f) / (power @ sides),
        "area": np.abs((windows * lobe).sum(axis=1)) / rate,
    }
