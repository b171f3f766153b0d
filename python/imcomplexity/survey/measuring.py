"""From a file to its rows."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from .. import images
from .._native import ImageError
from ..checks import one_of, whole
from ..options import Options
from ..parallel import ordered_map
from ..scoring import SCORE_VERSION, score_picture
from ..writing import Row

if TYPE_CHECKING:
    from ..perceived import Model

BOX_COLUMNS = ("left", "top", "width", "height")
PERCEIVED_COLUMNS = ("perceived", "perceived_lower", "perceived_upper")


@dataclass(frozen=True)
class Survey:
    """What to measure in each file."""

    options: Options
    metrics: tuple[str, ...] = ("score",)
    levels: bool = False
    """Whether to add each level's share of the score."""
    tile: int | None = None
    model: Model | None = None
    """Of perceived complexity, if that is to be added."""
    coverage: float = 0.9

    def __post_init__(self) -> None:
        if self.metrics != ("score",):
            from ..baselines import NAMES

            for name in self.metrics:
                one_of("each metric", name, ("all", "score", "perceived", *NAMES))
            names = ("score", *(NAMES if "all" in self.metrics else ()), *self.metrics)
            object.__setattr__(
                self,
                "metrics",
                tuple(name for name in dict.fromkeys(names) if name not in ("all", "perceived")),
            )
        if self.model:
            self.model.quantile(self.coverage)
        if self.tile is not None:
            whole("tile", self.tile, 1, images.MAX_SIDE)

    @property
    def level_columns(self) -> list[str]:
        return (
            [f"level{number + 1}" for number in range(len(self.options.patch_sizes))] if self.levels else []
        )

    @property
    def measures(self) -> list[str]:
        return ["score", *self.level_columns, *self.metrics[1:], *(PERCEIVED_COLUMNS if self.model else ())]

    @property
    def columns(self) -> list[str]:
        return ["path", *(BOX_COLUMNS if self.tile else ()), *self.measures, "error"]

    @property
    def settings(self) -> dict[str, Any]:
        """Everything that the numbers in a row depend on."""
        settings = {"metrics": self.metrics, "levels": self.levels, "tile": self.tile}
        settings |= {"perceived": self.model and f"model {self.model.checksum()} at {self.coverage}"}
        settings |= dataclasses.asdict(self.options) | {"SCORE_VERSION": SCORE_VERSION}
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
        if self.model:
            pixels = picture.pixels
            if pixels.shape[:2] != (images.SIDE, images.SIDE):
                pixels = images.load(picture.shrunk_from or pixels, max_pixels=2**62)
            mean, _, lower, upper = self.model.interval(
                *self.model.estimate(pixels), self.model.quantile(self.coverage)
            )
            row |= dict(zip(PERCEIVED_COLUMNS, map(float, (mean, lower, upper)), strict=True))
        return row
