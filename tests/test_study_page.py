"""The study's page, in headless Chromium."""

import csv
import io
import os
import shutil
from pathlib import Path
from urllib.parse import quote, urlsplit

import pytest
from voting import right_choice, served, write_images

from imcomplexity.study import store

pytestmark = pytest.mark.heavy
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(params=["desktop", "mobile"])
def browser(request, workspace):
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in "headless", "no-sandbox", "disable-background-networking", "window-size=1280,860":
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    if request.param == "mobile":
        screen = {"width": 375, "height": 667, "pixelRatio": 1, "touch": True}
        options.add_experimental_option("mobileEmulation", {"deviceMetrics": screen})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield Participant(driver, request.param)


class Participant:
    def __init__(self, driver, device):
        self.driver, self.device = driver, device

    def wait_for(self, selector, text=""):
        from selenium.webdriver.support.wait import WebDriverWait

        def found(driver):
            elements = driver.find_elements("css selector", f"main:not([hidden]) {selector}")
            return next((element for element in elements if text in element.text), None)

        return WebDriverWait(self.driver, 60, 0.02).until(found)

    def choose(self, wrongly=False):
        """By keyboard on a desktop, and by touch on a phone."""
        from selenium.webdriver import ActionChains, Keys

        self.wait_for("#pair:not(.waiting) #right:enabled")
        sources = {side: self.wait_for(f"#{side} img").get_attribute("src") for side in ("left", "right")}
        left = (
            right_choice({side: int(source.rpartition("/")[2]) for side, source in sources.items()}) == "left"
        ) != wrongly
        if self.device == "mobile":
            self.wait_for("#left" if left else "#right").click()
        else:
            ActionChains(self.driver).send_keys(Keys.ARROW_LEFT if left else Keys.ARROW_RIGHT).perform()

    def look(self, name):
        """Nothing may reach past the screen's width. SCREENSHOTS names a folder for pictures."""
        assert self.driver.execute_script("return document.documentElement.scrollWidth <= innerWidth")
        self.driver.save_screenshot(Path(os.environ.get("SCREENSHOTS", "."), f"{self.device}-{name}.png"))


def test_votes_cast_on_the_page_give_the_scale(browser, cli):
    write_images("images", 5, 400)
    Path("consent.txt").write_text(f"Your votes are kept for research.\n{MARKUP}")
    design = (
        "images",
        "--consent",
        "consent.txt",
        "--completion-code",
        "C0DE",
        "--check-every",
        8,
        "--min-time",
        150,
        "--secret-link",
    )
    with served(*design) as (_, link):
        browser.driver.get(f"{link}?participant={quote(MARKUP)}")
        browser.wait_for("#consent", MARKUP)
        assert not browser.wait_for("#start").is_enabled()
        browser.wait_for("#agree").click()
        browser.look("welcome")
        browser.wait_for("#start").click()
        browser.choose(wrongly=True)
        browser.wait_for("#notice", "Try again")
        for _ in range(3):
            browser.choose()
        browser.wait_for("#proceed", "Go on").click()
        for _ in range(3):
            browser.choose()
        browser.wait_for("#count", "3 of 10")
        browser.driver.refresh()
        browser.wait_for("#count", "3 of 10")
        browser.wait_for("#right:enabled")
        browser.look("pair")
    # This vote is cast while the server is down.
    browser.choose()
    browser.wait_for("#heading", "Waiting")
    with served(*design, "--port", urlsplit(link).port):
        for _ in range(7):
            browser.choose()
        browser.wait_for("#code", "C0DE")
        browser.wait_for("#text", MARKUP)
        browser.look("end")

    votes = store.votes("votes.sqlite")[1]
    assert [(vote["participant"], vote["device"]) for vote in votes] == [(MARKUP, browser.device)] * 11
    assert min(vote["response_time_ms"] for vote in votes) >= 149
    assert {vote["viewport_width"] for vote in votes} == {375 if browser.device == "mobile" else 1280}
    rows = list(csv.DictReader(io.StringIO(cli("votes", "fit", "votes.sqlite")[1])))
    assert [row["item"] for row in sorted(rows, key=lambda row: float(row["mu"]))] == sorted(
        os.listdir("images")
    )
