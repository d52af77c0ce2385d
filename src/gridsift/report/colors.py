"""Colours that mean the same in every chart, table and diagram."""

INK, MUTED, AXIS, RULE, ACCENT = "#1c2733", "#5b6875", "#9aa5b1", "#dfe4ea", "#0b5c97"

# Six of Okabe and Ito's colours and Tol's indigo. Each later one lies as far as possible from
# those before it, for normal, protan, deutan and tritan vision at once.
PALETTE = (
    "#0072b2", "#e69f00", "#009e73", "#d55e00", "#56b4e9", "#cc79a7",
    "#332288", "#552200", "#bbdd88", "#442255", "#eecccc", "#776633",
    "#882244", "#9988ff", "#aa9955", "#aaddff", "#994477", "#6655cc",
    "#773388", "#aa2200", "#eebb55", "#ff4477", "#00dd99", "#333322",
    "#bbbbcc", "#996655", "#774433", "#88aacc", "#cc9944", "#552244",
)  # fmt: skip
_MARKERS = "os^DvPX"


def class_color(k: int) -> str:
    """The colour of class number ``k``. Always write the class's name beside it."""
    return PALETTE[k % len(PALETTE)]


def class_marker(k: int) -> str:
    """A marker, by its letter in matplotlib. With the colour, it tells 210 classes apart."""
    return _MARKERS[k % len(_MARKERS)]


def shade(depth: float) -> str:
    """From white at 0 to blue at 1, and to brown at -1. Beyond 0.7, write on it in white."""
    full = bytes.fromhex(ACCENT[1:] if depth > 0 else "a8480a")
    return "#" + bytes(round(255 - min(abs(depth), 1) * (255 - part)) for part in full).hex()
