"""Choosing a decoder for a file."""

import importlib
import io
from collections.abc import Iterator
from typing import IO, cast

import numpy as np
from PIL import Image, ImageFile

from .._native import ImageError
from ..extras import require
from . import pillow, tiff
from .options import LoadOptions
from .types import Array
from .values import Raster

# Pillow's plugins for still pictures. Its others include EPS, which runs an outside program.
_PLUGINS = {
    "Jpeg": ".jpg .jpeg .jpe .jfif .mpo",
    "Png": ".png .apng",
    "WebP": ".webp",
    "Gif": ".gif",
    "Tiff": ".tif .tiff",
    "Bmp": ".bmp",
    "Avif": ".avif",
    "Ppm": ".pbm .pgm .ppm .pnm .pfm",
    "Jpeg2K": ".jp2 .j2k .jpx",
    "Ico": ".ico",
    "Qoi": ".qoi",
    "Pcx": ".pcx",
    "Psd": ".psd",
    "Dds": ".dds",
}
EXTENSIONS = frozenset(" ".join([*_PLUGINS.values(), ".heic .heif .hif .tga"]).split())
"""In lower case."""
_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")


def decode(file: IO[bytes], options: LoadOptions, extension: str = "") -> Image.Image:
    """The scene of a file's first frame. The content, not the extension, decides its format."""
    if not file.seekable():
        file = io.BytesIO(file.read())
    start = file.read(16)
    if not start:
        raise ImageError("the file is empty")
    problem = "not an image in a format that can be read"
    for opener in _openers(start, extension.lower()):
        file.seek(0)
        try:
            image = opener(file)
        except SyntaxError as error:
            problem = f"the file is damaged or of an unknown kind ({error})"
            continue
        except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
            problem = f"{error} To read it, raise both max_pixels and PIL.Image.MAX_IMAGE_PIXELS"
            break
        if image.format == "TIFF" and tiff.is_beyond_pillow(image):
            break
        options.admit(*image.size)
        if options.draft and options.size is not None:
            # Twice the target's longer side, whichever way the image is then turned.
            image.draft(None, (2 * max(options.target(*image.size)),) * 2)
        if image.format == "PNG":
            return _decode_png(image, file, options)
        return pillow.to_scene(image, options)
    if start[:4] in tiff.SIGNATURES:
        return tiff.decode(file, options)
    raise ImageError(problem)


def _openers(start: bytes, extension: str) -> Iterator[type[ImageFile.ImageFile]]:
    """The decoders that accept a file's first bytes, each imported only when its turn comes.

    `Image.open` would apply Pillow's own pixel limit to every format, and only a global setting can raise it.
    """
    for plugin in sorted(_PLUGINS, key=lambda plugin: extension not in _PLUGINS[plugin].split()):
        importlib.import_module(f"PIL.{plugin}ImagePlugin")
        opener, accepts = Image.OPEN["JPEG2000" if plugin == "Jpeg2K" else plugin.upper()]
        verdict = accepts is None or accepts(start)
        if isinstance(verdict, str):
            raise ImageError(verdict)
        if verdict:
            yield cast(type[ImageFile.ImageFile], opener)
    if start[4:8] == b"ftyp" and start[8:12] in _HEIF_BRANDS:
        yield require("pillow_heif", "heif").HeifImageFile
    # This format has no signature.
    if extension == ".tga":
        yield importlib.import_module("PIL.TgaImagePlugin").TgaImageFile


def _decode_png(image: ImageFile.ImageFile, file: IO[bytes], options: LoadOptions) -> Image.Image:
    """Makes up for what Pillow drops: the low bytes of 16-bit colour, and 2- and 4-bit colour keys."""
    arguments = image.tile[0].args if image.tile else None
    # Pillow 13 adds a flag for interlaced files.
    layout, *flags = arguments if isinstance(arguments, tuple) else [arguments]

    def unpacked_as(other: str) -> Array:
        file.seek(0)
        again = type(image)(file)
        again.tile = [tile._replace(args=(other, *flags)) for tile in again.tile]
        return np.asarray(again, np.uint16)

    if layout == "LA;16B":
        both = unpacked_as("RGBA")
        values = both[..., ::2] << 8 | both[..., 1::2]
    elif layout in ("RGB;16B", "RGBA;16B"):
        values = unpacked_as(f"{image.mode};16B") << 8 | unpacked_as(f"{image.mode};16L")
    else:
        white = {"L;2": 3, "L;4": 15}.get(str(layout), 0)
        if white and 0 < image.info.get("transparency", 0) <= white:
            image.info["transparency"] *= 255 // white
        return pillow.to_scene(image, options)
    raster = Raster.of(values, has_alpha=image.mode == "RGBA", key=image.info.get("transparency"))
    return pillow.upright(raster.to_scene(options), pillow.orientation_of(image))
