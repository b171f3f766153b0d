"""The measures that complexity scores are usually set against. All of them rate noise highly.

Each is a function of an image and of the options of `imcomplexity.load`, and so works on 224×224
pixels by default. Values compare only at the same size.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from ..checks import one_of
from ..images import LoadKeywords, Source, load
from .clutter import feature_congestion, subband_entropy
from .compression import jpeg_bit_rate, jpeg_ratio, machado2015
from .entropies import entropy, glcm_entropy, local_entropy
from .gradients import edge_density, fractal_dimension, khan2021, redies2012

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = [
    "NAMES",
    "edge_density",
    "entropy",
    "feature_congestion",
    "fractal_dimension",
    "glcm_entropy",
    "jpeg_bit_rate",
    "jpeg_ratio",
    "khan2021",
    "local_entropy",
    "machado2015",
    "measure",
    "redies2012",
    "subband_entropy",
]

_FUNCTIONS: dict[str, Callable[..., float]] = {
    function.__name__: function
    for function in (
        entropy,
        glcm_entropy,
        fractal_dimension,
        jpeg_ratio,
        machado2015,
        redies2012,
        khan2021,
        edge_density,
        local_entropy,
        jpeg_bit_rate,
        feature_congestion,
        subband_entropy,
    )
}
NAMES = tuple(_FUNCTIONS)


def measure(image: Source, names: Iterable[str] = NAMES, **options: Unpack[LoadKeywords]) -> dict[str, float]:
    """Every baseline, or those in `names`, from one decoding of the image."""
    names = [names] if isinstance(names, str) else list(names)
    for name in names:
        one_of("each of names", name, NAMES)
    pixels = load(image, **options)
    return {name: _FUNCTIONS[name](pixels, size=None, max_pixels=pixels.size) for name in names}
