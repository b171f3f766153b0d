"""The scale from votes: accuracy, coverage, speed, and the choice of pairs."""

import csv
import runpy
import sys
import tempfile
from pathlib import Path

import choix
import common
import evalica
import numpy as np
from common import side_by_side, table
from scipy import special, stats
from threadpoolctl import threadpool_limits

from imcomplexity import pairwise

Crowd = runpy.run_path(Path(__file__).parents[1] / "tests" / "simulation.py")["Crowd"]
GIVEN = {"mu_penalty": 0.3, "gamma_penalty": 10}


def one_by_one(votes):
    return np.repeat([votes.winner, votes.loser], votes.count.astype(int), axis=1)


def held_out_losses(votes):
    """Over 5 folds of pairs. choix gets whichever of its penalties does best on the held-out votes."""
    low, high = np.sort([votes.winner, votes.loser], axis=0)
    pair = np.unique(low * len(votes.items) + high, return_inverse=True)[1]
    fold_of = (np.random.default_rng(1).permutation(pair.max() + 1) % 5)[pair]
    forms, alphas, losses = ("heteroskedastic", "thurstone", "bradley-terry"), (1e-3, 0.01, 0.03, 0.1), 0
    for fold in range(5):
        train, (winners, losers) = votes.where(fold_of != fold), one_by_one(votes.where(fold_of == fold))
        assert train.items == votes.where(fold_of == fold).items == votes.items
        names, listed = np.array(votes.items, object), one_by_one(train).T.tolist()
        chances = [
            pairwise.fit(train, model=form).probability(names[winners], names[losers]) for form in forms
        ]
        strengths = [choix.ilsr_pairwise(len(names), listed, alpha=alpha) for alpha in alphas]
        strengths += [choix.opt_pairwise(len(names), listed, alpha=0.3)]
        losses -= np.log(chances + [special.expit(s[winners] - s[losers]) for s in strengths]).sum(axis=1)
    return [f"{loss / len(votes):.4f}" for loss in (*losses[:3], losses[3:].min())]


def accuracy(data):
    votes, crowd = pairwise.read_votes(data / "svg" / "votes.csv"), Crowd(100, unequal=0.6)
    simulated = crowd.votes(20_000)
    rows = [("SVG", *held_out_losses(votes)), ("Simulated, unequal σ", *held_out_losses(simulated))]
    table("Held-out log-loss", ["Votes", "Heteroskedastic", "Thurstone", "Bradley-Terry", "choix"], rows)

    with (data / "svg" / "scores.csv").open() as file:
        published = {row["image"]: float(row["score"]) for row in csv.DictReader(file)}
    scale, recovered = pairwise.fit(votes), pairwise.fit(simulated)
    rows = [
        ("SVG's published scores", stats.spearmanr(scale.mu, [published[item] for item in scale.items])[0]),
        ("Simulated μ", stats.spearmanr(recovered.mu, crowd.mu)[0]),
        ("Simulated σ", stats.spearmanr(recovered.sigma, crowd.sigma)[0]),
    ]
    table("Spearman correlation", ["With", "Correlation"], [(name, f"{value:.3f}") for name, value in rows])
    print(f"\nThe deviation of μ on SVG is {scale.mu.std():.2f}.")


def coverage(data):
    rows = []
    for items, each, unequal, repeats in (
        (8, 30, 0.3, 200),
        (100, 10, 0.3, 20),
        (100, 200, 0.6, 10),
        (2000, 30, 0.3, 2),
    ):
        covered = []
        for seed in range(repeats):
            crowd = Crowd(items, seed, unequal=unequal)
            scale = pairwise.fit(crowd.votes(items * each))
            gaps = abs(np.array([scale.mu - crowd.mu, scale.sigma - crowd.sigma]))
            covered.append((gaps <= 1.96 * np.array([scale.mu_se, scale.sigma_se])).mean(axis=1))
        rows.append((items, items * each, unequal, *(f"{share:.1%}" for share in np.mean(covered, axis=0))))
    table("Coverage of 95% intervals, simulated", ["Items", "Votes", "Deviation of γ", "μ", "σ"], rows)


def speed(data):
    columns = []
    for votes in pairwise.read_votes(data / "svg" / "votes.csv"), Crowd(2000, unequal=0.3).votes(100_000):
        count, (winners, losers) = len(votes.items), one_by_one(votes).tolist()
        listed, outcomes = list(zip(winners, losers, strict=True)), [evalica.Winner.X] * len(winners)
        matrix = np.zeros((count, count))
        np.add.at(matrix, (winners, losers), 1)

        def fit(votes, **settings):
            # A copy, so that no round gains from sums by pair that another has cached.
            return pairwise.fit(votes.pooled(), **settings)

        jobs = {
            "ours, penalties given": (lambda votes: fit(votes, **GIVEN), [votes]),
            "ours, Bradley-Terry, penalty given": (
                lambda votes: fit(votes, model="bradley-terry", **GIVEN),
                [votes],
            ),
            "ours, penalties chosen": (fit, [votes]),
            "choix `ilsr_pairwise`": (lambda job: choix.ilsr_pairwise(*job, alpha=0.01), [(count, listed)]),
            "choix `lsr_pairwise`, one step of that": (
                lambda job: choix.lsr_pairwise(*job, alpha=0.01),
                [(count, listed)],
            ),
            "choix `ilsr_pairwise_dense`, given the matrix": (
                lambda wins: choix.ilsr_pairwise_dense(wins, alpha=0.01),
                [matrix],
            ),
            "evalica `bradley_terry`": (
                lambda job: evalica.bradley_terry(*job),
                [(winners, losers, outcomes)],
            ),
        }
        with threadpool_limits(1):
            # Quick jobs are repeated, as a single call is mostly noise.
            repeats = 2000 // count
            columns.append(side_by_side({k: (job, inputs * repeats) for k, (job, inputs) in jobs.items()}, 5))
    rows = [(name, *(1e3 * column[name] for column in columns)) for name in columns[0]]
    table("One thread, ms", ["Fit", "SVG: 200 items", "Simulated: 2,000 items, 100,000 votes"], rows)


def million(data):
    votes = Crowd(50_000, unequal=0.3).votes(1_000_000)
    scale = pairwise.fit(votes, **GIVEN)
    jobs = {
        "fit, penalties given": (lambda votes: pairwise.fit(votes.pooled(), **GIVEN), [votes]),
        "fit, penalties chosen": (lambda votes: pairwise.fit(votes.pooled()), [votes]),
        "100 next pairs from the scale": (pairwise.next_pairs, [scale]),
        "100 next pairs from the votes": (lambda votes: pairwise.next_pairs(votes.pooled()), [votes]),
    }
    rows = [(name, seconds, "") for name, seconds in side_by_side(jobs, rounds=1).items()]
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(
            f"{folder}/votes.csv", one_by_one(votes).T, "%d.jpg", ",", header="winner,loser", comments=""
        )
        command = [sys.executable, "-m", "imcomplexity", "votes", "fit", f"{folder}/votes.csv"]
        rows.append(("`votes fit`, with quality report", *common.measured(command)))
    table("A million simulated votes on 50,000 items", ["Job", "Seconds", "Peak MB"], rows)


def sampling(data):
    items, rounds, repeats, rows = 100, 30, 160, []
    for spread in 0.7, 1.1, 1.3, 1.5, 2.5:
        curves = {}
        for rule in "random", "ambiguity":
            curves[rule] = np.zeros(rounds)
            for seed in range(repeats):
                crowd = Crowd(items, seed, spread, unequal=0.3)
                for number, votes in enumerate(crowd.study(rule, rounds, items)):
                    mu = pairwise.fit(votes, model="thurstone", mu_penalty=0.5 / spread**2).mu
                    curves[rule][number] += stats.kendalltau(mu, crowd.mu)[0] / repeats
        goal = curves.pop("random")[-1]
        needed = [
            np.interp(goal, np.maximum.accumulate(c), np.arange(rounds) + 1, right=np.nan)
            for c in curves.values()
        ]
        rows.append((spread, goal, *("never" if np.isnan(n) else f"{1 - n / rounds:.0%}" for n in needed)))
    header = ["Deviation of μ", "Kendall τ of random pairs", "Votes saved"]
    table(
        f"Votes saved in reaching the accuracy of {items * rounds} random votes on {items} items",
        header,
        rows,
    )


if __name__ == "__main__":
    common.run(__doc__, accuracy, coverage, speed, million, sampling)
