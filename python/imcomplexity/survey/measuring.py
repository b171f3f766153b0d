"""From a file to its rows."""

import dataclasses
from dataclasses import dataclass
from typing import Any

from .. import images
from .._native import ImageError
from ..checks import one_of, whole
from ..options import Options
from ..parallel import ordered_map
from ..scoring import SCORE_VERSION, score_picture
from ..writing import Row

BOX_COLUMNS = ("left", "top", "width", "height")


@dataclass(frozen=True)
class Survey:
    """What to measure in each file."""

    options: Options
    metrics: tuple[str, ...] = ("score",)
    levels: bool = False
    """Whether to add each level's share of the score."""
    tile: int | None = None

    def __post_init__(self) -> None:
        if self.metrics != ("score",):
            from ..baselines import NAMES

            for name in self.metrics:
                one_of("each metric", name, ("all", "score", *NAMES))
            names = ("score", *(NAMES if "all" in self.metrics else ()), *self.metrics)
            object.__setattr__(self, "metrics", tuple(name for name in dict.fromkeys(names) if name != "all"))
        if self.tile is not None:
            whole("tile", self.tile, 1, images.MAX_SIDE)

    @property
    def level_columns(self) -> list[str]:
        return (
            [f"level{number + 1}" for number in range(len(self.options.patch_sizes))] if self.levels else []
        )

    @property
    def measures(self) -> list[str]:
        return ["score", *self.level_columns, *self.metrics[1:]]

    @property
    def columns(self) -> list[str]:
        return ["path", *(BOX_COLUMNS if self.tile else ()), *self.measures, "error"]

    @property
    def settings(self) -> dict[str, Any]:
        """Everything that the numbers in a row depend on."""
        settings = dataclasses.asdict(self)
        settings |= settings.pop("options") | {"SCORE_VERSION": SCORE_VERSION}
        del settings["max_pixels"]
        return settings

    def rows(self, path: str, threads: int) -> list[Row]:
        """A row for the file or for each of its tiles, or one row with an error. None has a path yet."""
        try:
            if self.tile is None:
                return [self._measure(images.read(path, self.options), threads)]
            tiles = images.Tiles(path, self.tile, self.options)

            def measure_tile(box: images.Box) -> Row:
                return dict(zip(BOX_COLUMNS, box, strict=True)) | self._measure(tiles.read(box), 1)

            return list(ordered_map(measure_tile, tiles.boxes, threads))
        except ImageError as error:
            return [{"error": " ".join(str(error).split())}]

    def _measure(self, picture: images.Picture, threads: int) -> Row:
        total, levels = score_picture(picture, self.options, threads)
        shares = (entropy * weight for entropy, weight, *_ in levels)
        row = {"score": total} | dict(zip(self.level_columns, shares, strict=False))
        if names := self.metrics[1:]:
            from .. import baselines

            row |= baselines.measure(picture.pixels, names, size=None, max_pixels=picture.pixels.size)
        return row
