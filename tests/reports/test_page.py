import gzip
import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from bitgn_agent import reports
from bitgn_agent.core.runfile import Usage
from bitgn_agent.reports import history
from bitgn_agent.reports.page import details, figures
from tests.reports.samples import HOSTILE, case_row, command, exoskeleton, save_json, save_run, trial

QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-sync"]


def test_report_writes_a_page_a_benchmark_and_names_what_it_skips(runs):
    save_run(runs, 1, [trial("t01")])
    save_json(runs / "exo.json", exoskeleton(case_row("t01", 1.0), benchmark="../../up"))
    save_json(runs / "stray.json", {})
    result = command("report")
    assert result.stdout.split() == ["runs/__..__up.html", "runs/toys__shop.html"]
    assert "stray.json is not a run file" in result.stderr
    command("report", "--runs-dir", runs / "toys__shop", "--benchmark-id", "toys/shop", "--output", "out/page.html")
    assert (runs.parent / "out/page.html").read_text() == (runs / "toys__shop.html").read_text()


def test_models_are_compared_on_whole_runs_only(runs):
    priced, unpriced = Usage(calls=1, input_tokens=90, output_tokens=10, cost_usd=0.5), Usage(cost_usd=None)
    save_run(runs, 1, [trial("t01", usage=priced), trial("t02", 0.0, usage=priced)], model="a")
    save_run(runs, 2, [trial("t01", 0.0)], model="a")
    save_run(runs, 3, [trial("t01", 0.0), trial("t02", 0.0, state="forced")], model="a")
    save_run(runs, 4, [trial("t01", usage=unpriced), trial("t02")], model="b")
    assert figures.drivers(history.scan(runs).runs) == [
        ("b", 1, 1.0, None, 0.5, 0, None),
        ("a", 1, 0.5, None, 0.5, 200, 1.0),
    ]


def test_the_cache_follows_the_run_file_and_survives_damage(runs):
    def verdict():
        return json.loads(gzip.decompress(details.packed(history.find("latest", runs))))[0]["verdict"]

    folder = save_run(runs, 1, [trial("t01", None)], state="pending")
    assert verdict() == "pending"
    save_run(runs, 1, [trial("t01")])
    assert verdict() == "won"
    cache = folder / details.CACHE_FILE
    cache.write_bytes(cache.read_bytes()[:-9])
    assert verdict() == "won"


@pytest.fixture(scope="module")
def browser():
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if chromium is None:
        pytest.skip("no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[*QUIET, "--disable-component-update"])


@pytest.fixture
def page(browser, runs):
    """The page of a peer's run, a sealed run and a graded one. It must cause no error and fetch nothing."""
    forced = case_row("t02", 0.0, error="forced close")
    save_json(runs / "exo.json", exoskeleton(case_row("t01", 1.0), forced))
    save_run(runs, 1, [trial("t01", None), trial("t02", None)], state="sealed", model=HOSTILE)
    hostile = trial("t02", 0.0, HOSTILE, instruction=HOSTILE, family=HOSTILE)
    save_run(runs, 2, [trial("t01"), hostile, trial("t10", 0.75)])
    url, page, surprises = reports.refresh(runs, "toys/shop").as_uri(), browser.new_page(), []
    page.on("pageerror", surprises.append)
    page.on("console", surprises.append)
    page.on("request", lambda request: request.url.startswith(url) or surprises.append(request.url))
    page.goto(url)
    yield page
    page.close()
    assert surprises == []


def test_it_opens_on_the_latest_loss_whose_text_stays_text(page):
    expect(page.locator("#trial h2")).to_have_text("t02lost: other")
    assert page.locator('[data-label="Asked"]').text_content() == HOSTILE
    assert (page.title(), page.locator("img").count()) == ("toys/shop: runs", 0)


def test_each_standing_has_its_own_mark(page):
    assert page.locator("#grid tbody td").all_text_contents() == ["✓", "?", "✓", "⊘", "?", "✕", "", "", ".75"]


def test_a_click_opens_the_trial_and_the_address_keeps_it(page):
    page.locator('[data-task="t01"] td').last.click()
    page.reload()
    expect(page.locator("#trial h2")).to_have_text("t01won")
    expect(page.locator('[data-label="Decided"]')).to_have_text("ok, by rules")
    expect(page.locator(".span.failed")).to_contain_text("[not_found] read /gone.json")
    track, bar = (page.locator(f".span.failed {part}").bounding_box() for part in (".track", ".track div"))
    assert ((bar["x"] - track["x"]) / track["width"], bar["width"] / track["width"]) == pytest.approx(
        (0.25, 0.25), 0.05
    )


def test_the_keyboard_reaches_every_trial(page):
    page.locator("#losses").focus()
    for key, heading in [("Tab", "t02lost: other"), ("Home", "t02force-closed"), ("ArrowUp", "t01won")]:
        page.keyboard.press(key)
        expect(page.locator("#trial h2")).to_have_text(heading)
    page.keyboard.press("Enter")
    expect(page.locator("#trial")).to_be_focused()
    page.keyboard.press("Escape")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Space")
    expect(page.locator('[data-task="t01"]')).to_be_hidden()
    expect(page.locator("#trial h2")).to_have_text("t02lost: other")


def test_the_theme_follows_the_system_until_it_is_switched(page):
    body = page.locator("body")
    expect(body).to_have_css("background-color", "rgb(243, 245, 248)")
    page.emulate_media(color_scheme="dark")
    expect(body).to_have_css("background-color", "rgb(15, 19, 25)")
    page.click("#theme")
    expect(body).to_have_css("background-color", "rgb(243, 245, 248)")
