from pathlib import Path

import pytest

from glassbiome.errors import UserError
from glassbiome.study.config import ConfigProblems, complete_config
from glassbiome.study.schema import merge_schemas
from glassbiome.study.sheet import read_sheet

SCHEMA = merge_schemas((Path(__file__).parents[2] / "config" / "schemas").glob("*.yaml"))


@pytest.fixture
def configure():
    """The complete config for these keys. A key that is None is left out."""

    def configure(**keys):
        problems = ConfigProblems()
        settings = {"samples": "samples.tsv", "case": "CRC", "control": "control", "profiles": [], **keys}
        config = complete_config(
            {key: value for key, value in settings.items() if value is not None}, SCHEMA, problems, False
        )
        assert not problems.messages
        return config

    return configure


@pytest.fixture
def read(tmp_path, monkeypatch, configure):
    monkeypatch.chdir(tmp_path)

    def read(text, name="samples.tsv", **keys):
        if text is not None:
            Path(name).write_bytes(text.encode() if isinstance(text, str) else text)
        return read_sheet(configure(samples=name, **keys))

    return read


@pytest.fixture
def problems(read):
    def problems(text, **keys):
        with pytest.raises(UserError) as error:
            read(text, **keys)
        return error.value.problems

    return problems
