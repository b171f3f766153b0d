"""Writing JPEG in memory."""

import io
from typing import Any

from PIL import Image

from .._native import ImageError

_MAX_SIDE = 65500


def check_size(image: Image.Image) -> None:
    if max(image.size) > _MAX_SIDE:
        raise ImageError(f"JPEG allows no side above {_MAX_SIDE} pixels")


def encoded(image: Image.Image, **settings: Any) -> bytes:
    """`settings` are Pillow's."""
    check_size(image)
    file = io.BytesIO()
    image.save(file, "JPEG", **settings)
    return file.getvalue()
