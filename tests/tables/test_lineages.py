import pytest

from glassbiome.tables.lineages import is_lineage, read_lineage, spelling_key
from glassbiome.tables.names import is_host, is_unassigned

NAMES = ["Bacteria", "Bacillota", "Clostridia", "Lachnospirales", "Lachnospiraceae", "Blautia", "Blautia obeum"]
CLEAN = "k__Bacteria|p__Bacillota|c__Clostridia|o__Lachnospirales|f__Lachnospiraceae|g__Blautia|s__Blautia_obeum"


def spelled(form, separator=";", letters="kpcofgs"):
    return separator.join(
        form.format(letter, name, level) for level, (letter, name) in enumerate(zip(letters, NAMES, strict=True))
    )


@pytest.mark.parametrize(
    "text",
    [
        spelled("{}__{}", "; ", "dpcofgs"),
        spelled("D_{2}__{1}"),
        spelled("{1}") + ";",
        spelled("{1}", "|"),
        spelled("{1}", "."),
        spelled("{}__{}", "."),
        spelled("{}:{}(0.98)", ",", "dpcofgs"),
        spelled("{}_{}"),
        spelled('"{1}"(100)'),
        f' "{spelled("{}__{}", " ; ")}" ',
        "s" + spelled("{}__{}").replace(";p__", ";k__;p__"),
        "root;cellular organisms;" + spelled("{1}").replace("Bacillota", "Bacillati;Terrabacteria group;Bacillota"),
        spelled("{1}").replace("Blautia;", "Blautioideae;Blautia;Blautia obeum group;"),
        spelled("{}__{}", "|", "dpcofgs").replace("|p__", "|k__Bacillati|x__Terrabacteria|p__"),
    ],
)
def test_every_spelling_gives_one_lineage(text):
    assert is_lineage(text)
    assert spelling_key("|".join(read_lineage(text))) == spelling_key(CLEAN)
    assert [step[0] for step in read_lineage(text)][1:] == list("pcofgs")


@pytest.mark.parametrize(
    ("text", "lineage"),
    [
        ("Bacteria;Bacillota;Clostridia;Eubacteriales;Evtepia;Evtepia gabavorous", "k p c o g s"),
        ("Bacteria;Bacillota;Clostridia;Lachnospirales;Lachnospiraceae;Lachnospiraceae bacterium 3_1", "k p c o f s"),
        ("Bacteria;Firmicutes;Clostridia;Clostridia vadinBB60 group;uncultured;Clostridia UCG-014", "k p c o f g"),
        ("Eukaryota;Fungi;Dikarya;Ascomycota;Saccharomycotina;Pichiomycetes;Serinales;Debaryomycetaceae", "k p c o f"),
        ("Bacillota;Clostridia;Lachnospirales;Lachnospiraceae;Blautia", "p c o f g"),
    ],
)
def test_missing_and_extra_ranks_shift_no_other(text, lineage):
    steps = read_lineage(text)
    assert [step[0] for step in steps] == lineage.split()
    assert steps[-1][3:] == text.rpartition(";")[2].replace(" ", "_")


@pytest.mark.parametrize("text", ["k__B;p__P;c__", "k__B;p__P;__", "k__B;p__P;Other", "B;P;NA", "B;P;unclassified"])
def test_a_step_without_a_name_is_named_after_its_parent(text):
    assert read_lineage(text) == ("k__B", "p__P", "c__P_unclassified")


@pytest.mark.parametrize(
    "name",
    [
        *("Unassigned;__;__", "Unassigned;Other", "k__|p__|c__", "d__;p__", "unknown;unknown_unclassified", "NA"),
        *("k__Unassigned|p__Unassigned_unclassified|t__otu1", "UNCLASSIFIED", "mOTUv4.0_unassigned", "ko:-1"),
        *("UNINTEGRATED|g__G.s__G_a", "READS_UNMAPPED", "No blast hit", "Unclassified reads", "UniRef90_unknown"),
    ],
)
def test_unassigned_reads(name):
    assert is_unassigned(name)


@pytest.mark.parametrize("name", ["Homo sapiens", "s__Homo_sapiens", "Eukaryota;Chordata;Mammalia", "Homo.sapiens"])
def test_the_host(name):
    assert is_host(name)


@pytest.mark.parametrize(
    "name",
    ["k__Bacteria;__", "Eggerthella_unclassified", "Homoserinibacter", "Homologous recombination", "Human virus"],
)
def test_what_only_sounds_unassigned_or_human(name):
    assert not is_unassigned(name) and not is_host(name)
