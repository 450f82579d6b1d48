"""Data flows one way, and the imports keep it so."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import reportgen
from reportgen.pipeline import STAGES

PACKAGE = Path(reportgen.__file__).parent
NOTEBOOK = "reportgen.render.formats.notebook"
FORBIDDEN = {
    "blocks.py": "reportgen",
    "stats": "matplotlib seaborn jinja2 pathlib io os reportgen.data reportgen.fitting "
    "reportgen.stages reportgen.figures reportgen.render",
    "data": "reportgen.fitting reportgen.stages reportgen.render",
    "fitting": "reportgen.stages reportgen.figures reportgen.render",
    "stages": "matplotlib jinja2 reportgen.render",
    "figures": "reportgen.stages reportgen.fitting reportgen.render",
    "render": "reportgen.stats reportgen.fitting reportgen.stages",
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("place", FORBIDDEN)
def test_import_directions(place):
    files = [PACKAGE / place] if place.endswith(".py") else list((PACKAGE / place).rglob("*.py"))
    banned = tuple(f"{name}." for name in FORBIDDEN[place].split())
    found = [(file.name, name) for file in files for name in imports(file)]
    assert found
    # A block displays itself in a notebook, by an import made only then.
    found = [(file, name) for file, name in found if not name.startswith(NOTEBOOK)]
    assert [(file, name) for file, name in found if f"{name}.".startswith(banned)] == []


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import reportgen.cli", ["numpy", "pandas", "scipy", "matplotlib", "jinja2"]),
        ("import reportgen.pipeline", ["matplotlib", "jinja2", "weasyprint"]),
    ],
)
def test_nothing_heavy_loads_before_it_is_needed(code, absent):
    script = f"{code}; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "reportgen.settings" in loaded
    assert not set(absent) & set(loaded)


def test_each_stage_has_a_section_of_the_same_name():
    sections = {path.stem for path in (PACKAGE.parent / "templates/sections").glob("*.md")}
    assert {stage.name for stage in STAGES} - sections == {"qda"}  # Worded beside LDA.
