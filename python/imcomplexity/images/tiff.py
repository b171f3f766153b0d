"""Scientific TIFF files, through tifffile."""

from typing import IO

import numpy as np
from PIL import Image

from .._native import ImageError
from ..extras import require
from . import pillow
from .options import LoadOptions
from .values import Raster

SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_BITS_TAG, _PHOTOMETRIC_TAG, _FORMAT_TAG = 258, 262, 339
_WHITE_IS_ZERO, _RGB, _PALETTE, _YCBCR = 0, 2, 3, 6
_PREMULTIPLIED_ALPHA, _STRAIGHT_ALPHA = 1, 2
_JPEG = 7


def is_beyond_pillow(image: Image.Image) -> bool:
    """Whether Pillow would drop bands or bits, misread signs, or apply its own pixel limit."""
    tags = pillow.tags_of(image)
    bits, signed = max(tags.get(_BITS_TAG, (1,))), tags.get(_FORMAT_TAG, (1,))[0] != 1
    if len(image.getbands()) > 1:
        misread = bits > 8 and image.mode != "CMYK"
    else:
        inverted = tags.get(_PHOTOMETRIC_TAG) == _WHITE_IS_ZERO
        misread = (bits, signed) in ((8, True), (32, False)) or (bits > 8 and inverted)
    return (
        misread
        or pillow.drops_bands(image)
        or image.width * image.height > (Image.MAX_IMAGE_PIXELS or np.inf)
    )


def decode(file: IO[bytes], options: LoadOptions) -> Image.Image:
    """The scene of the first page."""
    tifffile = require("tifffile", "tiff")
    file.seek(0)
    with tifffile.TiffFile(file) as container:
        if not container.pages:
            raise ImageError("the TIFF file is cut off or has no image")
        page = container.pages[0]
        options.admit(page.imagewidth, page.imagelength * page.imagedepth, page.samplesperpixel)
        # (separate bands, depth, height, width, interleaved bands), of which one kind is 1.
        planes = page.asarray(squeeze=False, maxworkers=1)[:, 0]
        values = planes[0] if len(planes) == 1 else np.moveaxis(planes[..., 0], 0, -1)
        orientation, no_data = map(page.tags.valueof, (pillow.ORIENTATION_TAG, pillow.NO_DATA_TAG))
        kind, last = page.photometric, page.extrasamples[-1:]
        if kind == _PALETTE:
            values, no_data = (page.colormap.T >> 8).astype(np.uint8)[values[..., 0].astype(np.uint16)], None
        elif kind == _WHITE_IS_ZERO:
            values, no_data = (-values if values.dtype.kind == "f" else ~values), None
        elif kind > _RGB and (kind, page.compression) != (_YCBCR, _JPEG) and not options.bands:
            raise ImageError(
                f"its colours are {getattr(kind, 'name', kind)}; pick bands with bands= or --bands"
            )
    has_alpha = last in ((_PREMULTIPLIED_ALPHA,), (_STRAIGHT_ALPHA,))
    raster = Raster.of(values, has_alpha=has_alpha, no_data=no_data)
    if last == (_PREMULTIPLIED_ALPHA,):
        raster = raster.unpremultiplied()
    return pillow.upright(raster.to_scene(options), orientation)
