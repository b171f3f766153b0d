"""Little is imported, and scoring works with one CPU or with no threads."""

import subprocess
import sys

import pytest


def run(program):
    return subprocess.check_output([sys.executable, "-c", program], text=True).split()


def test_scoring_loads_no_optional_dependency():
    loaded = run("""
import sys
before = set(sys.modules)
import imcomplexity as imc
from imcomplexity import *
imc.score_many([imc.datasets.halves()]), imc.baselines.measure(imc.datasets.halves())
print(*{name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
""")
    assert {name for name in loaded if "cython" not in name and name[0] != "_"} == {
        "imcomplexity",
        "numpy",
        "PIL",
    }


def test_a_command_without_its_extra_gives_one_line():
    program = (
        "import sys, imcomplexity.cli as cli; sys.modules['scipy'] = None; sys.exit(cli.main(['votes']))"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.stderr == 'imcomplexity: this needs scipy: pip install "imcomplexity[votes]"\n'


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits")
@pytest.mark.parametrize(
    "limit",
    [
        "os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); assert imc.threads.thread_count(None) == 1",
        # The limit does not bind root.
        "os.getuid() or os.setuid(65534); resource.setrlimit(resource.RLIMIT_NPROC, (0, 0))\n"
        "with pytest.raises(RuntimeError): threading.Thread().start()",
    ],
    ids=["one CPU", "no threads"],
)
def test_scoring_under_a_limit(limit):
    before, after = run(f"""
import os, resource, threading, pytest, imcomplexity as imc
os.environ.pop("IMCOMPLEXITY_THREADS", None)
image = imc.datasets.fractal(1.2)
def show(threads):
    many, tiles = imc.score_many([image] * 2, threads=threads), imc.score_tiles(image, 150, threads=threads)
    print(imc.score(image, method="paper", threads=threads) + many.sum() + tiles.sum())
show(1)
{limit}
show(2)
""")
    assert before == after
