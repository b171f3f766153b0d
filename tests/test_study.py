"""Collecting votes, from simulated participants."""

import contextlib
import csv
import http.client
import io
import shutil
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from PIL import Image
from voting import SCREEN, post, right_choice, served, vote_on, write_images

import imcomplexity as imc
from imcomplexity.study import proposing, store, web
from imcomplexity.study.running import Design, Study
from imcomplexity.survey.finding import Folder

NAMES = [f"{number:04}.png" for number in range(8)]


@pytest.fixture
def start(workspace, monkeypatch):
    """Starts the study in this process, with random pairs, and gives a client of it."""
    write_images("images", 8)
    monkeypatch.setattr(proposing.Supply, "_refit", lambda _: None)
    with contextlib.ExitStack() as stack:

        def start(secret=False, **design):
            database = stack.enter_context(store.opened("votes.sqlite", create=True))
            study = Study(database, Folder("images").paths, Design(**design), print)
            return web.application(study, secret, print).test_client()

        yield start


def join(client, name=None):
    token = client.post("/join", json={"participant": name, "consent": True}).json["token"]
    return token, client.post("/next", json={"token": token}).json


def take_part(client, name=None, choose=right_choice):
    token, state = join(client, name)
    states = [state]
    while "end" not in states[-1]:
        states.append(client.post("/vote", json=vote_on(states[-1], token, choose(states[-1]))).json)
    return states


def wrong_choice(state):
    return "left" if right_choice(state) == "right" else "right"


def stored():
    return [dict(row) for row in store.votes("votes.sqlite")[1]]


def dump():
    with store.opened("votes.sqlite") as database:
        return list(database.iterdump())


def test_a_participant_sees_each_pair_once_on_either_side_and_gets_the_code(start):
    client = start(completion_code="C0DE", check_every=10)
    *states, last = take_part(client, "p1")
    pairs = [(state["left"], state["right"]) for state in states if state["left"] >= 0]
    assert (len(states), len(set(map(frozenset, pairs))), last["code"]) == (28 + 3, 28, "C0DE")
    assert {left < right for left, right in pairs} == {True, False}
    assert "C0DE" not in str(states) + client.get("/design").text
    assert stored()[0].items() >= ({"participant": "p1", "left": NAMES[pairs[0][0]]} | SCREEN).items()


def test_failed_checks_warn_and_then_end_the_session(start):
    states = take_part(start(check_every=3, completion_code="C0DE"), choose=wrong_choice)
    assert (sum(state.get("warned", False) for state in states), states[-1]["end"]) == (2, "failed")
    assert "code" not in states[-1]


def test_the_study_and_its_export_give_one_scale_and_names_stay_text(start, cli):
    Path("images/0007.png").rename("images/=SUM(1);'x.png")
    client = start()
    for name in "=cmd()", "Robert'); DROP TABLE trials;--", None:
        take_part(client, name)
    assert cli("votes", "export", "votes.sqlite", "-o", "votes.csv")[0] == 0
    assert cli("votes", "export", "votes.sqlite", "-o", "votes.sqlite", "--overwrite")[0] == 2
    assert not any(
        cell.startswith("=") for row in csv.reader(io.StringIO(Path("votes.csv").read_text())) for cell in row
    )
    direct, exported = (
        imc.pairwise.fit(imc.pairwise.read_votes(path)) for path in ("votes.sqlite", "votes.csv")
    )
    assert direct.items == exported.items == (*NAMES[:7], "=SUM(1);'x.png")
    assert direct.mu.tolist() == exported.mu.tolist() == sorted(direct.mu)
    assert len(imc.perceived.read_dataset("images", votes="votes.sqlite").images) == 8


def test_a_vote_counts_once_and_only_from_whom_its_pair_was_handed_to(start):
    client = start()
    (token, state), (other, _) = join(client, "a"), join(client, "b")
    assert client.post("/vote", json=vote_on(state, other)).status_code == 409
    assert client.post("/vote", json=vote_on(state, "guess")).status_code == 403
    assert client.post("/vote", json=vote_on(state, token) | {"trial": 99}).status_code == 409
    first, again = (client.post("/vote", json=vote_on(state, token, "left")).json for _ in range(2))
    assert client.post("/vote", json=vote_on(state, token, "right")).status_code == 409
    assert (first, [vote["choice"] for vote in stored()]) == (again, ["left"])
    assert join(start(), " A ") == (token, first)


BAD_FIELDS = [
    *({"trial": value} for value in (True, "1", 1.0, -1, 10**30, None, [1])),
    *({"choice": value} for value in ("LEFT", 0, ["left"], {})),
    *({"response_time_ms": value} for value in (-1, float("nan"), "1", 10**12)),
    {"device": "<script>"},
    {"viewport_width": 1e3},
    {"token": 1},
    {"token": "\ud800"},
    {"more": 1},
]


def test_a_bad_request_is_refused_with_a_cause_and_stores_nothing(start):
    client = start(consent="Do you agree?")
    token, state = join(client)
    good, before = vote_on(state, token), dump()
    bodies = [b"", b"{", b"[]", b"null", b"\xff\xfe", b"[" * 2000, b"{}"]
    requests = [
        *((400, "/vote", {"json": good | fields}) for fields in BAD_FIELDS),
        *((400, "/vote", {"data": body, "content_type": "application/json"}) for body in bodies),
        *(
            (400, "/join", {"json": {"participant": name, "consent": True}})
            for name in (0, [], "x" * 101, "a\nb", "NULL", " ", "\ud800")
        ),
        (400, "/join", {"json": {"participant": "p", "consent": False}}),
        (413, "/vote", {"json": good | {"token": "x" * 3000}}),
        (415, "/vote", {"data": good}),
        (403, "/vote", {"json": good, "headers": {"Origin": "http://localhost:1"}}),
        (403, "/vote", {"json": good, "headers": {"Origin": "null"}}),
        (403, "/vote", {"json": good, "headers": {"Sec-Fetch-Site": "same-site"}}),
        (403, "/vote", {"json": good, "headers": {"Host": "other.example"}}),
        (403, "/vote", {"json": good, "headers": {"Host": "[bad"}}),
    ]
    for status, path, request in requests:
        response = client.post(path, **request)
        assert (response.status_code, bool(response.json["error"])) == (status, True), request
    assert dump() == before
    assert client.post("/vote", json=good, headers={"Origin": "http://localhost"}).status_code == 200


def test_only_the_studys_images_are_served_and_without_their_metadata(start):
    exif = Image.Exif()
    exif[0x013B] = "a private note"
    Image.new("RGB", (3000, 1500)).save("images/z.jpg", exif=exif, comment="a private note")
    client = start()
    content = client.get("/images/8").data
    assert (imc.load(content, size=None).shape, b"private" in content) == ((512, 1024, 3), False)
    for path in (
        "/images/9",
        "/images/-49",
        "/images/0000.png",
        "/images/../votes.sqlite",
        "/votes.sqlite",
        "/web.py",
    ):
        assert client.get(path).status_code == 404


def test_a_secret_link_guards_everything_and_outlasts_a_restart(start):
    start(secret=True)
    with store.opened("votes.sqlite") as database:
        secret = database.execute("SELECT secret FROM study").fetchone()[0]
    client = start(secret=True)
    for path in "", "design", "images/0", "study.js":
        for root, status in ("/", 404), (f"/{secret[:-1]}/", 404), (f"/{secret}/", 200):
            with client.get(root + path, headers={"Host": "lab.example"}) as response:
                assert (response.status_code, secret.encode() in response.data) == (status, False)
    assert client.post("/join", json={"participant": None, "consent": True}).status_code == 404


@pytest.mark.parametrize(
    ("host", "expected"),
    [
        ("127.0.0.1", True),
        ("::1", True),
        ("localhost", True),
        ("0.0.0.0", False),
        ("::", False),
        ("localhost.example", False),
        (None, False),
    ],
)
def test_which_hosts_need_no_secret(host, expected):
    assert web.is_loopback(host) == expected


def test_an_image_that_goes_missing_leaves_the_study(start):
    client = start()
    token, state = join(client)
    Path("images", NAMES[state["left"]]).unlink()
    assert client.get(f"/images/{state['left']}").status_code == 404
    instead = client.post("/next", json={"token": token}).json
    assert state["left"] not in (instead["left"], instead["right"])
    assert take_part(client)[-1]["end"] == "finished"


def test_proposals_connect_the_images_and_then_follow_the_votes(start):
    client = start(check_every=0)
    first = proposing.proposals("votes.sqlite", NAMES, 7)
    assert len(imc.pairwise.from_arrays(*zip(*first, strict=True)).pairs.parts()[0]) == 8
    take_part(start(check_every=2), choose=wrong_choice)
    assert len(proposing.proposals("votes.sqlite", NAMES, 7)) == 7
    take_part(client)
    assert {
        abs(NAMES.index(a) - NAMES.index(b)) for a, b in proposing.proposals("votes.sqlite", NAMES[:7], 5)
    } == {1}


def test_a_refit_in_its_own_process_supplies_the_pairs(workspace):
    write_images("images", 8)
    with served("images", "--check-every", 0) as (_, link):
        token = post(link, "join", {"participant": None, "consent": True})["token"]
        state = post(link, "next", {"token": token})
        for _ in range(7):
            state = post(link, "vote", vote_on(state, token))
    assert [path.name for path in Path().glob("votes.*")] == ["votes.sqlite"]
    assert len(imc.pairwise.read_votes("votes.sqlite").pairs.parts()[0]) == 8


def test_votes_go_on_while_a_refit_hangs(start, monkeypatch):
    client, began, release = start(), threading.Event(), threading.Event()
    monkeypatch.setattr(proposing.Supply, "_refit", lambda _: (began.set(), release.wait()))
    assert take_part(client)[-1]["end"] == "finished"
    assert began.wait(30)
    release.set()


def test_what_cannot_be_served_is_named_and_left_as_it_was(start, cli):
    start()
    Path("other").mkdir()
    for name in "a.png", "b.png":
        shutil.copy("images/0000.png", f"other/{name}")
    Path("notes.txt").write_text("Some notes that are no database.")
    for path, change in (
        ("foreign.db", "CREATE TABLE t (x)"),
        ("newer.db", f"{store._SCHEMA} PRAGMA user_version = 2"),
    ):
        with contextlib.closing(sqlite3.connect(path)) as database:
            database.executescript(change)
    before = [Path(path).read_bytes() for path in ("notes.txt", "foreign.db", "newer.db")]
    for words, message in [
        (["other"], "of other images"),
        (["notes.txt"], "is no folder"),
        (["images", "-o", "notes.txt"], "not a database"),
        (["images", "-o", "foreign.db"], "is no study"),
        (["images", "-o", "newer.db"], "needs a newer"),
        (["images", "--pairs", "0"], "--pairs must be"),
    ]:
        status, _, messages = cli("votes", "collect", "--port", 0, *words)
        assert (status, message in messages) == (2, True)
    assert before == [Path(path).read_bytes() for path in ("notes.txt", "foreign.db", "newer.db")]


def test_twenty_voters_and_a_killed_server_lose_and_double_no_vote(workspace):
    write_images("images", 12)
    acknowledged, links = [], []

    def sent(path, body):
        """Again and again until it is answered, as the page does."""
        for _ in range(600):
            with contextlib.suppress(OSError, http.client.HTTPException):
                return post(links[-1], path, body)
            time.sleep(0.1)
        raise TimeoutError

    def voter(number):
        token = sent("join", {"participant": f"p{number}", "consent": True})["token"]
        state = sent("next", {"token": token})
        while "end" not in state:
            vote = vote_on(state, token)
            state = sent("vote", vote)
            acknowledged.append((vote["trial"], f"p{number}", vote["choice"]))
            assert sent("vote", vote) == state

    def kept():
        return [(vote["trial"], vote["participant"], vote["choice"]) for vote in stored()]

    with ThreadPoolExecutor(20) as pool:
        with served("images", "--pairs", 20) as (process, link):
            links.append(link)
            voters = [pool.submit(voter, number) for number in range(20)]
            while len(acknowledged) < 150 and not any(one.done() for one in voters):
                time.sleep(0.005)
            process.kill()
            process.wait()
        assert set(acknowledged) <= set(kept())
        assert 0 < len(kept()) < 420
        with served("images", "--pairs", 20, "--port", urlsplit(link).port):
            for one in voters:
                one.result()
    assert (len(acknowledged), sorted(acknowledged)) == (420, kept())
