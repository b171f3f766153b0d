"""The `score` and `demo` commands, as users type them."""

import csv
import io
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from PIL import Image

import imcomplexity as imc
from imcomplexity.survey import measuring

posix_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals, limits or file names")
COMMAND = [sys.executable, "-m", "imcomplexity"]


def rows(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def save(name, seed=0):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(imc.datasets.fractal(1.5, seed, size=64)).save(name, "PNG")


@pytest.fixture
def photos(workspace):
    """Each file's score, in the order that a walk finds them."""
    names = [os.path.join("in", *parts) for parts in (["a.png"], ["b.JPG"], ["deep", "c.Png"], ["e.png"])]
    for seed, name in enumerate(names):
        save(name, seed)
    for other in ".DS_Store", "._a.png", "notes.txt":
        Path("in", other).write_text("no image")
    return {name: imc.score(name) for name in names}


def test_demo(cli):
    status, out, _ = cli("demo")
    scores = [float(line.split()[1]) for line in out.splitlines() if line.startswith("  ")]
    assert (status, len(scores), scores[0], sorted(scores)) == (0, 4, 0, scores)


def test_a_folder_as_csv_and_json_lines(cli, photos):
    status, out, err = cli("score", "in", "--quiet", "./in/a.png")
    assert (status, err) == (0, "")
    assert rows(out) == [{"path": path, "score": repr(score), "error": ""} for path, score in photos.items()]
    lines = cli("score", "in", "--format", "jsonl")[1].splitlines()
    assert [*map(json.loads, lines)] == [{"path": p, "score": s, "error": None} for p, s in photos.items()]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\n\n", "\0"])
def test_a_list_on_standard_input(cli, photos, end, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(end.join(reversed(photos)).encode())))
    assert cli("score", "--format", "paths")[1].splitlines() == list(reversed(photos))


def test_options_levels_and_tiles(cli, photos):
    (row,) = rows(cli("score", "in/a.png", "--levels", "--size", "90x80", "--patch-sizes", "3,9")[1])
    analysis = imc.analyze("in/a.png", size=(90, 80), patch_sizes=(3, 9))
    assert [float(row[name]) for name in ("level1", "level2")] == [
        one.weight * one.entropy for one in analysis.levels
    ]
    tiles = rows(cli("score", "in/a.png", "--tile", "40")[1])
    assert [(row["left"], row["top"]) for row in tiles] == [
        ("0", "0"),
        ("24", "0"),
        ("0", "24"),
        ("24", "24"),
    ]
    assert [float(row["score"]) for row in tiles] == imc.score_tiles("in/a.png", 40).ravel().tolist()


def test_selections(cli, photos):
    def chosen(*flags):
        return cli("score", "in", "--format", "paths0", *flags)[1].split("\0")[:-1]

    rising = sorted(photos, key=photos.get)
    assert chosen("--sort") == rising[::-1]
    assert chosen("--top", "2") == rising[:1:-1]
    assert chosen("--top", "1", "--reverse") == rising[:1]
    assert chosen("--min", repr(photos[rising[1]]), "--max", repr(photos[rising[2]])) == sorted(rising[1:3])


def test_a_bad_file_gets_a_row_and_the_run_goes_on(cli, photos):
    Path("in/bad.jpg").write_text("no image")
    status, out, err = cli("score", "gone.png", "in", "--top", "1")
    assert status == 1
    assert [(Path(row["path"]).name, bool(row["score"]), bool(row["error"])) for row in rows(out)[1:]] == [
        ("gone.png", False, True),
        ("bad.jpg", False, True),
    ]
    assert "bad.jpg: not an image" in err
    assert cli("score", "in", "--format", "paths")[1].splitlines() == list(photos)


@posix_only
def test_odd_names_stay_paths_and_text(cli, workspace):
    names = [
        "a,b.png",
        'q"uote.png',
        "line\nbreak.png",
        "cr\r.png",
        "é.png",
        os.fsdecode(b"\xff.png"),
        "x;=y.png",
    ]
    risky = ["=1+1.png", "-rf.png", "@sum.png", "+x.png", "\t=x.png"]
    for name in names + risky:
        save(name)
    assert cli("score", "-o", "out.csv", "--", *names, *risky)[0] == 0
    first = Path("out.csv").read_bytes()
    assert [row["path"] for row in rows(os.fsdecode(first))] == names + [f"./{name}" for name in risky]
    assert b'"x;=y.png"' in first
    assert cli("score", "-o", "out.csv", "--resume", "--", *names, *risky)[0] == 0
    assert Path("out.csv").read_bytes() == first
    assert cli("score", "line\nbreak.png", "--format", "paths")[:2] == (1, "")
    assert cli("score", "line\nbreak.png", "--format", "table")[1].endswith("line\\nbreak.png\n")


@posix_only
def test_links_and_pipes_in_folders(cli, photos):
    os.symlink("..", "in/deep/up")
    os.symlink("nowhere", "in/z.png")
    os.mkfifo("in/pipe.png")
    assert [row["path"] for row in rows(cli("score", "in")[1])] == [*photos, "in/z.png"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("in --threads 0", "threads"),
        ("in --size 10", "size"),
        ("in --top 0", "top"),
        ("in --tile 0", "tile"),
        ("in --min 5 --max 4", "at least 5"),
        ("in --by colour", "--by"),
        ("in --resume", "-o"),
        ("in -o out.xlsx", ".csv"),
        ("in -o nowhere/out.csv", "nowhere"),
        ("in -o in/a.png", "exists"),
        ("in -o in/a.png --resume", "journal"),
        ("empty", "no images"),
    ],
)
def test_a_bad_command_gets_one_line(cli, photos, words, cause):
    os.mkdir("empty")
    status, out, err = cli("score", *words.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_results_are_replaced_only_when_asked(cli, photos):
    cli("score", "in", "-o", "out.csv")
    assert cli("score", "in/a.png", "-o", "out.csv")[0] == 2
    assert len(rows(Path("out.csv").read_text())) == 4
    for flag in "--overwrite", "--resume":
        assert cli("score", "in/a.png", "-o", "out.csv", flag)[0] == 0
        assert len(rows(Path("out.csv").read_text())) == 1


def test_resuming_refuses_other_settings(cli, photos, monkeypatch):
    cli("score", "in", "-o", "out.csv")
    before = Path("out.csv").read_bytes()
    assert (
        "size was [224, 224], not [99, 99]"
        in cli("score", "in", "-o", "out.csv", "--resume", "--size", "99")[2]
    )
    monkeypatch.setattr(measuring, "SCORE_VERSION", imc.SCORE_VERSION + 1)
    assert "SCORE_VERSION" in cli("score", "in", "-o", "out.csv", "--resume")[2]
    assert Path("out.csv").read_bytes() == before


@pytest.mark.parametrize("selection", [[], ["--top", "2"]])
def test_resuming_from_a_journal_cut_anywhere(cli, photos, selection):
    words = "score", "in", "-o", "out.csv", *selection
    cli(*words)
    whole, journal = Path("out.csv").read_bytes(), Path("out.csv.journal").read_bytes()
    for length in *range(1, len(journal), 61), len(journal) - 1:
        Path("out.csv.journal").write_bytes(journal[:length])
        Path("out.csv").write_bytes(whole[: length % len(whole)])
        assert cli(*words, "--resume")[0] == 0
        assert (Path("out.csv").read_bytes(), Path("out.csv.journal").read_bytes()) == (whole, journal)


def test_resuming_measures_only_what_is_new_changed_or_failed(cli, photos, monkeypatch):
    cli("score", "in", "late.png", "-o", "out.csv")
    save("late.png")
    save("in/e.png", seed=9)
    measured, measure = [], measuring.Survey.rows
    monkeypatch.setattr(
        measuring.Survey, "rows", lambda self, path, n: measured.append(path) or measure(self, path, n)
    )

    assert cli("score", "./in/e.png", "./in/a.png", "late.png", "-o", "out.csv", "--resume")[0] == 0

    assert sorted(measured) == ["./in/e.png", "late.png"]
    found = rows(Path("out.csv").read_text())
    assert [Path(row["path"]).name for row in found] == ["b.JPG", "c.Png", "e.png", "a.png", "late.png"]
    assert all(float(row["score"]) == imc.score(row["path"]) for row in found)


def test_a_journal_of_format_1_opens(cli, workspace):
    settings = {
        "levels": False,
        "tile": None,
        "metrics": ["score"],
        "size": [224, 224],
        "bands": None,
        "value_range": None,
    }
    settings |= {"draft": False, "method": "fast", "patch_sizes": [4, 8, 16, 32], "max_clusters": 8}
    settings |= {"fixed_clusters": None, "entropy_of": "signatures", "seed": 0, "n_init": 1, "subsample": 1.0}
    header = {"imcomplexity_journal": 1, "settings": settings | {"SCORE_VERSION": imc.SCORE_VERSION}}
    Path("out.csv.journal").write_text(
        f'{json.dumps(header)}\n["/old.png", "old.png", [9, 9], [{{"score": 1.5}}]]\n'
    )
    save("new.png")
    assert cli("score", "new.png", "-o", "out.csv", "--resume")[0] == 0
    assert rows(Path("out.csv").read_text())[0] == {"path": "old.png", "score": "1.5", "error": ""}


@posix_only
@pytest.mark.parametrize("mishap", ["Ctrl-C", "kill -9", "full disk"])
def test_resuming_after_a_real_mishap(cli, workspace, mishap):
    import resource

    for seed in range(300):
        save(f"in/{seed}.png", seed % 7)
    words, journal = ["score", "in", "-o", "out.csv"], Path("out.csv.journal")

    def prepare():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        if mishap == "full disk":
            resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    with subprocess.Popen(
        [*COMMAND, *words, "--threads", "2"], stderr=subprocess.PIPE, text=True, preexec_fn=prepare
    ) as child:
        while child.poll() is None and not (journal.exists() and journal.stat().st_size > 3000):
            time.sleep(0.005)
        child.send_signal(signal.SIGINT if mishap == "Ctrl-C" else signal.SIGKILL)
        messages = child.stderr.read()
    assert child.returncode == {"Ctrl-C": 130, "kill -9": -9, "full disk": 2}[mishap]
    assert "Traceback" not in messages
    assert 0 < len(rows(Path("out.csv").read_text())) < 300

    assert cli(*words, "--resume")[0] == 0
    assert Path("out.csv").read_text() == cli("score", "in")[1]


@posix_only
def test_a_terminal_gets_a_table_and_a_bar(photos):
    import pty
    import termios

    ours, theirs = pty.openpty()
    if hasattr(termios, "tcsetwinsize"):
        termios.tcsetwinsize(theirs, (24, 80))
    subprocess.run([*COMMAND, "score", "in"], stdout=theirs, stderr=theirs, check=True)
    shown = os.read(ours, 65536).decode()
    os.close(ours)
    os.close(theirs)
    assert f"{photos['in/a.png']:7.2f}  in/a.png" in shown
    assert "0/4" in shown


def test_a_reader_that_leaves_causes_no_traceback(photos):
    with subprocess.Popen([*COMMAND, "score", "in"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.close()
        assert child.stderr.read() == b""
