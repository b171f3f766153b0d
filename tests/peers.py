"""Independent versions of the baselines, for tests and benchmarks. Each takes loaded pixels."""

import io

import numpy as np
from PIL import Image
from scipy import fft, ndimage, stats
from skimage import feature, filters, measure


def grey(pixels):
    return np.array(Image.fromarray(pixels).convert("L"))


def glcm_entropy(pixels):
    matrices = feature.graycomatrix(grey(pixels), [1, 4, 8, 16, 32], [0, np.pi / 2], normed=True)
    return stats.entropy(matrices.reshape(256 * 256, -1), base=2).mean()


def sobel(pixels):
    """scikit-image divides the magnitude by √2."""
    return filters.sobel(grey(pixels)) * np.sqrt(2)


def jpeg_bytes(array):
    file = io.BytesIO()
    Image.fromarray(array).save(file, "JPEG")
    return len(file.getvalue())


def machado2015(pixels):
    greys = grey(pixels).astype(float)
    magnitude = np.sqrt(ndimage.sobel(greys, 0) ** 2 + ndimage.sobel(greys, 1) ** 2)
    return jpeg_bytes(np.rint(magnitude / 4).clip(0, 255).astype(np.uint8)) / greys.size


def fractal_dimension(pixels):
    """For sides that are multiples of 32 and below 256."""
    light = (greys := grey(pixels)) > greys.mean()
    corner = {"footprint": [[0, 1, 0], [1, 1, 0], [0, 0, 0]], "mode": "nearest"}
    outline = ndimage.maximum_filter(light, **corner) != ndimage.minimum_filter(light, **corner)
    sides = 2 ** np.arange(1, 6)
    counts = [measure.block_reduce(outline, int(side), np.max).sum() for side in sides]
    return -stats.linregress(np.log(sides), np.log(counts)).slope


def visual_clutter(pixels):
    from visual_clutter import Vlc

    return Vlc(pixels)


SCIENTIFIC = {
    "entropy": lambda pixels: measure.shannon_entropy(grey(pixels)),
    "glcm_entropy": glcm_entropy,
    "fractal_dimension": fractal_dimension,
    "jpeg_ratio": lambda pixels: jpeg_bytes(pixels) / pixels.size,
    "machado2015": machado2015,
    "redies2012": lambda pixels: np.hypot(*np.gradient(pixels.astype(float), axis=(0, 1))).max(axis=2).mean(),
    "khan2021": lambda pixels: np.median(abs(fft.fft2(grey(pixels), norm="ortho"))),
    "edge_density": lambda pixels: sobel(pixels).mean(),
    "local_entropy": lambda pixels: filters.rank.entropy(grey(pixels), np.ones((7, 7), bool)).mean(),
    "jpeg_bit_rate": lambda pixels: jpeg_bytes(pixels) * 24 / pixels.size,
}
CLUTTER = {
    "feature_congestion": lambda pixels: visual_clutter(pixels).getClutter_FC()[0],
    "subband_entropy": lambda pixels: visual_clutter(pixels).getClutter_SE(),
}
