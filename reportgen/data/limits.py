"""The sizes past which data is refused. docs/data.md states them."""

from reportgen.errors import InputError

CASES = 20_000_000  # That --counts may add up to.
CLASSES = 250
LEVELS = 100  # Of one text predictor.
COLUMNS = 50_000
LINE_LENGTH = 4_000_000
PREDICTORS = 1_000  # On any number of rows.
MEAN_CELLS = 500_000  # Classes × predictors.
STORED_PREDICTORS = 300  # Past these, results.json has no p × p matrix.
STORED_COMPONENTS = 10  # With loadings, then and for wide data.
WIDE_PREDICTORS = 25_000
WIDE_ROWS = 2_000
WIDE_CELLS = 25_000_000
TRANSPOSED_CELLS = 10_000_000
# Of formats that are loaded whole, so that a build fits in 2 GiB.
LOADED_CELLS = 10_000_000  # Workbooks, JSON and ARFF.
PACKAGE_CELLS = 50_000_000  # SPSS, Stata and SAS.
JSON_OBJECTS = 2_000_000
LOADED_BYTES = 200_000_000  # JSON, ARFF and R, decompressed.
WORKBOOK_BYTES = 500_000_000  # Likewise.


def check_columns(name: str, columns: int) -> None:
    """Refuse a table that is too wide to read."""
    if columns > COLUMNS:
        raise InputError(
            f"{name} has {columns:,} columns, and the limit is {COLUMNS:,}. "
            "Save the columns you need, with one row per case."
        )


def check_transposed(name: str, cells: int) -> None:
    """Refuse a file that is too large to turn in memory."""
    if cells > TRANSPOSED_CELLS:
        raise InputError(
            f"{name} has over {TRANSPOSED_CELLS:,} cells, the limit for --transpose. "
            "Save it with one row per case."
        )


def check_loaded(name: str, count: int, most: int, what: str, remedy: str = "") -> None:
    """Refuse a file that is too large to load whole."""
    if count > most:
        raise InputError(
            f"{name} has over {most:,} {what}, the limit for its format. "
            f"Save it as CSV or Parquet, which may have any number of rows{remedy}."
        )


def check_cases(cases: float) -> None:
    """Refuse counts whose cases would take too long to pass over."""
    if cases > CASES:
        raise InputError(
            f"--counts adds up to {cases:,.0f} cases, and the limit is {CASES:,}. "
            "If the column holds survey weights, use --weights."
        )


def check_size(rows: int, predictors: int) -> None:
    """Refuse predictors too many for a covariance matrix, on rows too many to hold in memory."""
    held = rows <= WIDE_ROWS and predictors <= WIDE_PREDICTORS and rows * predictors <= WIDE_CELLS
    if predictors > PREDICTORS and not held:
        raise InputError(
            f"The data has {predictors:,} predictors on at least {rows:,} rows. The limit is "
            f"{PREDICTORS:,} predictors on any number of rows, or {WIDE_PREDICTORS:,} on up to "
            f"{WIDE_ROWS:,} rows and {WIDE_CELLS:,} cells. Choose fewer with --predictors."
        )


def check_means(classes: int, predictors: int) -> None:
    """Refuse more class means, and weights of functions, than the folds and results can hold."""
    if classes * predictors > MEAN_CELLS:
        raise InputError(
            f"With {classes} classes the limit is {MEAN_CELLS // classes:,} predictors, and the "
            f"data has {predictors:,}. Choose fewer with --predictors."
        )
