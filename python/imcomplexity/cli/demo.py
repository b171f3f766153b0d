"""imcomplexity demo"""

import argparse

from .. import datasets
from ..scoring import score


def describe(parser: argparse.ArgumentParser) -> None:
    """It takes no arguments."""


def run(arguments: argparse.Namespace) -> int:
    examples = [
        ("noise", datasets.noise(), "every pixel is a surprise, but none tells of another"),
        ("halves", datasets.halves(), "one edge, which only the larger windows often meet"),
        ("stripes", datasets.stripes(), "edges everywhere, but the same few patterns repeat"),
        ("fractal", datasets.fractal(1.7), "regions within regions: new patterns at every scale"),
    ]
    print("Meaningful complexity, in bits, of four generated images:\n")
    for name, image, meaning in examples:
        print(f"  {name:8}{score(image):6.1f}   {meaning}")
    print("\nThe score is the variety of patterns in windows of 4, 8, 16 and 32 pixels, with noise left out.")
    print("Most photos get 36 to 54. Try yours: imcomplexity score photo.jpg")
    return 0
