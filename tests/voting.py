"""A study served by a process of its own on loopback, and simulated participants."""

import contextlib
import http.client
import json
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

from PIL import Image

from imcomplexity.datasets import shapes

SCREEN = {"response_time_ms": 900, "device": "desktop", "viewport_width": 1280, "viewport_height": 720}


def write_images(folder, count, size=48):
    """The higher its number, the more shapes an image has."""
    Path(folder).mkdir()
    for number in range(count):
        Image.fromarray(shapes(1 + 6 * number % 100, number, size)).save(Path(folder, f"{number:04}.png"))


@contextlib.contextmanager
def served(*words):
    """The process, and its link."""
    command = [sys.executable, "-m", "imcomplexity", "votes", "collect", "--port", "0", *map(str, words)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.terminate()


def post(link, path, body):
    address = urlsplit(link)
    with contextlib.closing(http.client.HTTPConnection(address.netloc, timeout=60)) as connection:
        connection.request(
            "POST", address.path + path, json.dumps(body), {"Content-Type": "application/json"}
        )
        response = connection.getresponse()
        answer = json.load(response)
    assert response.status == 200, answer
    return answer


def right_choice(state):
    """Images further from 0 have more shapes, be they drawings or the first 17 of `write_images`."""
    return "left" if abs(state["left"]) > abs(state["right"]) else "right"


def vote_on(state, token, choice=None):
    return {"token": token, "trial": state["trial"], "choice": choice or right_choice(state)} | SCREEN
