import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import imcomplexity as imc

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """Real images, which belong to others and so lie outside the project."""
    folder = Path(os.environ.get("IMCOMPLEXITY_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the real images are absent: set IMCOMPLEXITY_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def scene():
    """A generated image that uses every level. Read-only, as tests share it."""
    # As in a photo, the channels share their brightness.
    pixels = imc.datasets.fractal(1.5) // 2 + imc.datasets.fractal(1.6, seed=1)[..., :1] // 2
    pixels.flags.writeable = False
    return pixels
