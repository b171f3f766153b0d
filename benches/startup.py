"""The time and memory of short processes."""

import compileall
import functools
import subprocess
import sys
from pathlib import Path

import common
import numpy as np
from common import table

import imcomplexity as imc

PRELUDE = "import numpy, PIL.Image"


def startup(data):
    # As pip does when it installs a wheel.
    compileall.compile_dir(Path(imc.__file__).parent, quiet=1)
    photo = common.files(data / "photos")[0]
    commands = {
        f'python -c "{PRELUDE}"': [sys.executable, "-c", PRELUDE],
        "imcomplexity score one.jpg": [Path(sys.executable).with_name("imcomplexity"), "score", photo],
    }
    run = functools.partial(subprocess.run, stdout=subprocess.DEVNULL, check=True)
    seconds = common.side_by_side({name: (run, [command]) for name, command in commands.items()}, rounds=41)
    plain = next(iter(seconds.values()))
    rows = [
        (f"`{k}`", 1e3 * time, time / plain, common.measured(commands[k])[1]) for k, time in seconds.items()
    ]
    table("Whole processes", ["Process", "ms", "Ratio", "Peak MB"], rows)

    rows = []
    for statement in "import imcomplexity", "from imcomplexity import score":
        program = (
            f"{PRELUDE}, time; start = time.perf_counter(); {statement}; print(time.perf_counter() - start)"
        )
        times = [float(subprocess.check_output([sys.executable, "-c", program])) for _ in range(21)]
        rows.append((f"`{statement}`", 1e3 * np.median(times)))
    table("After NumPy and Pillow", ["Statement", "ms"], rows)


if __name__ == "__main__":
    common.run(__doc__, startup)
