"""The manual's commands and code run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^(`{3,})(\w*)\n(.*?)^\1$", re.MULTILINE | re.DOTALL)


def examples(page):
    fences = FENCE.findall(page.read_text(encoding="utf-8"))
    return [(language, code) for _, language, code in fences if language in ("sh", "python")]


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run_in_order(page, cli, datasets, here):
    shutil.copytree(datasets, here / "datasets")
    namespace = {}
    for language, code in examples(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
            continue
        for line in code.splitlines():
            program, *words = shlex.split(line)
            assert program == "reportgen"
            cli(*words, expect=0)
    assert len(list(here.iterdir())) > 1, "the examples wrote nothing"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text(encoding="utf-8")))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_paragraph_is_there_twice(page):
    paragraphs = FENCE.sub("", page.read_text(encoding="utf-8")).split("\n\n")
    assert [it for it in paragraphs if len(it) > 80 and paragraphs.count(it) > 1] == []


def test_the_readme_lists_every_page_and_has_the_test_command_of_ci():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
    command = re.search(r"python -m pytest.*", readme)[0]
    assert command in (ROOT / ".ci/run").read_text(encoding="utf-8")
