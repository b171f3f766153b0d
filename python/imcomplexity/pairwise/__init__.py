"""From votes on pairs to a scale with uncertainty, after Betke (2021), sections 3, 4.5 and 5."""

from ..extras import require

require("scipy", "votes")

from .fitting import DisconnectedError, fit, fit_groups
from .quality import Cycles, Dropped, Rater, Screening, cycles, disagreement, screen, split_half
from .reading import from_arrays, read_votes
from .sampling import next_pairs
from .scale import Scale
from .votes import Votes, VotesError

__all__ = [
    "Cycles",
    "DisconnectedError",
    "Dropped",
    "Rater",
    "Scale",
    "Screening",
    "Votes",
    "VotesError",
    "cycles",
    "disagreement",
    "fit",
    "fit_groups",
    "from_arrays",
    "next_pairs",
    "read_votes",
    "screen",
    "split_half",
]
