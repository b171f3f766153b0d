"""What goes in at the door and what comes out."""

import os
from typing import IO, Any, Protocol, TypeAlias

import numpy as np
from PIL import Image

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Pixels: TypeAlias = np.ndarray[Any, np.dtype[np.uint8]]
"""Of shape (height, width, 3)."""


class ArrayLike(Protocol):
    def __array__(self) -> Array: ...


Source: TypeAlias = (
    str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | Image.Image | ArrayLike
)
