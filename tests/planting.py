"""Random descriptors with planted shared regions, on which the supplement's claims can be counted."""

import numpy as np

from imcomplexity import _native

SIDE = 20
PLACES = SIDE * SIDE
# Chance matches of random descriptors save far less than this, and a planted region of 20 far more.
STRONG = 20


def descriptors(random, *shape):
    values = random.normal(size=(*shape, _native.DIMENSIONS))
    return (values * _native.LENGTH / np.linalg.norm(values, axis=-1, keepdims=True)).round().astype(np.int8)


def holding(random, parts):
    """An image of one layer, with each part in a band of rows of its own."""
    layer = descriptors(random, SIDE, SIDE)
    band = SIDE // max(len(parts), 1)
    for place, number in enumerate(random.permutation(len(parts))):
        rows, columns = parts[number].shape[:2]
        top, left = place * band + random.integers(band - rows + 1), random.integers(SIDE - columns + 1)
        layer[top : top + rows, left : left + columns] = parts[number]
    return [layer]


def strong(regions):
    return any(saving > STRONG for saving, _ in regions)


def found_between_two(shapes, samples, trials):
    """Claims 1 and 2: how often one of the regions of these shapes is found."""
    random = np.random.default_rng(0)
    # Each pair has regions of its own, as the codebook would learn any that all images share.
    parts = [[descriptors(random, *shape) for shape in shapes] for _ in range(50)]
    composer = _native.Composer([holding(random, own) for own in parts * 2], 0, 1)
    return np.mean(
        [strong(composer.regions(trial % 50, 50 + trial % 50, samples, trial)) for trial in range(trials)]
    )


def found_among_many(samples, trials, others=50):
    """Claim 3: each other image shares its own tenth of the query, and each sample goes to a random one."""
    random = np.random.default_rng(0)
    query = holding(random, [])
    corners = random.integers(0, [SIDE - 4, SIDE - 7], (others, 2))
    images = [query, *(holding(random, [query[0][y : y + 5, x : x + 8]]) for y, x in corners)]
    composer = _native.Composer(images, 0, 1)
    shares = (np.bincount(random.integers(1, others + 1, samples)) for _ in range(trials))
    return np.mean(
        [
            any(strong(composer.regions(0, other, counts[other], trial)) for other in np.flatnonzero(counts))
            for trial, counts in enumerate(shares)
        ]
    )


def connected_in_one_round(count, classes):
    """Claim 4: the share of images whose strongest link is to their class, after 40 samples a class."""
    random = np.random.default_rng(0)
    parts = [descriptors(random, 5, 8) for _ in range(classes)]
    composer = _native.Composer([holding(random, [parts[image % classes]]) for image in range(count)], 0, 2)
    # An image is chosen as often as it chooses, and takes one sample in each partner.
    composer.round(20 * classes, 0, 1, 2)
    return links_within_class(composer, 1, classes) / count


def links_within_class(composer, neighbours, classes):
    """The images' classes take turns."""
    _, others, lengths = composer.neighbours(neighbours)
    return np.count_nonzero(np.arange(len(lengths)).repeat(lengths) % classes == others % classes)
