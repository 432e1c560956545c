"""What else is known of each sample, besides its outcome: how it was sequenced, and the columns of the sheet."""

import re

import numpy as np
import pandas as pd

from glassbiome.data.clinical import Clinical, is_recorded
from glassbiome.data.dataset import Inputs
from glassbiome.data.giveaways import ONE_OUTCOME, gives_away
from glassbiome.data.roster import Roster
from glassbiome.spelling import fold

MOST_CODES = 24  # whole numbers with no more distinct values than this may be the codes of batches
# Words in the name of a column that describes the disease, and in the value that such a column gives healthy people.
_DISEASE = re.compile(
    r"disease|diagnos|subtype|stag(e|ing)|status|severity|grade|phenotype|condition|label|class|group|outcome|case"
    r"|tnm|ajcc|tumou?r|cancer|histolog|patholog",
    re.IGNORECASE,
)
_DATE_FORMATS = (
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d.%m.%Y",
    "%d-%m-%Y",
    "%d-%b-%Y",
    "%d/%m/%y",
    "%m/%d/%y",
)
_LABORATORY = re.compile(
    r"batch|plate(?!let)|run|lane|kit|seq|extract|librar|flow.?cell|instrument|platform|primer|protocol|operator"
    r"|preserv|buffer|storage|freez|ship",
    re.IGNORECASE,
)
_PLACE = re.compile(r"cent(er|re)|(?<!para)site", re.IGNORECASE)  # where a sample was taken, or where a tumour lies
FEWEST_EXPECTED = 5  # values that a class would have by chance, for it to mean something that it has none
_HEALTHY = re.compile(r"\b(healthy|controls?|normal|none)\b", re.IGNORECASE)
STRATUM_SIZE = 12  # about how many samples of a cohort share a stratum of a number


def measured_factors(inputs: Inputs, roster: Roster, columns: pd.DataFrame, qc: pd.DataFrame | None) -> pd.DataFrame:
    """Samples x factors: the richness of the first profile, read depth and host fraction, where each varies.

    Depth is the sheet's, or else the host-free reads, or else the totals of a table of counts.
    """
    factors = pd.DataFrame(index=pd.Index(roster.samples))
    for table in list(inputs.profiles.values())[:1]:
        richness = [np.count_nonzero(sample) for sample in table.proportions]
        factors["richness"] = np.where(table.present, richness, np.nan)
        if table.are_counts.all():
            factors["depth"] = np.where(table.present, table.totals, np.nan)
    if qc is not None:
        reads = qc.set_index("sample").reindex(factors.index)
        factors["depth"], factors["host_fraction"] = reads["reads_clean"], reads["reads_host"] / reads["reads_trimmed"]
    if "depth" in columns and pd.api.types.is_numeric_dtype(columns["depth"]):
        factors["depth"] = columns["depth"]
    return factors.loc[:, factors.nunique() > 1]


def strata_of(factor: pd.Series, roster: Roster) -> np.ndarray:
    """A code for each level of a category, or for each of up to ten ranges of a number within its cohort.

    The samples that lack a value form one more stratum.
    """
    factor = _dates_as_numbers(factor)
    if pd.api.types.is_numeric_dtype(factor) and not are_codes(factor.dropna()):
        cohorts = factor.groupby(roster.cohorts)
        factor = np.ceil(cohorts.rank(pct=True) * np.clip(cohorts.transform("count") // STRATUM_SIZE, 3, 10))
    return pd.factorize(factor, use_na_sentinel=False)[0]


def restates_outcome(column: pd.Series, roster: Roster) -> str | None:
    """Why a column is taken to restate the outcome or follow from it, as a subtype or a stage does; or None.

    A batch that holds one class only gives the outcome away too, so the numbers alone cannot tell. Without a sign in
    its name or values, such a column stays a possible confounder, and the user is asked.
    """
    name, (values,) = str(column.name), Clinical.of(column.to_frame()).columns.values()
    if _LABORATORY.search(name):
        return None
    found = gives_away(values, roster.outcome)
    if found == ONE_OUTCOME:
        return "It is recorded for one outcome only, so it follows from that outcome."
    if _skips_a_class(is_recorded(values), roster):
        return "It is recorded for some of the classes only, so it follows from them."
    if not found or (_PLACE.search(name) and not _DISEASE.search(name)):
        return None
    labels = {fold(label) for label in (*roster.outcome.names, *roster.conditions[roster.outcome.known])}
    texts = [name, *(column.dropna().unique() if values.dtype == object else [])]
    words = {fold(word) for text in map(str, texts) for word in (text, *re.split(r"[\W_]+", text))}
    if _DISEASE.search(name) or any(map(_HEALTHY.search, map(str, texts))) or words & labels - {""}:
        return "It gives the outcome away, and its name or values describe the outcome."
    return None


def _skips_a_class(recorded: np.ndarray, roster: Roster) -> bool:
    """In the cohorts that have the column, is a class without it, as controls are without a disease's activity?"""
    among = roster.outcome.known & np.isin(roster.cohorts, roster.cohorts[recorded])
    classes = pd.Series(recorded[among]).groupby(roster.outcome.strata[among]).agg(["size", "sum"])
    lacking = classes.loc[classes["sum"] == 0, "size"]
    return roster.outcome.has_classes and any(lacking * classes["sum"].sum() > FEWEST_EXPECTED * among.sum())


def _dates_as_numbers(factor: pd.Series) -> pd.Series:
    """Nearly every sample may have a date of its own, and yet all cases were collected first."""
    if pd.api.types.is_numeric_dtype(factor) or factor.nunique() <= MOST_CODES:
        return factor
    if not factor.dropna().astype(str).str.match(r"\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4}").all():
        return factor
    # Day and month may come either way round; the way under which more cells are dates is the right one.
    readings = [pd.to_datetime(factor, errors="coerce", format=form, exact=False) for form in _DATE_FORMATS]
    dates = max(readings, key=pd.Series.count)
    return dates.rank() if dates.count() == factor.count() else factor


def are_codes(numbers: pd.Series) -> bool:
    """May these numbers name groups, such as plates? A column with a laboratory's name may have any number of them."""
    distinct, most = numbers.nunique(), np.inf if _LABORATORY.search(str(numbers.name)) else MOST_CODES
    return distinct <= 3 or (distinct <= min(most, len(numbers) / 4) and bool((numbers % 1 == 0).all()))
