"""Arrays of records. A kernel compiles far sooner on a record's fields than on as many arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Records = NDArray[np.void]


def record_type(**fields: Any) -> np.dtype[np.void]:
    """Each field is a type, or a type and a length. They follow each other without gaps."""
    return np.dtype(list(fields.items()))
