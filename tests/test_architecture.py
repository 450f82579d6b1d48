"""Each part uses only the parts below it, also in imports that are late or only for types."""

import ast
import subprocess
import sys
import tomllib
from collections import Counter
from dataclasses import fields
from pathlib import Path

import pytest

import reportgen
from reportgen.options import Options
from reportgen.pipeline import STAGES
from reportgen.settings import Settings

PACKAGE = Path(reportgen.__file__).parent
MODULES = sorted(PACKAGE.rglob("*.py"))
LAYERS = """
    __init__ __main__ cli flags refresh preview verify api steps publish render document pipeline
    stages results fitting model data figures stats parallel short_names spreadsheets blocks options
    settings parsers errors progress
""".split()  # noqa: SIM905
LIBRARIES_NOT_USED = {
    "stats": {"matplotlib", "seaborn", "jinja2", "pathlib", "io", "os"},
    "stages": {"matplotlib", "jinja2"},
}


def part_of(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def nodes_of(path):
    return ast.walk(ast.parse(path.read_text(encoding="utf-8")))


def imports(path):
    for node in nodes_of(path):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, path
            yield from (f"{node.module}.{alias.name}".split(".") for alias in node.names)


def test_every_import_leads_down():
    wrong = []
    for path in MODULES:
        part = part_of(path)
        allowed = {*LAYERS[LAYERS.index(part) :], "__version__"}
        for top, *rest in imports(path):
            is_upward = top == "reportgen" and rest[0] not in allowed
            if is_upward or top in LIBRARIES_NOT_USED.get(part, ()):
                wrong.append((part, path.name, top, *rest))
    assert wrong == []


def test_folders_stay_small():
    sizes = Counter(path.parent.name for path in MODULES if path.stem != "__init__")
    assert {name for name, size in sizes.items() if size > 16} <= {"stages", "stats"}


def test_an_installed_copy_has_every_folder():
    """An editable install finds them all, so no other test would miss one."""
    listed = tomllib.loads((PACKAGE.parent / "pyproject.toml").read_text("utf-8"))
    folders = {".".join(path.parent.relative_to(PACKAGE.parent).parts) for path in MODULES}
    assert folders - set(listed["tool"]["setuptools"]["packages"]) == set()


def test_no_two_classes_share_a_name():
    nodes = (node for path in MODULES for node in nodes_of(path))
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, uses in names.items() if uses > 1] == []


def test_every_setting_is_a_keyword_that_an_editor_knows():
    assert Options.__annotations__.keys() == {item.name for item in fields(Settings)}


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
    assert {stage.name for stage in STAGES} - sections == {"qda", "outcome"}  # Worded in others.
