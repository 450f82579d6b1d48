"""The facts on what the analysis assumes."""

from dataclasses import field

from reportgen.results.record import Counts, PartialMatrix, PartialVector, Record, Vector


class LeastNormal(Record):
    label: str
    predictor: str
    w: float
    mild: bool
    clear: bool = field()  # type: ignore[assignment]  # Hides dict.clear.


class Normality(Record):
    """Shapiro-Wilk is class × predictor, and null for indicators. Mardia's p is Holm-adjusted."""

    shapiro_w: PartialMatrix
    shapiro_p: PartialMatrix
    shapiro_tests: int
    shapiro_rejections: int
    shapiro_expected: float
    least_normal: LeastNormal | None
    mardia_skewness: PartialVector
    mardia_kurtosis: PartialVector
    mardia_skewness_p: PartialVector
    mardia_kurtosis_p: PartialVector
    rejected: list[str]
    untested: list[str]


class Spread(Record):
    predictor: str
    ratio: float
    high: str
    low: str


class BoxMFacts(Record):
    """`unequal` needs `p` and `calibrated_p` to reject. `spread` is the largest ratio of SDs."""

    m: float
    chi2: float
    df: int
    p: float
    f: float | None
    df2: float | None
    f_p: float | None
    log_dets: Vector
    log_det_pooled: float
    level: float
    calibrated_p: float
    unequal: bool
    widest: str
    tightest: str
    spread: Spread


class Outliers(Record):
    level: float
    one_in: float
    counts: Counts
    count: int
    expected: float
    excess: bool


class CurvatureFacts(Record):
    predictors: int
    across: str
    along: str
    gain: float
    p: float
    curved: bool


class Diagnostics(Record):
    """`curvature` is the strongest bend, among as many `predictors` as were examined."""

    outliers: Outliers | None
    vif: Vector
    tolerance: Vector
    vif_limit: int
    most_inflated: str
    collinear: list[str]
    rows_wanted: int
    small_classes: list[str]
    curvature: CurvatureFacts | None
