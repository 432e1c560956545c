"""The sample sheet: read, filtered, checked, and reduced to one record per sample."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any

from glassbiome.errors import UserError
from glassbiome.spelling import listing, suggestion
from glassbiome.study.columns import RUN_COLUMNS, locate_columns, split_header
from glassbiome.study.covariates import covariate_values, depth_values, lenient_values, number_values, one_value
from glassbiome.study.labels import (
    cohort_notes,
    configured_labels,
    is_missing,
    label_problems,
    loose,
    one_spelling,
    restarted_subjects,
)
from glassbiome.study.question import modelled_columns, role_of
from glassbiome.study.runs import Run, row_runs, run_problems
from glassbiome.tables.text import Row, iter_rows

MAX_SAMPLES = 20_000
MAX_ROWS = 200_000
FIELDS = ("condition", "cohort", "subject")
CONTROL_CHARACTER = re.compile(r"[\x00-\x1f]")
PLAIN_ID = re.compile(r"[A-Za-z0-9][\w.-]{0,99}", re.ASCII)


@dataclass
class Sample:
    condition: str
    cohort: str
    subject: str
    role: str
    covariates: dict[str, str]
    runs: list[Run]

    @property
    def fastq_files(self) -> list[str]:
        return [file for run in self.runs for file in (run.fq1, run.fq2) if file]


@dataclass
class Sheet:
    """The samples by ID, in the sheet's order, and notes on what the reader changed or noticed."""

    samples: dict[str, Sample]
    notes: list[str] = field(default_factory=list)
    # Reading every further column is slow in a wide sheet, so it waits until one of the steps asks.
    read_columns: Callable[[], dict[str, dict[str, str]]] = dict

    @cached_property
    def cohorts(self) -> list[str]:
        return list(dict.fromkeys(sample.cohort for sample in self.samples.values()))

    @cached_property
    def slugs(self) -> dict[str, str]:
        """The sample behind each file stem. Stems are safe in a shell, and distinct where names ignore case."""
        slugs, taken = {}, set()
        for name in self.samples:
            slug = name
            if not PLAIN_ID.fullmatch(name) or name.lower() in taken:
                readable = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")[:40] or "sample"
                slug = f"{readable}-{hashlib.sha256(name.encode()).hexdigest()[:10]}"
            taken.add(slug.lower())
            slugs[slug] = name
        return slugs

    def table(self) -> list[list[str]]:
        """A header and one row per sample."""
        covariates = next(iter(self.samples.values())).covariates
        return [["sample", *FIELDS, "role", *covariates]] + [
            [name, sample.condition, sample.cohort, sample.subject, sample.role, *sample.covariates.values()]
            for name, sample in self.samples.items()
        ]

    def column_table(self) -> list[list[str]]:
        """A header and one row per sample, with every further column of the sheet."""
        columns = self.read_columns()
        return [["sample", *columns]] + [[name, *(each[name] for each in columns.values())] for name in self.samples]


def read_sheet(
    config: Mapping[str, Any],
    check_files: bool = True,
    rows: Iterable[Row] | None = None,
    was_read: Callable[[str], bool] = lambda path: False,
) -> Sheet:
    """The sheet that `config` names, or `rows` in its place. All that is wrong with it is raised as one UserError.

    A FASTQ file may be missing if it `was_read` by an earlier run.
    """
    return _SheetReader(config, iter_rows(config["samples"]) if rows is None else rows, check_files, was_read).read()


class _SheetReader:
    def __init__(
        self, config: Mapping[str, Any], rows: Iterable[Row], check_files: bool, was_read: Callable[[str], bool]
    ) -> None:
        self.was_read = was_read
        self.config, self.needs_reads, self.check_files = config, bool(config["profiles"]), check_files
        self.path = Path(config["samples"])
        self.problems: list[str] = []
        self.notes: list[str] = []
        rows = list(islice(rows, MAX_ROWS + 1))
        if len(rows) > MAX_ROWS:
            raise UserError(f"{self.path} has more than {MAX_ROWS:,} rows, which is the limit. Split the study.")
        self.header, self.rows = split_header(
            self.path, rows, list(filter(None, [*config["columns"].values(), config["outcome"]]))
        )
        self.columns = locate_columns(self.header, self.rows, config)

    def read(self) -> Sheet:
        self.rows = self._filtered()
        rows_by_sample = self._rows_by_sample()
        conditions = self._numbers() if self.config["outcome"] else self._conditions()
        values = {"condition": conditions, "cohort": self._cohorts(), "subject": self._subjects()}
        values |= self._checked_columns(self.config["covariates"]) | self._depths(rows_by_sample)
        modelled = {
            key: {name: self._agreed(name, rows, key, column) for name, rows in rows_by_sample.items()}
            for key, column in self._checked_columns(modelled_columns(self.config)).items()
        }
        first_use: dict[str, int] = {}
        samples = {}
        for name, rows in rows_by_sample.items():
            agreed = {key: self._agreed(name, rows, key, column) for key, column in values.items()}
            condition, cohort, subject = map(agreed.pop, FIELDS)
            if condition and not cohort:
                self._problem(rows[0], f"{name!r} has a label but no cohort. Fill it in.")
            cohort = cohort or "unassigned"
            role = role_of(condition, self.config)
            samples[name] = Sample(condition, cohort, subject, role, agreed, self._runs(name, rows, first_use))
        memberships = [(sample.cohort, sample.subject) for sample in samples.values() if sample.subject]
        self.problems += restarted_subjects(str(self.path), memberships)
        if self.problems:
            raise UserError(*self.problems)
        labelled = [sample for sample in samples.values() if sample.condition]
        self.notes += cohort_notes(sample.cohort for sample in labelled)
        named = {cohort for cohort, _ in memberships}
        if named and (unnamed := dict.fromkeys(sample.cohort for sample in labelled if sample.cohort not in named)):
            self.notes.append(
                f"no subject is given in cohort {listing(unnamed)}, so each sample there counts as another person. "
                "If some are repeats, results within that cohort are too good."
            )
        _name_lone_subjects(samples)
        read_columns = partial(self._further_columns, rows_by_sample, samples, modelled)
        return Sheet(samples, [f"{self.path}: {note}" for note in self.notes], read_columns)

    def _problem(self, row: Row, message: str) -> None:
        self.problems.append(f"{self.path}, row {row.number}: {message}")

    def _cell(self, row: Row, key: str) -> str:
        return row.cell(self.columns[key]) if key in self.columns else ""

    def _cells(self, name: str) -> dict[int, str]:
        column = self.header.find(name)
        return {} if column is None else {row.number: row.cell(column) for row in self.rows}

    def _inherited_cells(self, name: str) -> dict[int, str]:
        """A column in which an empty cell has the value of its sample's other rows, unless the column names runs."""
        cells = self._cells(name)
        if self.header.find(name) in map(self.columns.get, RUN_COLUMNS):
            return cells
        given = {self._cell(row, "sample"): cells[row.number] for row in reversed(self.rows) if cells[row.number]}
        return {row.number: cells[row.number] or given.get(self._cell(row, "sample"), "") for row in self.rows}

    def _filtered(self) -> list[Row]:
        dropped = set()
        for key in ("include", "exclude"):
            for name, values in self.config[key].items():
                cells = self._inherited_cells(name)
                same = str if self.header.find(name) == self.columns["sample"] else loose
                present, listed = set(map(same, cells.values())), set(map(same, values))
                for value in (value for value in values if same(value) not in present):
                    fix = suggestion(value, cells.values())
                    self.problems.append(f"{self.path}: no row has {value!r}, which `{key}.{name}` lists. {fix}")
                dropped |= {row for row, cell in cells.items() if (same(cell) in listed) == (key == "exclude")}
        if len(dropped) == len(self.rows):
            fix = "Loosen `include` or `exclude`." if dropped else "Add a row for each below the header."
            raise UserError(*self.problems, f"{self.path} has no samples to use. {fix}")
        if dropped:
            self.notes.append(f"the row filter left out {len(dropped)} of {len(self.rows)} rows.")
        return [row for row in self.rows if row.number not in dropped]

    def _rows_by_sample(self) -> dict[str, list[Row]]:
        samples = defaultdict(list)
        for row in self.rows:
            name = self._cell(row, "sample")
            if len(row.cells) > len(self.header.row.cells):
                self._problem(row, "it has more cells than the header. Name each column; quote cells with separators.")
            for cell in filter(CONTROL_CHARACTER.search, (self._cell(row, key) for key in ("sample", *FIELDS))):
                self._problem(row, f"{cell!r} holds a tab, a line break or another control character. Remove it.")
            if name:
                samples[name].append(row)
            else:
                self._problem(row, "the sample ID is empty. Fill it in or remove the row.")
        if len(samples) > MAX_SAMPLES:
            raise UserError(f"{self.path} has {len(samples):,} samples; the limit is {MAX_SAMPLES:,}. Split the study.")
        return samples

    def _respelled(self, key: str, keep: Iterable[str] = (), missing: bool = True) -> dict[int, str]:
        """The column's value on each row that has one, in one spelling."""
        cells, keep = {row.number: self._cell(row, key) for row in self.rows}, list(keep)
        spelling = one_spelling(filter(None, cells.values()), keep)
        for typed, meant in spelling.items():
            if missing and is_missing(meant) and meant not in keep:
                spelling[typed] = ""
            if spelling[typed] != typed:
                self.notes.append(f"the {key} {typed!r} was read as {repr(meant) if spelling[typed] else 'missing'}.")
        return {row: spelling[cell] for row, cell in cells.items() if spelling.get(cell)}

    def _conditions(self) -> dict[int, str]:
        known = configured_labels(self.config)
        conditions = self._respelled("condition", known)
        rows = defaultdict(list)
        for number, label in conditions.items():
            rows[label].append(number)
        self.problems += label_problems(str(self.path), rows, self.config)
        if known and (others := [label for label in rows if label not in known]):
            self.notes.append(f"samples labelled {listing(others)} are scored but never trained on.")
        if unused := [label for label in known if label not in rows]:
            self.notes.append(f"no sample in use is labelled {listing(unused)}.")
        return conditions

    def _cohorts(self) -> dict[int, str]:
        cohorts = self._respelled("cohort", self.config["external_cohorts"], missing=False)
        return cohorts or {row.number: "all" for row in self.rows}

    def _subjects(self) -> dict[int, str]:
        # Where each sample is its own subject, s1 and S1 are two people.
        return {} if self.columns.get("subject") == self.columns["sample"] else self._respelled("subject")

    def _further_columns(
        self, rows: Mapping[str, list[Row]], samples: Mapping[str, Sample], modelled: dict[str, dict[str, str]]
    ) -> dict[str, dict[str, str]]:
        """Each sample's value in the columns that the config names, and in all those that nothing else reads."""
        checked = next(iter(samples.values())).covariates
        columns = {key: {name: each.covariates[key] for name, each in samples.items()} for key in checked} | modelled
        used = {*self.columns.values(), *map(self.header.find, columns)}
        for position, title in enumerate(self.header.row.cells):
            if title and position not in used and title not in ("sample", *columns):
                values = lenient_values({row.number: row.cell(position) for row in self.rows})
                columns[title] = {name: one_value(values.get(row.number) for row in own) for name, own in rows.items()}
        return columns

    def _numbers(self) -> dict[int, str]:
        """The outcome, where it is a number."""
        try:
            numbers = number_values(str(self.path), self.config["outcome"], self._cells(self.config["outcome"]))
        except UserError as error:
            self.problems += error.problems
            return {}
        if self.config["models"] and len(set(numbers.values())) < 2:
            self.problems.append(
                f"{self.path}: {self.config['outcome']!r} needs two different numbers to be an outcome."
            )
        if len(numbers) < len(self.rows):
            missing = len(self.rows) - len(numbers)
            self.notes.append(
                f"{missing} rows have no {self.config['outcome']!r}; they are scored but never trained on."
            )
        return numbers

    def _checked_columns(self, names: Iterable[str]) -> dict[str, dict[int, str]]:
        values = {}
        for name in names:
            try:
                values[name] = covariate_values(str(self.path), name, self._cells(name))
            except UserError as error:
                self.problems += error.problems
        return values

    def _depths(self, rows_by_sample: Mapping[str, list[Row]]) -> dict[str, dict[int, str]]:
        """Each sample's read count, on its first row. Rows that differ are runs, and add up."""
        if "depth" not in self.columns or "depth" in self.config["covariates"]:
            return {}
        name = self.header.row.cells[self.columns["depth"]]
        try:
            counts = depth_values(str(self.path), name, self._cells(name))
        except UserError as error:
            if self.config["columns"]["depth"] == "depth":
                self.notes.append(f"the column {name!r} is not all numbers, so it is not used as read depth.")
            else:
                self.problems += error.problems
            return {}
        self.notes.append(f"the column {name!r} is used as read depth, for a shortcut check.")
        depths = {}
        for rows in rows_by_sample.values():
            if given := [float(counts[row.number]) for row in rows if row.number in counts]:
                depths[rows[0].number] = f"{sum(given) if len(set(given)) > 1 else given[0]:.15g}"
        return {"depth": depths}

    def _agreed(self, name: str, rows: list[Row], key: str, column: Mapping[int, str]) -> str:
        """The one value that a sample's rows give; it need be on only one of them."""
        filled = [row for row in rows if row.number in column]
        for row in filled[1:]:
            first, value = column[filled[0].number], column[row.number]
            if value != first:
                differs = f"{name!r} has the {key} {value!r} here, but {first!r} on row {filled[0].number}."
                self._problem(row, f"{differs} Make them agree, or give each sample its own ID.")
        return column[filled[0].number] if filled else ""

    def _runs(self, name: str, rows: list[Row], first_use: dict[str, int]) -> list[Run]:
        runs: list[Run] = []
        for row in rows:
            new = row_runs(self.path.parent, *(self._cell(row, key) for key in RUN_COLUMNS))
            if row is not rows[0] and set(new) <= set(runs):
                fix = "Remove a row or rename a sample; rows share an ID only when each names another run."
                self._problem(row, f"{name!r} is already on row {rows[0].number}. {fix}")
            elif self.needs_reads:
                if not new:
                    self._problem(row, f"{name!r} has no reads. Fill in fq1 (and fq2), or run_accessions.")
                for run in new:
                    for problem in run_problems(run, row.number, first_use, self.check_files, self.was_read):
                        self._problem(row, problem)
            runs += new
        return runs if self.needs_reads else []


def _name_lone_subjects(samples: Mapping[str, Sample]) -> None:
    """A sample without a subject is its own, under a name that no other subject has."""
    taken = {sample.subject for sample in samples.values()}
    for name, sample in samples.items():
        if not sample.subject:
            sample.subject = name
            while sample.subject in taken:
                sample.subject += " (sample)"
            taken.add(sample.subject)
