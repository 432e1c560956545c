"""Print the sheet of the paper's seven cohorts, from the sampleMetadata table of curatedMetagenomicData 3."""

import argparse
import csv
import sys
from collections.abc import Mapping

from glassbiome.errors import UserError
from glassbiome.spelling import fold
from glassbiome.tables.text import read_rows

COHORTS = {
    "FengQ_2015": "Feng",  # PRJEB7774
    "HanniganGD_2017": "Hannigan",  # PRJNA389927
    "ThomasAM_2018a": "Thomas",  # PRJNA447983
    "ThomasAM_2018b": "Thomas",
    "VogtmannE_2016": "Vogtmann",  # PRJEB12449
    "WirbelJ_2018": "Wirbel",  # PRJEB27928, and some runs under PRJEB6070
    "YuJ_2015": "Yu",  # PRJEB10878
    "ZellerG_2014": "Zeller",  # PRJEB6070
}
NEEDED = ("study_name", "sample_id", "subject_id", "study_condition", "disease", "disease_subtype", "NCBI_accession")
COVARIATES = {"age": "age", "sex": "gender", "BMI": "BMI"}


def make_sheet(path: str) -> list[dict[str, str]]:
    rows = read_rows(path)
    titles = {fold(title): column for column, title in enumerate(rows[0].cells if rows else [])}
    if missing := [name for name in NEEDED if fold(name) not in titles]:
        raise UserError(f"{path} lacks the columns {', '.join(missing)}. Export sampleMetadata from version 3.")
    columns = {name: titles[fold(name)] for name in (*NEEDED, *COVARIATES.values()) if fold(name) in titles}
    records = [{name: row.cell(at) for name, at in columns.items() if row.cell(at) != "NA"} for row in rows[1:]]
    records = [record for record in records if record.get("study_name") in COHORTS]
    if absent := sorted(COHORTS.keys() - {record["study_name"] for record in records}):
        raise UserError(f"{path} has no sample of {', '.join(absent)}. Export the whole table.")
    for record in records:
        if not record.get("NCBI_accession"):
            print(f"Left out {record['sample_id']}: it has no run accession", file=sys.stderr)
    return [sheet_row(record) for record in records if record.get("NCBI_accession")]


def sheet_row(record: Mapping[str, str]) -> dict[str, str]:
    small = record.get("disease_subtype") == "smalladenoma"
    other_diseases = set(record.get("disease", "").split(";")) - {"", "healthy", "adenoma", "CRC"}
    return {
        "sample": record["sample_id"],
        "condition": "small_adenoma" if small else record.get("study_condition", ""),
        "cohort": COHORTS[record["study_name"]],
        "subject": record.get("subject_id", ""),
        "comorbidity": "some" if other_diseases else "none",
        **{ours: record.get(theirs, "") for ours, theirs in COVARIATES.items()},
        "run_accessions": record["NCBI_accession"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("metadata", help="sampleMetadata, as CSV or TSV")
    try:
        sheet = make_sheet(parser.parse_args().metadata)
    except UserError as error:
        sys.exit(f"Error: {error}")
    writer = csv.DictWriter(sys.stdout, list(sheet[0]), delimiter="\t", lineterminator="\n")
    writer.writeheader()
    writer.writerows(sheet)


if __name__ == "__main__":
    main()
