"""The one door: any path, bytes, file, PIL image or array becomes pixels here and nowhere else.

A source becomes a *scene*, which is 8-bit, upright, opaque and at its own size. Resizing the scene
gives the pixels that are scored.
"""

from .door import Picture, load, load_grey, name_of, naming, read, read_scene
from .files import EXTENSIONS
from .many import Box, Tiles, Watch, as_collection, map_images, rereadable, watched
from .options import MAX_SIDE, SIDE, LoadKeywords, LoadOptions
from .resizing import resized
from .types import Array, Pixels, Source

__all__ = [
    "EXTENSIONS",
    "MAX_SIDE",
    "SIDE",
    "Array",
    "Box",
    "LoadKeywords",
    "LoadOptions",
    "Picture",
    "Pixels",
    "Source",
    "Tiles",
    "Watch",
    "as_collection",
    "load",
    "load_grey",
    "map_images",
    "name_of",
    "naming",
    "read",
    "read_scene",
    "rereadable",
    "resized",
    "watched",
]
