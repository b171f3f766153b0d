"""The score in plain NumPy and float64, written for reading. The core is tested against it.

Points are rows of an (n, d) array. They have no weights: a repeated point is a repeated row.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


class Mixture(NamedTuple):
    shares: np.ndarray  # (k,)
    means: np.ndarray  # (k, d)
    variances: np.ndarray  # (k, d)


def signatures(labels, size, clusters):
    """(H, W) labels to (H - size + 1, W - size + 1, clusters) counts."""
    windows = sliding_window_view(labels, (size, size))
    return np.stack([(windows == k).sum(axis=(2, 3)) for k in range(clusters)], axis=-1)


def entropy(rows):
    shares = np.unique(rows, axis=0, return_counts=True)[1] / len(rows)
    return -(shares * np.log2(shares)).sum()


def principal_axes(points):
    """Variances and axes (as rows), largest first."""
    variances, axes = np.linalg.eigh(np.cov(points.T, bias=True))
    return variances[::-1], axes.T[::-1]


def project(points):
    return (points - points.mean(0)) @ principal_axes(points)[1][:2].T


def cells(points, side):
    """For each point, the mean and the variance of the points in its cube of the grid."""
    width = 2 ** np.ceil(np.log2(max(np.ptp(points, axis=0).max(), 1e-6) / side))
    cubes = np.unique(np.floor(points / width), axis=0, return_inverse=True)[1].ravel()
    groups = [points[cubes == cube] for cube in range(cubes.max() + 1)]
    return np.array([g.mean(0) for g in groups])[cubes], np.array([g.var(0) for g in groups])[cubes]


def nearest(points, centres):
    return ((points[:, None] - centres) ** 2).sum(2).argmin(1)


def lloyd(points, centres):
    for _ in range(300):
        labels, before = nearest(points, centres), centres
        centres = np.array([points[labels == k].mean(0) if k in labels else c for k, c in enumerate(before)])
        if ((centres - before) ** 2).sum() <= 1e-4 * points.var(0).mean():
            break
    return centres


def split_widest(points, centres):
    labels = nearest(points, centres)
    widest = max(np.unique(labels), key=lambda k: (labels == k).sum() * points[labels == k].var(0).sum())
    members = points[labels == widest]
    variances, axes = principal_axes(members)
    reach = np.sqrt(2 / np.pi * max(variances[0], 0)) * axes[0]
    return np.vstack([np.delete(centres, widest, axis=0), members.mean(0) - reach, members.mean(0) + reach])


def draw_centres(points, count, random):
    """k-means++."""
    centres = points[[random.integers(len(points))]]
    while len(centres) < count:
        costs = ((points[:, None] - centres) ** 2).sum(2).min(1)
        centres = np.vstack([centres, random.choice(points, p=costs / costs.sum())])
    return centres


def residuals(points, mixture, spreads=0.0):
    """(n, k) bits of each point under each component. `spreads` is the variance within a point."""
    squares = (points[:, None] - mixture.means) ** 2 + np.broadcast_to(spreads, points.shape)[:, None]
    return (squares / mixture.variances + np.log(2 * np.pi * mixture.variances)).sum(2) / np.log(4)


def label(points, mixture, spreads=0.0):
    return (residuals(points, mixture, spreads) - np.log2(mixture.shares)).argmin(1)


def maximise(points, responsibilities, floor, spreads=0.0):
    weights = responsibilities.sum(0) + 1e-15
    means = responsibilities.T @ points / weights[:, None]
    squares = (points[:, None] - means) ** 2 + np.broadcast_to(spreads, points.shape)[:, None]
    variances = (responsibilities[..., None] * squares).sum(0) / weights[:, None]
    return Mixture(weights / len(points), means, variances + floor)


def em(points, mixture, floor, steps, tolerance=0.0, spreads=0.0):
    """The fitted mixture, and the mean log-likelihood in nats before the last step."""
    likelihood = -np.inf
    for _ in range(steps):
        joint = np.log(mixture.shares) - residuals(points, mixture, spreads) * np.log(2)
        total = np.logaddexp.reduce(joint, axis=1)
        mixture = maximise(points, np.exp(joint - total[:, None]), floor, spreads)
        before, likelihood = likelihood, total.mean()
        if abs(likelihood - before) < tolerance:
            break
    return mixture, likelihood


def outlier_cost(points):
    return points.shape[1] * np.log2(np.ptp(points))


def description_length(points, mixture, alone, spreads=0.0):
    """Bits for the mixture and the points, of which an outlier costs `alone`."""
    labels = label(points, mixture, spreads)
    clusters, dimensions = mixture.means.shape
    members = np.bincount(labels, minlength=clusters)
    if not members.all():
        return np.inf
    own = residuals(points, mixture, spreads)[np.arange(len(points)), labels]
    costs = np.where(own > alone, alone, own + np.log2(len(points) / members)[labels])
    return costs.sum() + 2 * clusters * (alone + 32 * dimensions)


def ramp(value, low, high):
    return np.clip((value - low) / (high - low), 0, 1)


def dependence(here, there):
    parameters = (len(np.unique(here)) - 1) * (len(np.unique(there)) - 1)
    if here.size == 0 or parameters == 0:
        return 0.0
    apart = entropy(here) + entropy(there)
    chance = (16 + 1.5 * parameters) / here.size
    return (apart - entropy(8 * here + there) - chance) / (apart / 2)


def structure(labels):
    """0 for labels that say nothing about their neighbours, up to 1."""
    weights = [0.0]
    for d, band in (4, (0.002, 0.2)), (1, (0.015, 0.2)):
        for here, there in [
            (labels[:, :-d], labels[:, d:]),
            (labels[:-d], labels[d:]),
            (labels[:-d, :-d], labels[d:, d:]),
            (labels[:-d, d:], labels[d:, :-d]),
        ]:
            here, there = here.ravel(), there.ravel()
            weights.append(ramp(dependence(here, there), *band))
            weights += [ramp(dependence(here == k, there == k), 0.05, 0.4) for k in np.unique(labels)]
    return np.sqrt(max(weights))


def paper_clusters(points, depth):
    """The labels of a level, and how far they count."""
    random, alone = np.random.default_rng(depth), outlier_cost(points)
    candidates = [(len(points) * alone, np.zeros(len(points), int))]
    for count in range(1, min(8, len(np.unique(points, axis=0))) + 1):
        labels = nearest(points, lloyd(points, draw_centres(points, count, random)))
        mixture = em(points, maximise(points, np.eye(count)[labels], 1e-6), 1e-6, 100, 1e-3)[0]
        candidates.append((description_length(points, mixture, alone), label(points, mixture)))
    labels = min(candidates, key=lambda candidate: candidate[0])[1]
    return labels, float(labels.any())


def fast_clusters(points, depth):
    floor, alone = (1 if depth else 1 / 255) ** 2 / 12, outlier_cost(points)
    means, spreads = points, 0.0
    if len(np.unique(points, axis=0)) > 256:
        side = 64 if points.shape[1] == 2 else 32
        means, spreads = cells(points, side)
        if len(np.unique(means, axis=0)) > 4096:
            means, spreads = cells(points, side // 2)

    centres, starts, lengths = means.mean(0, keepdims=True), {}, {0: len(points) * alone}
    for count in range(1, min(8, len(np.unique(means, axis=0))) + 1):
        if count > 1:
            centres = lloyd(means, split_widest(means, centres))
        starts[count] = maximise(means, np.eye(count)[nearest(means, centres)], floor, spreads)
        lengths[count] = description_length(means, starts[count], alone, spreads)

    allowance = 0.05 * len(points) if depth else 0
    count = min(range(2, len(lengths)), key=lambda count: lengths[count] - allowance * count)
    if depth == 0 and min(lengths[0], lengths[1]) - lengths[count] < 0.5 * len(points):
        count = len(starts)
    mixture = em(means, starts[count], floor, 10, 1e-3, spreads)[0]
    length = description_length(means, mixture, alone, spreads)
    if length == np.inf:
        mixture, length = starts[count], lengths[count]
    saving = (min(lengths[0], lengths[1]) - length) / len(points)
    return label(points, mixture), ramp(saving, -0.3, -0.1) if depth else 1.0


def score(pixels, patch_sizes, method):
    grid, weight, total = pixels / 255, 1.0, 0.0
    for depth, size in enumerate(patch_sizes):
        points = grid.reshape(-1, grid.shape[2]).astype(float)
        if (points == points[0]).all():
            break
        if points.shape[1] > 3:
            points = project(points)
        labels, share = (paper_clusters if method == "paper" else fast_clusters)(points, depth)
        labels = labels.reshape(grid.shape[:2])
        weight = min(weight, structure(labels) if method == "fast" and depth == 0 else share)
        if weight == 0:
            break
        grid = signatures(labels, size, labels.max() + 1)
        total += weight * entropy(grid.reshape(-1, grid.shape[2]))
    return total


def shared_regions(source, targets, words, length, cost):
    """By brute force: the saving of each region, in reading order. `targets` are the other image's layers."""
    ours = source.reshape(-1, source.shape[-1]).astype(int)
    theirs = np.concatenate([layer.reshape(-1, layer.shape[-1]) for layer in targets]).astype(int)
    places = [
        (number, *place) for number, layer in enumerate(targets) for place in np.ndindex(layer.shape[:2])
    ]

    def errors(some, others):
        return ((some[:, None] - others) ** 2).sum(axis=2)

    savings = (
        errors(ours, words).min(axis=1)[:, None] + errors(theirs, words).min(axis=1) - errors(ours, theirs)
    )
    best, saved = savings.argmax(axis=1), savings.max(axis=1)
    here = np.array(list(np.ndindex(source.shape[:2])))
    layer, shift = np.array(places)[best, 0], np.array(places)[best, 1:] - here
    joined = (abs(here[:, None] - here).sum(axis=2) <= 1) & (saved[:, None] > 0) & (saved > 0)
    joined &= (layer[:, None] == layer) & (abs(shift[:, None] - shift).max(axis=2) <= 1)
    for _ in here:
        joined = joined @ joined
    sums = [
        saved[members].sum()
        for first, members in enumerate(joined)
        if members.any() and members.argmax() == first
    ]
    return [total / length**2 - cost for total in sums if total / length**2 > cost]


def lightest_heaviest_page(loads, pages):
    """By trying every assignment."""
    totals = np.zeros((1, pages))
    for load in loads:
        totals = (totals[:, None] + load * np.eye(pages)).reshape(-1, pages)
    return totals.max(axis=1).min()
