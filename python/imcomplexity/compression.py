"""JPEG files that spend their bytes where people see complexity, after Betke (2021), section 6."""

from __future__ import annotations

import functools
import io
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image

from . import _native, images
from ._native import COARSENING_BLOCK as BLOCK
from .checks import whole
from .images import Array, LoadOptions, Source, jpeg
from .perceived import local
from .perceived.model import Choice, Prediction, load_model

# Scales of the standard tables, from all steps 1 to all steps 255.
_FINEST, _COARSEST = 0.005, 26.0
_HALVED_ABOVE = 0.3
# The share of the budget that may stay unused.
_SLACK = 0.01
_TRIALS = 14
_SAMPLE_PIXELS = 1_000_000
# With more bits a pixel than this, chroma keeps its full resolution.
_RICH = 4
_MAX_FACTOR = 6

Encoder = Callable[[float], bytes]


def compress(
    image: Source,
    max_bytes: int,
    *,
    model: Choice = "builtin",
    coverage: float = 0.9,
    mix: float = 0.5,
    **options: Any,
) -> bytes:
    """A baseline JPEG file of the image, at its own size and of at most `max_bytes`.

    Args:
        model, coverage: As for `imcomplexity.perceived.predict`.
        mix: A place's weight is `mix` times its predicted mean, plus the rest times its interval's width.
        **options: `bands`, `value_range` and `max_pixels`, as for `imcomplexity.load`.

    Raises:
        ValueError: No JPEG of this image is that small. The message gives the least size.
    """
    max_bytes, chosen = whole("the budget in bytes", max_bytes, 1, 2**62), load_model(model)
    quantile = chosen.quantile(coverage)
    if not 0 <= mix <= 1:
        raise ValueError(f"mix must be from 0 to 1, not {mix!r}")
    with images.naming(images.name_of(image)):
        scene = images.read_scene(image, LoadOptions(size=None, draft=False, **options))
        jpeg.check_size(scene)
    return encode(scene, _factors(local.of_scene(scene, chosen, quantile), mix), max_bytes)


def _factors(found: Prediction, mix: float) -> Array:
    """How much coarser each place is kept than those in the top quarter by weight.

    The paper's steps are inverse to the weight. A wider dead zone saves less than a wider step does,
    so ours is inverse to the weight's square.
    """
    weights = mix * found.mean + (1 - mix) * (found.upper - found.lower)
    if (top := np.quantile(weights, 0.75)) <= 0:
        # On a scale that reaches below 0, weights count from the lowest.
        weights, top = weights - weights.min(), top - weights.min()
    return np.asarray(1 / np.clip(np.maximum(weights, 0) ** 2 / (top**2 or 1), 1 / _MAX_FACTOR, 1))


def encode(scene: Image.Image, factors: Array, max_bytes: int) -> bytes:
    """The finest JPEG that fits, with the dead zones widened by a map of `factors` of any resolution."""
    blocks = math.ceil(scene.width / BLOCK), math.ceil(scene.height / BLOCK)
    factors = np.asarray(
        Image.fromarray(factors.astype(np.float32)).resize(blocks, Image.Resampling.BILINEAR)
    )
    pixels = np.asarray(scene if scene.mode == "RGB" else scene.convert("RGB"))
    subsampled = 8 * max_bytes < _RICH * scene.width * scene.height
    encoder = functools.partial(_encoded, scene=scene, subsampled=subsampled)
    scale, slope, haste = 1.0, -0.5, 0.0
    # Trials on a large image are slow, so its search starts from that of a few strips, and settles for less.
    if (step := min(scene.width * scene.height // _SAMPLE_PIXELS, blocks[1] // 4)) > 1:
        strips = pixels[np.arange(len(pixels)) // BLOCK % step == step // 2]
        sample = functools.partial(encoder, strips, factors[step // 2 :: step])
        _, scale, slope = _search(sample, max_bytes * len(strips) / len(pixels), scale, slope, haste)
        haste = _SLACK
    content = _search(functools.partial(encoder, pixels, factors), max_bytes, scale, slope, haste)[0]
    if len(content) > max_bytes:
        raise ValueError(
            f"{max_bytes:,} bytes are too few: at {scene.width}×{scene.height} pixels, this image needs "
            f"{len(content):,}; allow more, or shrink it first"
        )
    return content


def _search(
    encoder: Encoder, budget: float, scale: float, slope: float, haste: float
) -> tuple[bytes, float, float]:
    """The largest file that fits, else the coarsest; its scale; and the slope of log size by log scale.

    The share of the budget that may stay unused grows by `haste` with each trial.
    """
    too_fine, fits, best, last = 0.0, math.inf, b"", None
    for trial in range(1, _TRIALS + 1):
        scale = _COARSEST if trial == _TRIALS and not best else scale
        content, slack = encoder(scale), _SLACK + haste * trial
        if len(content) <= budget:
            fits, best = scale, max(best, content, key=len)
        else:
            too_fine = scale
        # Tables hold whole numbers, so sizes come in steps, and some budgets cannot be filled.
        stuck = fits == _FINEST or too_fine == _COARSEST or fits < 1.004 * too_fine
        if stuck or len(best) >= (1 - slack) * budget:
            break
        if last and abs(math.log(scale / last[0])) > 0.05:
            slope = min(math.log(len(content) / last[1]) / math.log(scale / last[0]), -0.02)
        last = scale, len(content)
        scale *= math.exp(min(math.log((1 - slack / 2) * budget / len(content)) / slope, 9))
        scale = min(max(scale, _FINEST), _COARSEST)
        if not too_fine < scale < fits or (trial > 4 and too_fine and best):
            scale = math.sqrt(max(too_fine, _FINEST) * min(fits, _COARSEST))
    return best or content, min(fits, _COARSEST), slope


def _encoded(pixels: Array, factors: Array, scale: float, scene: Image.Image, subsampled: bool) -> bytes:
    """Dropped frequencies leave ringing, and clipping that at white or black would bring them back.

    So the encoder gets half the contrast and half the steps, which gives the same coefficients, and the
    file is then made to state the whole steps. Fine steps cannot be halved, but ring little.
    """
    gain = 2 if scale > _HALVED_ABOVE else 1
    # Steps round up at different scales, so that sizes change little by little.
    steps = np.clip(_standard_tables() * scale / gain + np.arange(64) * 0.618 % 1, 1, 255 // gain).astype(int)
    factors = factors if scale > _FINEST else np.ones_like(factors)
    coarse = _native.coarsen(pixels, factors, (gain * steps).tolist(), subsampled, 1 / gain)
    image = Image.frombuffer("RGBX", pixels.shape[1::-1], coarse, "raw", "RGBX", 0, 1)
    grey = scene.mode == "L"
    # Without its profile, a wide-gamut photo would change colour. Other metadata stays behind.
    profile = scene.info.get("icc_profile") or b""
    content = jpeg.encoded(
        image.getchannel(1) if grey else image,
        qtables=steps.tolist(),
        subsampling="4:2:0" if subsampled and not grey else "4:4:4",
        optimize=True,
        icc_profile=profile if profile[16:20] == (b"GRAY" if grey else b"RGB ") else None,
    )
    return content.replace(_table_segments(steps, scene.mode), _table_segments(gain * steps, scene.mode), 1)


def _table_segments(steps: Array, mode: str) -> bytes:
    """As they stand in a file: from the first DQT marker, 69 bytes for each table in use."""
    content = jpeg.encoded(Image.new(mode, (1, 1)), qtables=steps.tolist())
    return content[content.index(b"\xff\xdb") :][: 69 if mode == "L" else 138]


@functools.cache
def _standard_tables() -> Array:
    """For luma and chroma. Quality 50 leaves them unscaled."""
    written: Any = Image.open(io.BytesIO(jpeg.encoded(Image.new("RGB", (1, 1)), quality=50)))
    return np.array([written.quantization[0], written.quantization[1]])
