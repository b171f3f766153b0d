import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import imcomplexity as imc
from imcomplexity.cli import main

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


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli(capsysbinary):
    """Runs a command in this process, and returns its status, output and messages."""

    def run(*words):
        status = main([str(word) for word in words])
        return status, *map(os.fsdecode, capsysbinary.readouterr())

    return run
