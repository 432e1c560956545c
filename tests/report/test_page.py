import html
import json
import re

import pandas as pd

from glassbiome.report.figures.gallery import draw_figures
from glassbiome.tables.tsv import write_tsv


def text_of(page, section=None):
    if section:
        page = re.search(rf'<(header|section) id="{section}">.*?</\1>', page, re.S)[0]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", page)).split())


def test_the_first_screen_has_the_tables_figures_and_the_external_test(odd):
    answer = text_of(odd.page.read_text(), "answer")
    lopo, external = (odd.results().row("summary", model="ebm", scheme=scheme) for scheme in ("lopo", "external"))
    assert "{auroc:.2f} AUROC 95% interval {ci_low:.2f} to {ci_high:.2f}".format(**lopo) in answer
    assert "range from {lowest:.2f} to {highest:.2f}".format(**lopo) in answer
    assert "External test: {auroc:.2f} ({ci_low:.2f} to {ci_high:.2f}) in outside".format(**external) in answer
    assert "positive class: <i>ill</i> $_$" in answer
    assert "007 undefined" in answer
    assert "simulated" not in answer


def test_the_page_shows_every_note_and_its_caveat_once(odd, flat):
    for run in (odd, flat):
        text, notes = text_of(run.page.read_text()), run.results().table("notes")["note"]
        assert len(notes)
        assert all(note in text for note in notes)
        assert text.count("for research") == text.count("training set's share of cases") == 1
        assert not re.search(r"\bnan\b", text, re.I)


def test_every_link_has_a_target_on_the_page(odd, flat):
    for page in (odd.page.read_text(), flat.page.read_text()):
        assert {link[1:] for link in re.findall(r'<a href="([^"]*)"', page)} <= set(re.findall(r'id="([^"]*)"', page))


def test_the_methods_describe_this_run_only(odd, flat):
    full, small = (text_of(run.page.read_text(), "methods") for run in (odd, flat))
    for words in ("DeepCoDA", "Quinn", "left out in turn", "optimistic", "external test"):
        assert words in full
        assert words not in small
    assert "20 shuffles" in small
    assert "Centrifuge" not in full


def test_a_study_from_reads_shows_its_qc_and_exclusions(copy):
    path = copy.folder / "results/run.json"
    run = json.loads(path.read_text())
    run["config"]["profiles"] = ["taxa"]
    path.write_text(json.dumps(run | {"demo": True}))
    reads = {"reads_raw": [0, 2000, 4000], "reads_trimmed": [0, 1000, 2000], "reads_host": [0, 100, 200]}
    qc = pd.DataFrame({"sample": ["007", "7", "NA"], **reads, "reads_clean": [0, 900, 1800], "reads_taxa": [0, 0, 900]})
    (copy.folder / "results/qc").mkdir()
    reasons = {"excluded": ["no reads", "", ""], "left_out": ["", "taxa: none classified", ""]}
    write_tsv(qc.assign(**reasons), copy.folder / "results/qc/samples.tsv")
    text = text_of(copy.rewrite_page())
    assert "This is the simulated demo" in text
    assert "Host, removed 100 0 to 200 10.0% of trimmed" in text
    assert "007<b>one</b>_well Excluded: no reads 7<b>one</b>_well Left out of taxa: none classified" in text
    assert "Centrifuge" in text


def test_baselines_alone_have_a_headline_and_no_picker(copy):
    page = copy.rewrite_page(models=["forest"])
    assert "primary model: random forest" in text_of(page, "answer")
    assert "It has no permutation test" in text_of(page, "answer")
    assert "only baselines" in text_of(page, "picker")


def test_with_no_validation_the_saved_models_are_still_shown(copy):
    for path in copy.folder.glob("results/validation/*.tsv"):
        path.write_text(path.read_text().partition("\n")[0] + "\n")
    predictions = copy.folder / "results/validation/predictions.tsv.gz"
    write_tsv(pd.read_csv(predictions, sep="\t", nrows=0), predictions)
    draw_figures(copy.results(), copy.folder / "drawn")
    assert {path.name.split(".")[-2] for path in copy.folder.glob("drawn/*")} == {"signature", "shapes", "contrasts"}
    page = copy.rewrite_page()
    assert "Unknown." in text_of(page, "answer")
    assert "K00001" in text_of(page, "answer")
    assert "was not run" in text_of(page, "stability")


def test_the_real_cohorts_page_is_small_and_doubts_what_it_should(crc):
    assert crc.page.stat().st_size < 10e6
    answer = text_of(crc.page.read_text(), "answer")
    assert re.search(r"read depth alone scores 0\.8\d in Wirbel", answer)
    assert "Near-duplicates" in answer
    assert "Fusobacterium" in answer
