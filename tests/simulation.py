"""Simulated votes from a known scale, for tests and benchmarks."""

import numpy as np
from scipy.special import ndtr

from imcomplexity import pairwise


class Crowd:
    """Items 0, 1, ... whose μ has the deviation `spread`, and whose γ has the deviation `unequal`."""

    def __init__(self, items, seed=0, spread=1.3, unequal=0.0):
        self.random = np.random.default_rng(seed)
        mu, gamma = self.random.normal(size=(2, items))
        self.mu = spread * (mu - mu.mean())
        self.sigma = 0.05 + np.exp(unequal * (gamma - gamma.mean()))

    def random_pairs(self, count):
        a = self.random.integers(0, len(self.mu), count)
        return a, (a + self.random.integers(1, len(self.mu), count)) % len(self.mu)

    def decide(self, a, b):
        """The winners and the losers."""
        chance = ndtr((self.mu[a] - self.mu[b]) / np.hypot(self.sigma[a], self.sigma[b]))
        return np.where(self.random.random(len(a)) < chance, [a, b], [b, a])

    def votes(self, count, **more):
        return pairwise.from_arrays(*self.decide(*self.random_pairs(count)), **more)

    def study(self, rule, rounds, pairs_a_round):
        """The votes so far, after each round."""
        votes, outcomes = None, np.empty((2, 0), int)
        for _ in range(rounds):
            seed = int(self.random.integers(2**32))
            pairs = pairwise.next_pairs(votes, pairs_a_round, items=range(len(self.mu)), rule=rule, seed=seed)
            outcomes = np.hstack([outcomes, self.decide(*np.transpose(pairs))])
            yield (votes := pairwise.from_arrays(*outcomes))
