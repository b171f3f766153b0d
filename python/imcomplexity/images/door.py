"""From any source to a scene, and from a scene to the pixels that get scored."""

from __future__ import annotations

import contextlib
import io
import os
from collections.abc import Iterator
from typing import IO, TYPE_CHECKING, NamedTuple, cast

import numpy as np
from PIL import Image

from .._native import ImageError
from . import arrays, files, pillow
from .options import LoadKeywords, LoadOptions
from .resizing import resized
from .types import Array, Pixels, Source

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Picture(NamedTuple):
    pixels: Pixels
    shrunk_from: Image.Image | None
    """The scene, if it had more pixels."""


def load(image: Source, **options: Unpack[LoadKeywords]) -> Pixels:
    """The pixels that get scored: a new uint8 array, of shape (224, 224, 3) by default.

    Args:
        image: A path, the bytes of a file, an open binary file, a PIL image, or an array or CPU
            tensor of bools, integers or floats with its channels last or first.
        size: A side or (width, height), each 1 to 16384; "area" for the area of 224×224 in the
            image's own proportions; or None for no resizing.
        bands: One band or three, counted from 0, to show as grey or as red, green and blue.
        value_range: The values to show as black and white. By default, data that is really 8-bit
            is mapped as such and anything else has its valid range stretched.
        max_pixels: Larger images are refused before they are decoded. 150 million by default.
        draft: Lets large JPEG files be decoded at a reduced scale, which changes their pixels.

    Raises:
        ImageError: The image is broken, ambiguous or too large, or needs a missing extra.
    """
    with naming(name_of(image)):
        return read(image, LoadOptions(**options)).pixels.copy()


def load_grey(image: Source, **options: Unpack[LoadKeywords]) -> Array:
    """The luma of `load`'s pixels: uint8 of shape (H, W)."""
    return np.asarray(Image.fromarray(load(image, **options)).convert("L"))


def read(source: Source, options: LoadOptions) -> Picture:
    """The pixels may share memory with `source`."""
    if type(source) is np.ndarray and _is_ready(source, options):
        return Picture(np.ascontiguousarray(source), None)
    scene = read_scene(source, options)
    width, height = options.target(*scene.size)
    return Picture(
        resized(scene, (width, height)), scene if width * height < scene.width * scene.height else None
    )


def _is_ready(array: Pixels, options: LoadOptions) -> bool:
    if array.dtype != np.uint8 or array.shape[2:] != (3,) or options.bands or options.value_range:
        return False
    height, width = array.shape[:2]
    options.admit(width, height)
    return options.target(width, height) == (width, height)


def read_scene(source: Source, options: LoadOptions) -> Image.Image:
    """The whole image in mode L or RGB. It may be `source` itself."""
    if isinstance(source, str | os.PathLike):
        with _decoding(), open(source, "rb") as file:
            return files.decode(file, options, os.path.splitext(os.fsdecode(source))[1])
    with _decoding():
        if isinstance(source, Image.Image):
            return pillow.to_scene(source, options)
        if _is_encoded(source):
            return files.decode(io.BytesIO(_bytes_of(source)), options)
        return arrays.to_scene(arrays.to_array(source), options)


def snapshot(source: Source, options: LoadOptions) -> Source:
    """`source` as it is now, for reading later: its owner may close it, or refill it with the next."""
    if isinstance(source, str | os.PathLike):
        return source
    with _decoding():
        if isinstance(source, Image.Image):
            return pillow.Scene.copy_of(pillow.to_scene(source, options))
        return _bytes_of(source) if _is_encoded(source) else arrays.to_array(source).copy()


def _is_encoded(source: Source) -> bool:
    return isinstance(source, bytes | bytearray | memoryview) or hasattr(source, "read")


def _bytes_of(source: Source) -> bytes:
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if isinstance(source, io.TextIOBase):
        raise ImageError('the file is open as text; open it with "rb"')
    file = cast(IO[bytes], source)
    # As with Pillow, the whole file is the image. A pipe or a response has only what is left.
    with contextlib.suppress(AttributeError, OSError):
        file.seek(0)
    return file.read()


def name_of(source: Source) -> str | None:
    """The file name of a source that has one."""
    name = getattr(source, "filename", None) or getattr(source, "name", None)
    name = source if isinstance(source, str | os.PathLike) else name
    return os.fsdecode(name) if isinstance(name, str | os.PathLike) else None


@contextlib.contextmanager
def naming(name: str | None) -> Iterator[None]:
    """Puts `name` before the message of any `ImageError`."""
    try:
        yield
    except ImageError as error:
        if name:
            error.args = (f"{name}: {error}",)
        raise


@contextlib.contextmanager
def _decoding() -> Iterator[None]:
    """Decoders raise errors of every class on broken files."""
    try:
        yield
    except ImageError:
        raise
    except Exception as error:
        raise ImageError(getattr(error, "strerror", None) or str(error) or type(error).__name__) from error
