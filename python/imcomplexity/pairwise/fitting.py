"""From votes to a scale, with penalties chosen by cross-validation."""

import math
from typing import Any, Literal

import numpy as np

from ..checks import one_of
from .model import LOGIT_SLOPE, SIGMA_MIN, Link, Model
from .scale import Scale
from .votes import Array, Name, Pairs, Votes, VotesError

Form = Literal["heteroskedastic", "thurstone", "bradley-terry"]
FORMS = {
    "heteroskedastic": Model("probit"),
    "thurstone": Model("probit", 1 + SIGMA_MIN),
    # With this σ, differences of μ are log odds.
    "bradley-terry": Model("logit", LOGIT_SLOPE / math.sqrt(2)),
}
_FOLDS = 5
# One fold of this many pairs tells as much as is needed.
_ENOUGH_PAIRS = 10_000
_STEP = 2.5
_BOUNDS = {"mu_penalty": (1e-3, 5), "gamma_penalty": (0.1, 200)}
# A step must gain this many nats on held-out votes, so that few votes leave the defaults in place.
_LEAST_GAIN = 1.0


class DisconnectedError(VotesError):
    """No votes link some items to others, so they have no common scale."""

    parts: list[list[Name]]
    """The items of each part, largest first."""


def fit(
    votes: Votes,
    *,
    model: Form = "heteroskedastic",
    link: Link | None = None,
    mu_penalty: float | None = None,
    gamma_penalty: float | None = None,
    largest: bool = False,
) -> Scale:
    """The scale that explains the votes best. It is the same on every run.

    Args:
        model: "heteroskedastic" gives each item its own σ; "thurstone" and "bradley-terry" do not.
        link: "probit" or "logit", in place of the model's own. For "heteroskedastic" it is by default
            chosen along with the penalties, and is "probit" if both are given.
        mu_penalty, gamma_penalty: λμ and λγ of equation 3, from 1e-6 to 1e6. By default they are
            chosen by cross-validation over pairs.
        largest: Whether to fit only the largest connected part of the comparison graph.

    Raises:
        DisconnectedError: The graph has several parts, and `largest` is not set.
    """
    one_of("model", model, FORMS)
    one_of("link", link or "probit", ("probit", "logit"))
    given: dict[str, Any] = {"mu_penalty": mu_penalty, "gamma_penalty": gamma_penalty}
    for name, penalty in given.items():
        if penalty is not None and not 1e-6 <= penalty <= 1e6:
            raise ValueError(f"{name} must be from 1e-6 to 1e6, not {penalty!r}")
    votes = _connected(votes.one_group(), largest)
    form = FORMS[model]._replace(
        link=link or FORMS[model].link, **{k: v for k, v in given.items() if v is not None}
    )
    free = [
        name
        for name, penalty in given.items()
        if penalty is None and (name == "mu_penalty" or not form.equal_sigma)
    ]
    if free and link is None and not form.equal_sigma:
        free.append("link")
    form, start = _cross_validate(form, votes.pairs, free) if free else (form, None)
    return Scale(votes, form, form.fit(votes.pairs, start))


def fit_groups(votes: Votes, **settings: Any) -> dict[Name, Scale]:
    """A scale for each group, with the settings of `fit`. Scales of different groups do not compare."""
    scales = {}
    for group, part in (votes.without_checks().by_group() or {"": votes}).items():
        try:
            scales[group] = fit(part, **settings)
        except VotesError as error:
            error.args = (f"group {group!r}: {error}",) if group != "" else error.args
            raise
    return scales


def _connected(votes: Votes, largest: bool) -> Votes:
    if not len(votes.winner):
        raise VotesError("there are no votes to fit")
    parts = votes.pairs.parts()
    if len(parts) == 1:
        return votes
    if largest:
        return votes.where(np.isin(votes.winner, parts[0]))
    names = [[votes.items[index] for index in part] for part in parts]
    shown = [f"{len(part)} with {', '.join(map(repr, part[:3]))}" for part in names[:5]]
    error = DisconnectedError(
        f"no votes link these {len(parts)} sets of items: {'; '.join(shown)}{'; ...' * (len(parts) > 5)}. "
        "Get linking pairs from next_pairs or 'votes next', or fit the largest with largest=True or --largest"
    )
    error.parts = names
    raise error


def _cross_validate(model: Model, pairs: Pairs, free: list[str]) -> tuple[Model, Array]:
    """Moves one setting at a time while the loss on held-out pairs falls. Also returns a start."""
    fold_of = np.random.default_rng(0).permutation(len(pairs.first)) % _FOLDS
    used = min(_FOLDS, len(pairs.first), math.ceil(_FOLDS * _ENOUGH_PAIRS / len(pairs.first)))
    folds = [(pairs.where(fold_of != fold), pairs.where(fold_of == fold)) for fold in range(used)]
    fits = [model.fit(train) for train, _ in folds]
    losses: dict[Model, float] = {}

    def loss(candidate: Model) -> float:
        if candidate not in losses:
            fits[:] = [candidate.fit(train, start) for (train, _), start in zip(folds, fits, strict=True)]
            losses[candidate] = sum(
                candidate.held_out_loss(one, *fold) for fold, one in zip(folds, fits, strict=True)
            )
        return losses[candidate]

    def neighbours(name: str) -> list[Model]:
        values: list[Any] = ["probit", "logit"]
        if name != "link":
            values = [
                float(f"{np.clip(getattr(model, name) * step, *_BOUNDS[name]):.3g}")
                for step in (1 / _STEP, _STEP)
            ]
        return [model._replace(**{name: value}) for value in values]

    while True:
        best = min((candidate for name in free for candidate in neighbours(name)), key=loss)
        if loss(best) > loss(model) - _LEAST_GAIN:
            return model, fits[0]
        model = best
