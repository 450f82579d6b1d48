"""Python chunks: what they show, what they share, and how they prepare the data."""

# ruff: noqa: E501

import json
import textwrap
from pathlib import Path

import pytest
from authoring import IRIS

import reportgen
from reportgen.document import load
from reportgen.pipeline import Stage

FILTER = "df = df[df.Species != 'setosa']"


def chunk(code, **options):
    head = "".join(f"#| {name.replace('_', '-')}: {value}\n" for name, value in options.items())
    return f"```{{python}}\n{head}{textwrap.dedent(code).strip()}\n```\n"


def rows_used(desk):
    return json.loads((desk.out / "results.json").read_text("utf-8"))["data"]["rows_used"]


def test_a_chunk_shows_its_code_its_printing_and_its_last_value(desk):
    code = 'x = 2\nprint(f"{{x}} is {x} <b>")\nx * 3'
    page = desk.page(chunk(code) + chunk("x;", echo="false"))
    assert page.texts("pre") == [" ".join(code.split()), "{x} is 2 <b>", "6"]
    assert not (desk.out / "results.json").exists()


def test_options_choose_what_runs_and_what_shows(desk):
    page = desk.page(
        chunk("x = 1; print('a')", include="false")
        + chunk("x = 2", eval="false")
        + chunk("print(x)", echo="false")
        + chunk("print('b')", output="false")
    )
    assert page.texts("pre") == ["x = 2", "1", "print('b')"]


def test_a_variable_has_its_value_at_that_place_in_the_text(desk):
    first, second = chunk("xs = [1]", echo="false"), chunk("xs.append(2)", echo="false")
    assert desk.page(f"{first}A {{{{ xs }}}}.\n{second}B {{{{ xs }}}}.").texts("p") == [
        "A 1.",
        "B 1 and 2.",
    ]


def test_frames_and_figures_are_numbered_like_stock_ones(desk):
    page = desk.page(
        "@tbl-means @fig-plot\n"
        + chunk("df.groupby('Species').mean()", label="tbl-means", tbl_cap="Means", echo="false")
        + chunk(
            """
            import matplotlib.pyplot as plt, seaborn as sns
            sns.histplot(df, x="Petal.Width")
            plt.show()
            print("between")
            plt.plot([1, 2])
            """,
            label="fig-plot",
            fig_cap="Of {{ df | length }} flowers",
            echo="false",
        ),
        "data: iris.csv",
    )
    assert page.texts("p")[0] == "Table 1 Figure 1"
    assert page.texts("figcaption")[:2] == ["Table 1. Means", "Figure 1. Of 150 flowers"]
    assert page.texts("td")[:4] == ["5.006", "3.428", "1.462", "0.246"]  # Fisher (1936), setosa.
    assert page.texts("pre") == ["between"]
    assert [b"Petal.Width" in picture for picture in page.pictures()] == [True, False]


def test_a_year_has_no_comma_and_a_yearly_amount_keeps_its_decimals(desk):
    code = (
        "import pandas as pd\npd.DataFrame({'year': [2007, None], 'per_year': [1234.56, 2500.25]})"
    )
    assert desk.page(chunk(code)).texts("td") == ["2007", "1,234.56", "—", "2,500.25"]


def test_a_figure_size_holds_for_its_chunk_alone(desk):
    draw = "import matplotlib.pyplot as plt\nplt.plot([1])"
    small, usual = desk.page(chunk(draw, fig_width=3) + chunk(draw)).pictures()
    assert b'width="216pt"' in small
    assert b'width="468pt"' in usual


def test_chunks_read_the_results_and_cannot_spoil_them(desk):
    page = desk.page(
        chunk(
            "def rows(): return data.rows_used\nprint(rows(), round(results.manova.wilks.value, 4))"
        )
        + chunk("data = table = box_m = 'mine'")
        + "{{ data }} {{ results.data.g }}\n{{ table('manova') }}\n"
        + "{% include 'sections/box_m.md' %}",
        IRIS,
    )
    assert "150 0.0234" in page.texts("pre")
    assert "mine 3" in page.texts("p")
    assert "146.66" in page.text  # Box's M in R.


def test_a_chunk_above_the_first_result_prepares_the_data(desk):
    assert "100 rows" in desk.page(chunk(FILTER) + "{{ data.rows_used }} rows", IRIS).texts("p")
    assert "line 5: the analysis uses df as this chunk left it, with 100 rows" in desk.said


def test_one_chunk_can_prepare_the_data_and_then_use_the_results(desk):
    code = f"""
        import matplotlib.pyplot as plt
        print("once")
        {FILTER}
        plt.xlabel("before")
        print(data.rows_used)
        plt.ylabel("after");
    """
    page = desk.page(chunk(code, echo="false"), IRIS)
    assert page.texts("pre") == ["once 100"]
    (picture,) = page.pictures()
    assert b"before" in picture and b"after" in picture


def test_a_variable_named_like_a_result_does_not_start_the_analysis(desk):
    body = chunk("data = df[:120]\nlen(data)") + "{{ data | length }}\n" + chunk("df = data")
    desk.page(body, IRIS)
    assert rows_used(desk) == 120


def test_a_change_in_place_counts_too_also_when_no_page_is_written(desk):
    desk.build(chunk("df.loc[:9, 'Petal.Width'] = None"), IRIS, format="json")
    assert rows_used(desk) == 140


def test_a_change_after_the_first_result_is_pointed_out(desk):
    desk.page("{{ data.rows_used }}\n" + chunk(FILTER), IRIS)
    assert rows_used(desk) == 150
    assert "line 6: this chunk changes df after the analysis has run" in desk.said


def test_a_column_added_after_the_analysis_needs_no_warning(desk):
    desk.page("{{ data.rows_used }}\n" + chunk("df['twice'] = df['Petal.Width'] * 2"), IRIS)
    assert "df" not in desk.said


def test_prepare_runs_a_chunk_first_wherever_it_stands(desk):
    page = desk.page("{{ data.rows_used }}\n" + chunk(FILTER + "\nprint(1)", prepare="true"), IRIS)
    assert page.text.endswith(f"100 {FILTER} print(1) 1")
    assert "after the analysis" not in desk.said


def test_chunks_run_in_the_documents_folder_and_leave_the_process_as_it_was(desk):
    import matplotlib.pyplot as plt

    desk.put("my_helper.py", "VALUE = 7")
    before = Path.cwd(), plt.show, plt.rcParams["font.size"]
    page = desk.page(
        chunk("import my_helper, matplotlib as m, warnings\nm.rcParams['font.size'] = 31")
        + chunk(
            "warnings.warn('Careful')\nmy_helper.VALUE, m.rcParams['font.size'], len(open('iris.csv').readlines())"
        )
    )
    assert page.texts("pre")[-1] == "(7, 31.0, 151)"
    assert "line 5: the chunk warns: Careful" in desk.said
    assert (Path.cwd(), plt.show, plt.rcParams["font.size"]) == before
    desk.put("my_helper.py", "VALUE = 88")
    assert desk.page(chunk("import my_helper\nmy_helper.VALUE")).texts("pre")[-1] == "88"


@pytest.mark.parametrize("body", ["{{ data.g }}", chunk("results")])
def test_a_crash_in_a_stage_is_not_blamed_on_the_document(desk, body):
    stages = [Stage("broken", lambda study, results: 1 / 0)]
    with pytest.raises(ZeroDivisionError):
        reportgen.build(desk.write(body, IRIS), format="html", out=desk.out, stages=stages)


def test_chunks_in_included_files_are_known_before_anything_runs(desk):
    desk.put("part.md", chunk("print(6 * 7)"))
    assert not load(desk.write("text"), {}).runs_code
    assert load(desk.write("{% include 'part.md' %}"), {}).runs_code
    assert "42" in desk.page("{% include 'part.md' %}").texts("pre")


def test_a_chunk_that_was_not_known_does_not_run(desk):
    desk.put("part.md", chunk("open('ran', 'w')"))
    assert "included by its name" in desk.refusal("{% set name = 'part.md' %}{% include name %}")
    assert not (desk.folder / "ran").exists()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (chunk("total = 1\ntotl", echo="true"), "line 7: NameError: name 'totl' is not defined. Did you mean 'total'?"),
        (chunk("df['Specie']"), "line 5: KeyError: 'Specie'. Did you mean 'Species'?"),
        (chunk("a = 1\nb = (\n"), "line 6: SyntaxError"),
        (chunk("def f():\n    1 / 0") + chunk("f()"), "line 6: ZeroDivisionError"),
        (chunk("raise SystemExit(0)"), "line 5: SystemExit"),
        (chunk("1", ecco="false"), "line 5: there is no chunk option 'ecco'. Did you mean 'echo'?"),
        (chunk("1", echo="maybe"), "line 5: echo takes true or false"),
        ("```{r}\n1\n```", "line 4: only {python} chunks run"),
        ("```{python}\n1\n", "line 4: end this chunk"),
    ],
)  # fmt: skip
def test_a_fault_in_a_chunk_is_reported_with_its_line(desk, body, message):
    assert f"report.md, {message}" in desk.refusal(body, "data: iris.csv")


@pytest.mark.parametrize(
    ("code", "count", "is_open"), [("hide", 0, 0), ("fold", 1, 0), ("show", 1, 1)]
)
def test_the_code_beside_a_result_is_its_real_source(desk, code, count, is_open):
    import inspect

    from reportgen.stats.box_m import box_m

    page = desk.page("{{ table('box_m') }}", f"{IRIS}\ncode: {code}")
    assert page.texts("pre") == [" ".join(inspect.getsource(box_m).split())] * count
    assert len(page.values("open")) == is_open
