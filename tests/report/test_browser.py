"""The page in headless Chromium, opened as a local file."""

import json
import math
import os
import shutil

import pandas as pd
import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

from glassbiome.tables.tsv import read_tsv

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
MARKUP = "</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("needs chromium and chromedriver on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in [*FLAGS.split(), *["--no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


def visit(browser, run, width=1280):
    screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    for log in browser.log_types:
        browser.get_log(log)
    browser.get(run.page.as_uri())
    WebDriverWait(browser, 30, 0.05).until(lambda _: text(browser, "#score"))


def text(browser, selector):
    return browser.find_element(By.CSS_SELECTOR, selector).text


def pick(browser, sample, model="mixed, EBM"):
    """The breakdown's rows: each term's name, its weight and value if it has them, and its contribution."""
    Select(browser.find_element(By.ID, "model")).select_by_visible_text(model)
    search = browser.find_element(By.ID, "search")
    search.clear()
    search.send_keys(sample)
    shown = lambda _: (score := text(browser, "#score")).startswith(f"{sample}\n") and model in score  # noqa: E731
    WebDriverWait(browser, 30, 0.05).until(shown)
    script = (
        "return [...document.querySelectorAll('#breakdown tr:has(td)')].map(r => [...r.cells].map(c => c.textContent))"
    )
    return [(name, level, number(size)) for name, level, size, _ in browser.execute_script(script)]


def number(shown):
    return float(shown.replace("\N{MINUS SIGN}", "-"))


def explanation(run, model, sample):
    """By position, since a feature is called `sample`."""
    path = run.folder / f"results/models/mixed/{model}/explanations.tsv.gz"
    return pd.read_csv(path, sep="\t", index_col=0, dtype={0: str}, keep_default_na=False).loc[sample]


def test_picking_a_sample_logs_no_error_and_asks_no_network(browser, odd):
    visit(browser, odd)
    assert pick(browser, MARKUP)
    assert browser.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    asked = {event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"}
    assert {url for url in asked if not url.startswith("data:")} == {odd.page.as_uri()}
    assert browser.execute_script("return [...document.images].every(image => image.naturalWidth > 0)")


def test_names_that_hold_markup_show_as_text(browser, odd):
    visit(browser, odd)
    names = [name for name, *_ in pick(browser, MARKUP)]
    assert text(browser, "#score h3") == MARKUP
    assert {"<img src=x onerror=alert(2)>", "K00001 <u>alcohol</u> dehydrogenase"} & set(names)
    assert text(browser, "h1") == "Can <i>ill</i> $_$ be predicted in a new cohort?"
    assert "<b>one</b>" in text(browser, "#certainty")
    assert browser.find_elements(By.CSS_SELECTOR, "u, img[src=x], [onerror]") == []


@pytest.mark.parametrize("sample", ["7", "007", "NA"])
def test_contributions_sum_to_the_saved_score(browser, odd, sample):
    visit(browser, odd)
    *rows, (_, _, total) = pick(browser, sample)
    saved = explanation(odd, "ebm", sample)
    assert sum(size for *_, size in rows) == pytest.approx(total, abs=1e-9)
    assert total == pytest.approx(saved["log_odds"], abs=0.006)
    assert abs(rows[0][2]) == pytest.approx(saved.iloc[4:].abs().max(), abs=0.0006)
    assert rows[-2][0] == f"All others ({len(saved) - 4 - 10})"
    assert shown_percent(browser, ".lead b") == pytest.approx(100 * saved["probability"], abs=0.6)


def shown_percent(browser, selector):
    return float(text(browser, f"#score {selector}").strip("<>%"))


def test_deepcoda_shows_both_levels(browser, odd):
    visit(browser, odd)
    rows = pick(browser, "1e5", "mixed, DeepCoDA")[:-2]
    saved = read_tsv(odd.folder / "results/models/mixed/deepcoda/weights.tsv.gz").set_index(["sample", "term"])
    assert len(rows) == 5
    for term, level, size in rows:
        weight, value = map(number, level.split(" \N{MULTIPLICATION SIGN} "))
        assert [value, weight, size] == pytest.approx(saved.loc["1e5", term].tolist(), abs=0.0006)


def test_it_says_whether_a_sample_was_trained_on(browser, odd):
    visit(browser, odd)
    pick(browser, "007")
    assert "was in the training set" in text(browser, "#score")
    scores = read_tsv(odd.folder / "results/validation/predictions.tsv.gz")
    held_out = scores.query("model == 'ebm' and scheme == 'lopo' and sample == '007'")["probability"].item()
    assert shown_percent(browser, "p:last-child b") == pytest.approx(100 * held_out, abs=0.6)
    for sample, words in {"S16": "another from the same subject was.", "S17": "not in the training set."}.items():
        pick(browser, sample)
        assert text(browser, "#score").endswith(words)


def test_a_model_without_terms_shows_its_intercept(browser, flat):
    visit(browser, flat)
    assert pick(browser, "007") == [(name, "", round(math.log(3 / 9), 3)) for name in ("Intercept", "Sum")]
    assert browser.get_log("browser") == []


def test_a_sample_that_a_profile_lacks_has_no_score(browser, copy):
    with (copy.folder / "results/study/samples.tsv").open("a") as sheet:
        sheet.write("lost\t\toutside\tlost\tother\n")
    copy.rewrite_page()
    visit(browser, copy)
    pick(browser, "lost")
    assert "has no score" in text(browser, "#score")
    assert not browser.find_element(By.ID, "breakdown").is_displayed()


def test_the_answer_fits_a_laptops_screen_and_nothing_overflows_a_phones(browser, odd):
    visit(browser, odd)
    assert browser.execute_script("return document.querySelector('header').getBoundingClientRect().bottom") < 800
    visit(browser, odd, 390)
    browser.execute_script("dispatchEvent(new Event('beforeprint'))")
    assert browser.find_elements(By.CSS_SELECTOR, "details:not([open])") == []
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 390
