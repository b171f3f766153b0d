"""From a PIL image of any mode to a scene."""

from typing import Any

import numpy as np
from PIL import Image

from .._native import ImageError
from .options import LoadOptions
from .transparency import flatten
from .values import Raster

ORIENTATION_TAG = 274
NO_DATA_TAG = 42113
_SAMPLES_TAG = 277
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class Scene(Image.Image):
    """An image that has been through the door, and so is not turned or mapped again."""

    @classmethod
    def copy_of(cls, scene: Image.Image) -> Image.Image:
        copy = scene.copy()
        copy.__class__ = cls
        return copy


def to_scene(image: Image.Image, options: LoadOptions) -> Image.Image:
    """Leaves `image` as it is, and returns it if it already is a scene."""
    if isinstance(image, Scene):
        return image
    options.admit(*image.size)
    if drops_bands(image):
        raise ImageError("Pillow drops some bands of this TIFF; pass its path or its bytes instead")
    image.load()
    # Only now: while loading, some decoders turn the image themselves and drop the tag.
    orientation = orientation_of(image)
    if image.mode == "F" or image.mode.startswith("I"):
        values = np.asarray(image)[..., None]
        raster = Raster.of(
            values, key=image.info.get("transparency"), no_data=tags_of(image).get(NO_DATA_TAG)
        )
        return upright(raster.to_scene(options), orientation)
    mode = "L" if image.mode in ("1", "L", "LA", "La") else "RGB"
    transparent = image.has_transparency_data
    mode += "A" * transparent
    image = image if image.mode == mode else image.convert(mode)
    if options.bands or options.value_range:
        image = Raster.of(np.atleast_3d(np.asarray(image)), has_alpha=transparent).to_scene(options)
    elif transparent:
        image = flatten(image.convert(mode[:-1]), image.getchannel("A"))
    return upright(image, orientation)


def tags_of(image: Image.Image) -> Any:
    return getattr(image, "tag_v2", {})


def drops_bands(image: Image.Image) -> bool:
    return bool(tags_of(image).get(_SAMPLES_TAG, 1) > len(image.getbands()))


def orientation_of(image: Image.Image) -> object:
    try:
        return image.getexif().get(ORIENTATION_TAG)
    except (SyntaxError, ValueError):
        # Viewers, too, show a picture with broken metadata as it is stored.
        return None


def upright(image: Image.Image, orientation: object) -> Image.Image:
    turn = _TURNS.get(orientation) if isinstance(orientation, int) else None
    return image if turn is None else image.transpose(turn)
