"""The scale, its quality control, the choice of pairs and the `votes` command, on simulated votes."""

import csv
import io
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats
from simulation import Crowd

from imcomplexity import pairwise
from imcomplexity.pairwise import model
from imcomplexity.pairwise.fitting import FORMS

FIXED = {"mu_penalty": 0.3, "gamma_penalty": 5}


@given(st.integers(0, 99), st.sampled_from([*FORMS.values(), model.Model("logit")]))
def test_gradients_agree_with_finite_differences(seed, form):
    pairs = Crowd(6, seed).votes(80).pairs
    start = np.random.default_rng(seed).normal(0, 0.7, 2 * pairs.items)

    numeric = optimize.approx_fprime(start, lambda x: form.objective(x.reshape(2, -1), pairs)[0])

    np.testing.assert_allclose(form.objective(start.reshape(2, -1), pairs)[1].ravel(), numeric, atol=1e-4)


@given(st.integers(0, 99), st.sampled_from(["probit", "logit"]), st.sampled_from([0.1, 2, 100]))
def test_the_cores_loss_is_that_of_equation_2_far_into_the_tails(seed, link, deviation):
    pairs, form = Crowd(30, seed).votes(900).pairs, model.Model(link, mu_penalty=0, gamma_penalty=0)
    parameters = np.random.default_rng(seed).normal(0, [[deviation], [0.5]], (2, pairs.items))
    mu, gamma = parameters - parameters.mean(axis=1, keepdims=True)
    variance = form.sigma(gamma) ** 2
    z = (mu[pairs.first] - mu[pairs.second]) / np.sqrt(variance[pairs.first] + variance[pairs.second] + 1e-6)
    log_chance = special.log_ndtr if link == "probit" else lambda z: special.log_expit(1.702 * z)

    expected = -pairs.wins @ log_chance(z.clip(-30, 30)) - pairs.losses @ log_chance(-z.clip(-30, 30))

    assert form.objective(parameters, pairs)[0] == pytest.approx(expected, rel=1e-9)


def test_the_fit_is_the_maximum_of_equation_3():
    votes = Crowd(5, unequal=0.5).votes(400)

    def loss(free):
        mu, gamma = (np.append(part, -part.sum()) for part in free.reshape(2, -1))
        variance = (0.05 + np.exp(gamma)) ** 2
        z = (mu[votes.winner] - mu[votes.loser]) / np.sqrt(
            variance[votes.winner] + variance[votes.loser] + 1e-6
        )
        return -special.log_ndtr(z).sum() + 0.3 * mu @ mu + 5 * gamma @ gamma

    scale = pairwise.fit(votes, **FIXED)

    found = np.array([scale.mu, np.log(scale.sigma - 0.05)])
    np.testing.assert_allclose(found[:, :-1].ravel(), optimize.minimize(loss, np.zeros(8)).x, atol=2e-3)
    np.testing.assert_allclose(found.sum(axis=1), 0, atol=1e-12)


@pytest.mark.parametrize("form", FORMS)
def test_two_items_get_their_share_of_wins(form):
    votes = pairwise.from_arrays(a=["x"], b=["y"], wins_a=[750], wins_b=[250])
    scale = pairwise.fit(votes, model=form, mu_penalty=1e-6)
    assert scale.probability("x", "y") == pytest.approx(0.75, abs=1e-3)
    assert scale.probability(["y", "x"], "x") == pytest.approx([0.25, 0.5], abs=1e-3)
    if form == "bradley-terry":
        assert scale.mu[0] - scale.mu[1] == pytest.approx(np.log(3), abs=1e-2)


def test_mu_and_sigma_are_recovered():
    crowd = Crowd(40, unequal=0.6)
    scale = pairwise.fit(crowd.votes(12_000))
    assert abs(scale.mu - crowd.mu).mean() < 0.15
    assert stats.spearmanr(scale.sigma, crowd.sigma)[0] > 0.9
    assert scale.ambiguity_ranking()[0] in np.argsort(crowd.sigma)[-3:]


@pytest.mark.parametrize("dense_items", [1500, 0])
def test_intervals_cover(dense_items, monkeypatch):
    monkeypatch.setattr(model, "_DENSE_ITEMS", dense_items)
    covered = []
    for seed in range(12):
        crowd = Crowd(50, seed, unequal=0.3)
        lower, upper = pairwise.fit(crowd.votes(2000)).interval(0.9)
        covered.append((lower < crowd.mu) & (crowd.mu < upper))
    assert 0.86 < np.mean(covered) < 0.94


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("count", [1, 10**6])
def test_an_item_that_always_wins_stays_finite(form, count):
    scale = pairwise.fit(pairwise.from_arrays([0, 0, 1], [1, 2, 2], count=[count] * 3), model=form)
    assert np.isfinite([scale.mu, scale.sigma, scale.mu_se, scale.sigma_se]).all()
    assert scale.mu[0] > scale.mu[1] > scale.mu[2]


def test_weights_act_as_counts():
    winners, losers = Crowd(5).decide(*Crowd(5).random_pairs(40))
    amounts = np.arange(40) % 3
    weighted, repeated = (winners, losers), (winners.repeat(amounts), losers.repeat(amounts))
    scales = pairwise.from_arrays(*weighted, weight=amounts), pairwise.from_arrays(*repeated)
    np.testing.assert_allclose(*(pairwise.fit(votes).mu for votes in scales))


def test_a_disconnected_graph_names_its_parts():
    votes = pairwise.from_arrays(list("abx"), list("bcy"))
    with pytest.raises(pairwise.DisconnectedError, match=r"'a', 'b', 'c'.*'x', 'y'.*largest=True") as raised:
        pairwise.fit(votes)
    assert raised.value.parts == [list("abc"), list("xy")]
    assert pairwise.fit(votes, largest=True).items == tuple("abc")


def test_groups_are_never_pooled_unasked():
    votes = pairwise.from_arrays(list("aab"), list("bba"), group=["day", "day", "night"])
    with pytest.raises(pairwise.VotesError, match="fit_groups"):
        pairwise.fit(votes)
    assert {group: scale.mu[0] > 0 for group, scale in pairwise.fit_groups(votes).items()} == {
        "day": True,
        "night": False,
    }


@pytest.fixture
def study():
    """Eight raters, of whom 0 answers at random and 1 fails its attention check."""
    crowd, rater = Crowd(12, spread=2), np.arange(1600) % 8
    pairs = crowd.random_pairs(1600)
    winners, losers = np.where(rater == 0, pairs, crowd.decide(*pairs)).astype(str).tolist()
    checks = [("plain", "busy") if number == 1 else ("busy", "plain") for number in range(8)]
    return {
        "winner": winners + [winner for winner, _ in checks],
        "loser": losers + [loser for _, loser in checks],
        "rater": [f"r{number}" for number in (*rater, *range(8))],
        "time": [300 if index == 2 else 900 for index in range(1608)],
        "expected": [""] * 1600 + ["busy"] * 8,
    }


def test_screening_says_what_it_dropped(study):
    votes = pairwise.from_arrays(**study)

    kept, dropped, raters = pairwise.screen(votes, min_time=700, min_agreement=0.65)

    assert [(one.reason.split()[0], one.rater, one.votes) for one in dropped] == [
        ("attention", None, 8),
        ("quicker", None, 1),
        ("failed", "r1", 200),
        ("agrees", "r0", 200),
    ]
    assert dropped[1].lines.tolist() == [2]
    assert [rater.weight for rater in raters] == [0, 0, 1, 1, 1, 1, 1, 1]
    assert (len(votes), len(kept)) == (1608, 1199)
    assert len(pairwise.fit(votes).items) == len(kept.items) == 12


def test_weighting_raters_leaves_the_raw_votes(study):
    votes = pairwise.from_arrays(**study)
    weighted = pairwise.screen(votes, weight_raters=True).votes
    assert (
        weighted.weight[weighted.rater == "r0"].max()
        < 0.3
        < 0.8
        < weighted.weight[weighted.rater == "r5"].min()
    )
    assert (votes.weight == 1).all()
    with pytest.raises(ValueError, match="read-only"):
        votes.winner[0] = 1


def test_cycles_and_disagreement():
    votes = pairwise.from_arrays(
        a=list("abcab"), b=list("bcadd"), wins_a=[3, 1, 1, 1, 2], wins_b=[1, 0, 0, 0, 0]
    )
    assert pairwise.cycles(votes) == (2, 1, {"a": 1, "b": 1, "c": 1, "d": 0})
    assert pairwise.disagreement(votes) == {"a": 0.75 / 4 / 3, "b": 0.75 / 4 / 3, "c": 0, "d": 0}


def test_split_half(study):
    assert pairwise.split_half(pairwise.from_arrays(**study)) > 0.9
    assert pairwise.split_half(Crowd(30).votes(3000)) > 0.9
    assert abs(pairwise.split_half(Crowd(100, spread=0).votes(3000))) < 0.25
    assert np.isnan(pairwise.split_half(pairwise.from_arrays([0], [1])))


@pytest.mark.parametrize("rule", ["ambiguity", "random"])
@pytest.mark.parametrize("items", [2, 3, 30])
def test_next_pairs_connect_first(rule, items):
    for votes in None, pairwise.from_arrays([0], [1]):
        pairs = pairwise.next_pairs(votes, 100, items=range(items), rule=rule)
        assert len(pairs) == 100
        assert all(a != b for a, b in pairs)
        linking = pairs[: items - 1] if votes is None else [(0, 1), *pairs[: items - 2]]
        assert len(pairwise.fit(pairwise.from_arrays(*zip(*linking, strict=True)), **FIXED).items) == items


def test_the_ambiguity_rule_is_equation_12():
    scale = pairwise.fit(Crowd(9, unequal=0.5).votes(500))
    every = [{a, b} for a in range(9) for b in range(a)]
    every.sort(key=lambda pair: abs(scale.probability(*pair) - 0.5))
    assert [set(pair) for pair in pairwise.next_pairs(scale, 5, rule="ambiguity")] == every[:5]


def test_chosen_pairs_beat_random_ones():
    def accuracy(rule, seed):
        crowd = Crowd(40, seed, spread=2.5)
        *_, votes = crowd.study(rule, 10, 80)
        return stats.kendalltau(pairwise.fit(votes, model="thurstone", mu_penalty=0.1).mu, crowd.mu)[0]

    assert np.mean([accuracy("ambiguity", seed) - accuracy("random", seed) for seed in range(8)]) > 0.01


def test_votes_fit_command(cli, workspace, study):
    study["winner"][5] = "=cmd$^$"
    with open("votes.csv", "w", newline="") as file:
        csv.writer(file).writerows([study, *zip(*study.values(), strict=True)])
    before = Path("votes.csv").read_bytes()

    status, _, err = cli("votes", "fit", "votes.csv", "-o", "out.csv", "--plot", "p.png", "--raters", "r.csv")

    rows = list(csv.DictReader(io.StringIO(Path("out.csv").read_text())))
    scale = pairwise.fit(pairwise.screen(pairwise.read_votes("votes.csv")).votes)
    assert status == 0
    assert [float(row["mu"]) for row in rows] == pytest.approx(sorted(scale.mu, reverse=True), abs=1e-6)
    assert "'=cmd$^$" in {row["item"] for row in rows}
    assert "dropped 200 votes of r1: failed 1 of 1 attention checks (lines 3, 11," in err
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")
    assert len(Path("r.csv").read_text().splitlines()) == 9
    for words in (
        ["-o", "out.csv"],
        ["-o", "votes.csv", "--overwrite"],
        ["--column", "colour=x"],
        ["--coverage", "2"],
    ):
        assert cli("votes", "fit", "votes.csv", *words)[0] == 2
    assert Path("votes.csv").read_bytes() == before


def test_a_study_from_nothing_through_the_commands(cli, workspace):
    Path("items.txt").write_text("=a\nb,c\n\nd\n")
    header, *pairs = cli("votes", "next", "--items", "items.txt", "-n", "2")[1].splitlines()
    Path("votes.csv").write_text(f"{header},choice\n" + "".join(f"{pair},left\n" for pair in pairs))
    assert pairwise.fit(pairwise.read_votes("votes.csv")).items == ("=a", "b,c", "d")
    assert len(cli("votes", "next", "votes.csv", "-n", "7")[1].splitlines()) == 8
