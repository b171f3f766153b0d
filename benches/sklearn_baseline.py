"""The published procedure, written plainly on scikit-learn and NumPy: the baseline for speed."""

import warnings

import numpy as np
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture


def score(pixels, seed=0):
    grid, total = pixels / 255, 0.0
    for size in (4, 8, 16, 32):
        points = grid.reshape(-1, grid.shape[2]).astype(float)
        if points.shape[1] > 3:
            points = PCA(2).fit_transform(points)
        labels = cluster(points, seed)
        if labels.max() == 0:
            break
        grid = signatures(labels.reshape(grid.shape[:2]), size)
        total += entropy(grid)
    return total


def cluster(points, seed):
    count, dimensions = points.shape
    best = np.zeros(count, int)
    if np.ptp(points) == 0:
        return best
    outlier_cost = dimensions * np.log2(np.ptp(points))
    shortest = count * outlier_cost
    for k in range(1, 9):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            mixture = GaussianMixture(k, covariance_type="diag", random_state=seed)
            labels = mixture.fit_predict(points)
        members = np.bincount(labels, minlength=k)
        if not members.all():
            continue
        mean, variance = mixture.means_[labels], mixture.covariances_[labels]
        residual = ((points - mean) ** 2 / variance + np.log(2 * np.pi * variance)).sum(1) / np.log(4)
        costs = np.where(residual > outlier_cost, outlier_cost, residual + np.log2(count / members)[labels])
        length = costs.sum() + 2 * k * (outlier_cost + 32 * dimensions)
        if length < shortest:
            shortest, best = length, labels
    return best


def signatures(labels, size):
    one_hot = labels[..., None] == np.arange(labels.max() + 1)
    sums = np.pad(one_hot.cumsum(0).cumsum(1), ((1, 0), (1, 0), (0, 0)))
    return sums[size:, size:] - sums[:-size, size:] - sums[size:, :-size] + sums[:-size, :-size]


def entropy(grid):
    rows = np.ascontiguousarray(grid, np.uint16).view(f"V{2 * grid.shape[2]}")
    shares = np.unique(rows, return_counts=True)[1] / rows.size
    return -(shares * np.log2(shares)).sum()
