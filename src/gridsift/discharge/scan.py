"""The inner loops of detection.

A pulse starts from a sample past the detection level. Its window grows both ways until a CUSUM test
finds only noise: ``deficit`` sums each sample's shortfall of power, and the window ends where that
last stood at zero. The test's limit grows with the pulse, so slow ringing is bridged and short
pulses stay apart.
"""

from gridsift.core.compiled import helper, kernel
from gridsift.core.types import Floats, Ints

ROW, START, STOP, PEAK, BLOCK, OVERLAPPING = range(6)
FIELDS = 6
LONGEST = 2**20
"""Samples after which a pulse is ended, whatever the signal does."""

_POWER = 2.0  # the CUSUM's reference, in multiples of the noise's power
# Pure noise adds 1 a sample, so a pulse ends after 16 quiet samples and 60% of its own length.
_LIMIT, _LIMIT_PER_SAMPLE = 16.0, 0.6
_RISE = 3.0  # how far the envelope must fall, and then rise, to show a second pulse
_SLICES = 8  # the envelope is kept in slices of this share of the pulse so far
_STRIDE = 128  # samples that are passed over at once


@kernel()
def find_events(
    values: Floats,
    baseline: Floats,
    noise: Floats,
    levels: Floats,
    block: int,
    hold: int,
    final: bool,
    state: Ints,
    events: Ints,
) -> int:
    """Fill ``events`` with the windows in each row of ``values``, and return their number.

    ``baseline``, ``noise`` and ``levels`` have one value for each ``block`` samples. A negative
    ``hold`` follows the ringing. ``state`` holds where to go on, where the last window ended, and
    whether it was cut by the next; unless the row is ``final``, the call stops at a pulse that
    may reach past its end.
    """
    count, length = 0, values.shape[1]
    at, floor, abutting = state[0], state[1], state[2]
    for row in range(values.shape[0]):
        v = values[row]
        if row > 0:
            at, floor, abutting = 0, 0, 0
        while at < length:
            b = at // block
            zero, sigma, level = baseline[row, b], noise[row, b], levels[row, b]
            ahead = v[at : (b + 1) * block]
            skipped = _quiet_samples(ahead, zero, level)
            at += skipped
            if skipped == len(ahead):
                continue
            start = _onset(v, at, floor if floor > at - block else at - block, zero, sigma)
            alike = v[: _first_louder(baseline[row], noise[row], b) * block + block // 8]
            stop, peak, seen, risen, cut = _ending(alike, start, at, zero, sigma, level, hold)
            if seen == length and not final:
                state[0], state[1], state[2] = at, floor, abutting
                return count
            event = events[count]
            event[ROW], event[START], event[STOP] = row, start, stop
            event[PEAK], event[BLOCK] = peak, b
            event[OVERLAPPING] = risen or cut or abutting == 1
            count += 1
            at, floor, abutting = stop, stop, 1 if cut else 0
    state[0], state[1], state[2] = at, floor, abutting
    return count


@helper(allocates=False)
def _quiet_samples(v: Floats, zero: float, level: float) -> int:
    """The samples before the first past the level. Only a loop with no way out vectorizes."""
    at = 0
    while at + _STRIDE <= len(v):
        stride, loud = v[at:], False
        for k in range(_STRIDE):
            loud |= abs(stride[k] - zero) > level
        if loud:
            break
        at += _STRIDE
    while at < len(v) and not abs(v[at] - zero) > level:
        at += 1
    return at


@helper()
def _first_louder(baseline: Floats, noise: Floats, block: int) -> int:
    """The next block whose baseline or noise has jumped, so that it would never seem quiet."""
    for later in range(block + 1, len(baseline)):
        if (baseline[later] - baseline[block]) ** 2 + noise[later] ** 2 > 1.5 * noise[block] ** 2:
            return later
    return len(baseline)


@helper()
def _onset(v: Floats, first: int, floor: int, zero: float, sigma: float) -> int:
    start, deficit, j = first, 0.0, first
    while j > floor and deficit <= _LIMIT + _LIMIT_PER_SAMPLE * (first - start):
        j -= 1
        deficit += _POWER - ((v[j] - zero) / sigma) ** 2
        if deficit <= 0:
            start, deficit = j, 0.0
    side = 1.0 if v[start] > zero else -1.0
    while start > j:  # on to the zero crossing, so that the first lobe is whole
        start -= 1
        if side * (v[start] - zero) < 0.1 * sigma:
            break
    return start


@helper()
def _ending(
    v: Floats, start: int, first: int, zero: float, sigma: float, level: float, hold: int
) -> tuple[int, int, int, bool, bool]:
    """The window's stop and peak, how far the search went, whether a second pulse lies inside,
    and whether one cut it short."""
    last = end = peak = first
    height, deficit, per_power = abs(v[first] - zero), 0.0, 1 / sigma**2
    # The three slices before the latest give the envelope, clear of the next pulse's front. With
    # fewer, the node between two beats of one pulse would look like its end.
    top, envelope, older, old, latest, current = 0.0, height, height, height, height, height
    latest_start, current_start, current_stop = first, first, first + 3
    rise, cut, bridged = 0, False, 0.0
    j = first + 1
    while j < len(v) and j - first < LONGEST + hold:
        if j == current_stop:
            top = latest if latest > top else top
            envelope = older if older > old else old
            envelope = latest if latest > envelope else envelope
            older, old, latest, current = old, latest, current, 0.0
            latest_start, current_start = current_start, j
            current_stop = j + 3 + (j - start) // _SLICES
        a = abs(v[j] - zero)
        if a > level:
            if hold >= 0 and j - last > hold:
                cut = end == j - 1
                break
            if a > 2 * envelope and top > _RISE * envelope:
                if hold < 0 and a > _RISE * envelope and (envelope < level or 2 * a > top):
                    j = latest_start
                    while abs(v[j] - zero) <= 2 * envelope:
                        j += 1
                    while j > latest_start and abs(v[j - 1] - zero) < abs(v[j] - zero):
                        j -= 1
                    cut = old > 0.6 * level
                    break
                rise = rise or j
            bridged += deficit
            last, end, deficit = j, j, 0.0
            if a > height:
                height, peak = a, j
        else:
            deficit += _POWER - a * a * per_power
            if deficit <= 0:
                end, deficit = j, 0.0
            elif deficit > _LIMIT and j - last >= hold:
                # Bridged gaps lower the limit, or one long burst would chain all later pulses.
                extension = _LIMIT_PER_SAMPLE * (end - start) - 2 * bridged
                if deficit > _LIMIT + extension:
                    break
        current = a if a > current else current
        j += 1
    if end >= j:  # the next pulse's front was taken in: give it back
        end = j - 1
        if peak >= j:
            peak = first
            for k in range(first, j):
                peak = k if abs(v[k] - zero) > abs(v[peak] - zero) else peak
    side = 1.0 if v[end] > zero else -1.0
    while end + 1 < j:
        end += 1
        if side * (v[end] - zero) < 0.1 * sigma:
            break
    return end + 1, peak, j, 0 < rise < j, cut


@kernel()
def count_near(
    values: Floats, starts: Ints, stops: Ints, limits: Floats, reach: Floats, out: Ints
) -> None:
    """For each window and limit, count the samples at the limit, and the others within reach."""
    for event in range(len(starts)):
        window = values[starts[event] : stops[event]]
        for side in range(len(limits)):
            limit, within, at, near = limits[side], reach[event], 0, 0
            for k in range(len(window)):
                at += window[k] == limit
                near += abs(window[k] - limit) <= within
            out[event, side, 0], out[event, side, 1] = at, near - at
