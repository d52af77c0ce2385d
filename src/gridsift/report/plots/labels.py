"""Room for a chart's labels. Lengths are in points.

The browser draws the text, with fonts that Python may not have. So a label gets the room that the
widest and the tallest of the common fonts need, and the chart grows to give it that room.
"""

from collections.abc import Sequence

import numpy as np

FONT_SIZE = 9.5
LINE = 1.45 * FONT_SIZE
"""The height of a line of labels in Noto Sans CJK, the tallest of the common fonts."""
FONTS = "Arial, 'Liberation Sans', 'Microsoft YaHei', 'PingFang SC', sans-serif"

_SPACE = 3.0
# Widths in DejaVu Sans, which is among the widest. Any other character gets a whole em.
_EMS = {
    character: ems
    for ems, characters in {
        0.32: " ',.IJijl",
        0.40: "!()-/:;[\\]f|t",
        0.52: '"*_`rsz',
        0.60: "?FLPckvxy",
        0.64: "$0123456789ESTYabdeghnopqu{}",
        0.72: "ABCKRVXZ",
        0.84: "#&+<=>DGHNOQU^w~−",
    }.items()
    for character in characters
}


def text_width(text: str) -> float:
    """Room enough for a label in any common font. Verdana is a little wider in places."""
    return 1.05 * FONT_SIZE * sum(_EMS.get(character, 1.0) for character in text)


def have_room(
    texts: Sequence[str], middles: Sequence[float], edge: float, upright: bool
) -> list[bool]:
    """Which labels along an axis neither touch the one before, nor reach past 0 or the ``edge``."""
    fits, taken = [False] * len(texts), 0.0
    for i in np.argsort(middles):
        half = (LINE if upright else text_width(texts[i]) + _SPACE) / 2
        if taken <= middles[i] - half and middles[i] + half <= edge:
            fits[i], taken = True, middles[i] + half
    return fits


def apart(places: Sequence[float], height: float) -> list[float]:
    """Move places between 0 and ``height`` until they are a line apart, keeping their order."""
    order, moved = np.argsort(places, kind="stable"), list(places)
    floor, ceiling = 0.0, height
    for i in order:
        moved[i] = max(moved[i], floor)
        floor = moved[i] + LINE
    for i in order[::-1]:
        moved[i] = min(moved[i], ceiling)
        ceiling = moved[i] - LINE
    return moved
