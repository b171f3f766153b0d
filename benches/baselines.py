"""Each baseline's value and time beside an independent version's."""

import runpy
from pathlib import Path

import common
import numpy as np
from common import loaded, side_by_side, table
from threadpoolctl import threadpool_limits

import imcomplexity as imc


def peers(data):
    module = runpy.run_path(Path(__file__).parents[1] / "tests" / "peers.py")
    photos, rows = loaded(data / "photos")[::2], []
    for name, peer in (module["SCIENTIFIC"] | module["CLUTTER"]).items():
        ours = getattr(imc.baselines, name)
        gap = max(abs(ours(photo) / peer(photo) - 1) for photo in photos)
        with threadpool_limits(1):
            our_time, their_time = side_by_side(
                {"ours": (ours, photos), "peer": (peer, photos)}, rounds=3
            ).values()
        rows.append((f"`{name}`", 1e3 * our_time, 1e3 * their_time, our_time / their_time, f"{gap:.2%}"))
    table(
        f"On {len(photos)} loaded photos, one thread",
        ["Baseline", "ms", "Peer, ms", "Ratio", "Largest gap"],
        rows,
    )


def typical(data):
    sets = {"Blank": [np.full((224, 224), 128, np.uint8)], "ImageNet": loaded(data / "imagenet")}
    sets["Noise"] = [imc.datasets.noise(seed) for seed in range(10)]
    values = [[imc.baselines.measure(image) for image in images] for images in sets.values()]
    rows = [
        (name, *(f"{np.mean([one[name] for one in column]):.3g}" for column in values))
        for name in imc.baselines.NAMES
    ]
    table("Mean values", ["Baseline", *sets], rows)


if __name__ == "__main__":
    common.run(__doc__, peers, typical)
