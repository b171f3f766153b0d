"""From a scene to pixels of a given size."""

import numpy as np
from PIL import Image

from .. import _native
from ..parallel import check_wanted
from .types import Pixels

# From 6 times the target's size, whole blocks are averaged first, which is far faster.
REDUCING_GAP = 3


def resized(scene: Image.Image, size: tuple[int, int]) -> Pixels:
    """The RGB pixels of Pillow 13's bicubic `resize` with that `reducing_gap`."""
    if size == scene.size:
        pixels = np.atleast_3d(np.asarray(scene))
    else:
        across, down = (
            max(old // (new * REDUCING_GAP), 1) for old, new in zip(scene.size, size, strict=True)
        )
        reduced = scene.reduce((across, down)) if across * down > 1 else scene
        extent = scene.width / across, scene.height / down
        rows = _native.resize(np.atleast_3d(np.asarray(reduced)), extent, size, check_wanted)
        pixels = rows.reshape(size[1], size[0], -1)
    return pixels if pixels.shape[2] == 3 else np.dstack([pixels] * 3)
