"""What a build publishes names no person and no folder, unless it is asked to."""

import html
import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from feeds import contents, read, rows, save


def published(folder):
    texts = []
    for name, content in contents(folder).items():
        if name.endswith(".xlsx"):
            archive = zipfile.ZipFile(io.BytesIO(content))
            content = b"".join(map(archive.read, archive.namelist()))
        texts.append(html.unescape(content.decode(errors="ignore")))
    return "".join(texts)


@pytest.fixture
def people(here):
    """With subjects, an outlier, an unlabelled row, and addresses that recur."""
    row = np.arange(180)
    frame = rows(180, 0).assign(
        n=row + 1,
        contact=[f"person{it}@example.org" for it in row],
        owner=[f"Owner-{it % 18}" for it in row],
        clerk=[f"clerk{it}@example.org" for it in np.random.default_rng(0).integers(4, size=180)],
    )
    frame["mass"] += np.random.default_rng(1).normal(size=18)[row % 18]
    frame.loc[5, "mass"], frame.loc[7, "grade"] = 900, None
    return save(here / "people.csv", frame)


def test_no_detected_identifier_is_published(cli, here, people):
    flags = "--target", "grade", "--include", "all", "--format", "html,xlsx,cases,r"
    result = cli("build", people, *flags, "--out", "out", expect=0)
    results = read(here / "out/results.json")
    assert results["audit"]["subject"] == "owner" and results["cases"]["unlabelled"] == [8]
    everything = published(here / "out") + result.output
    assert [it for it in ("@example.org", "Owner-", str(here)) if it in everything] == []
    assert list(pd.read_csv(here / "out/cases.csv"))[:6] == [*rows(3, 0), "n", "predicted"]


def test_id_asks_for_one(cli, here, people):
    flags = "--target", "grade", "--id", "contact", "--format", "html,cases"
    cli("build", people, *flags, "--out", "out", expect=0)
    page = html.unescape((here / "out/report.html").read_text("utf-8"))
    assert "person7@example.org" in page and "clerk0@" not in published(here / "out")
    assert pd.read_csv(here / "out/cases.csv")["contact"][7] == "person7@example.org"


def test_paths_that_were_typed_whole_are_not_published(cli, here):
    save(here / "data.csv", rows(60, 0))
    save(here / "new.csv", rows(30, 1))
    (here / "works.bib").write_text("@book{a, author={A, B}, title={T}, year={2000}}")
    (here / "report.md").write_text(
        f"---\ndata: {here / 'data.csv'}\ntarget: grade\ncode: appendix\n"
        f"analyses:\n  other: {{data: '{here / 'data.csv'}'}}\n---\n"
        "```{python}\nimport numpy, warnings\nwarnings.warn('Careful')\nm = numpy.mean([])\n```\n\n"
        '# Record [@a]\n\n{% include "sections/reproducibility.md" %}\n'
    )
    flags = "--test", here / "new.csv", "--bibliography", here / "works.bib"
    cli(
        "build",
        here / "report.md",
        *flags,
        "--format",
        "html,md,r",
        "--out",
        here / "out",
        expect=0,
    )
    everything = published(here / "out")
    assert "new.csv" in everything
    assert [it for it in (str(here), np.__path__[0]) if it in everything] == []
