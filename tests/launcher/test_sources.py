import ast
import re
from pathlib import Path

import pytest

from glassbiome.launcher.sources import Sources, without_comments

SCRIPTS = Path(__file__).parents[2] / "scripts"
FILES = {
    "step.py": "from glassbiome.a import (\n    first,\n    name,\n)\n",
    "glassbiome/__init__.py": '__version__ = "1"\n',
    "glassbiome/a/__init__.py": "",
    "glassbiome/a/first.py": 'def f():\n    from glassbiome.a.lazy import g\n\nPAGE = "page.html"\n',
    "glassbiome/a/lazy.py": "import glassbiome.a.first\n",
    "glassbiome/a/page.html": '{% include "page.css" %}',
    "glassbiome/a/page.css": "",
    "glassbiome/a/unused.py": "",
}


def code(folder, edited=None):
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text + "EDITED = 1\n" * (name == edited))
    return Sources(folder.joinpath).code("step")


@pytest.mark.parametrize("edited", FILES)
def test_the_hash_follows_what_the_script_uses_and_not_where_it_lies(tmp_path, edited):
    unchanged = code(tmp_path / "here") == code(tmp_path / "there", edited)
    assert unchanged == (edited in ("glassbiome/__init__.py", "glassbiome/a/unused.py"))


def test_the_patterns_find_every_import_that_pythons_parser_does():
    sources = Sources(SCRIPTS.joinpath)
    for path in SCRIPTS.rglob("*.py"):
        modules = set()
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                modules |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                modules |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        files = {module.replace(".", "/") + ".py" for module in modules if module.startswith("glassbiome")}
        assert {name for name in files if (SCRIPTS / name).is_file()} <= set(
            sources.files(str(path.relative_to(SCRIPTS)))
        )


def test_comments_blank_lines_and_docstrings_are_no_code():
    plain = 'def f(x):\n    return x + "# text"\n'
    commented = '''"""A module."""

# It's a comment, with one "quote.
def f(x):  # and another
    """A docstring.

    With # and 'more'.
    """

    return x + "# text"
'''
    assert without_comments(commented).strip() == plain.strip()


def test_nothing_but_comments_and_docstrings_is_taken_from_the_library():
    def parsed(code):
        tree = ast.parse(code)
        for node in ast.walk(tree):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node) is not None:
                del node.body[0]
        return ast.dump(tree)

    for path in SCRIPTS.rglob("*.py"):
        # A body that is only a docstring would be left empty, which Python cannot parse.
        code = re.sub(r'(?m)^( +)(""".*""")\n(?=\n\n|\Z|\n(?!\1))', r"\1\2\n\1pass\n", path.read_text())
        assert ast.dump(ast.parse(without_comments(code))) == parsed(code), path
