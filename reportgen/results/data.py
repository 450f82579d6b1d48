"""The facts on the data itself, before any test or rule."""

from reportgen.results.record import Counts, Matrix, PartialMatrix, Record, Vector


class DroppedFacts(Record):
    column: str
    reason: str


class TransformFacts(Record):
    kind: str
    columns: list[str]


class Data(Record):
    """`predictors` are those of the final model, and `df` is N − g. `incomplete` counts rows by
    class, and `missing` cells by column. `merged` has spellings, `levels` those of text predictors,
    and `short_names` the names of over 48 characters. `rows_unlabelled` are those of the
    `rows_without_class` that could be classified. `rows_partial` were used despite a gap, and the
    tests count `rows_effective` rows where that is not `rows_used`. `weight` is the column of
    counts or weights. With counts, `rows_used` and the other numbers of rows in use count cases.
    `terms` are the predictors with each text column as one, and `pooled` has the rare levels.
    `files` has the rows read from each of several files. `indicators` are the predictors with only
    two values in the sample. The `largest` and `smallest` class go by `shares`.
    """

    name: str
    checksum: str
    files: dict[str, int]
    files_listed: int
    target: str
    predictors: list[str]
    terms: list[str]
    indicators: list[str]
    labels: dict[str, str]
    classes: list[str]
    class_names: list[str]
    short_names: dict[str, str]
    short_names_listed: int
    predictors_listed: bool
    counts: Counts
    shares: Vector
    p: int
    g: int
    df: int
    rows_read: int
    rows_used: int
    rows_incomplete: int
    weight: str | None
    rows_weightless: int
    rows_partial: int
    rows_effective: float | None
    rows_unlabelled: int
    rows_without_class: int
    rows_held_out: int
    rows_sampled: int
    rows_plotted: int
    incomplete: Counts
    incomplete_share: float
    missing: dict[str, int]
    dropped: list[DroppedFacts]
    automatic: bool
    code_like: list[str]
    durations: list[str]
    rows_hidden: int
    merged: dict[str, str]
    levels: dict[str, list[str]]
    pooled: dict[str, list[str]]
    transforms: list[TransformFacts]
    largest: str
    smallest: str
    imbalanced: bool
    many_rows: bool
    wide: bool


class Spectrum(Record):
    """The numbers that head the predictors. If they are `in_rule`, and were not thinned out by
    selection, the coefficients and the effects are drawn against them too.
    """

    positions: Vector
    in_rule: bool


class Contrast(Record):
    predictor: str
    gap: float
    low: str
    high: str
    low_mean: float
    high_mean: float


class Descriptives(Record):
    """Matrices are class × predictor. The `strongest` and `weakest` have the largest and least η².
    The means of the `widest` and `narrowest` span the most and fewest pooled SDs, their `gap`.
    """

    grand_mean: Vector
    total_sds: Vector
    pooled_sds: Vector
    means: Matrix
    sds: PartialMatrix
    strongest: Contrast
    weakest: Contrast
    widest: Contrast
    narrowest: Contrast


class Extreme(Record):
    label: str
    predictor: str
    z: float


class Correlation(Record):
    predictors: list[str]
    r: float


class TestedCorrelation(Correlation):
    among: int
    interval: Vector
    p: float
    within: float
    from_classes: bool


class Exploration(Record):
    """`separations` are the functions' ratios of variance between and within classes."""

    standardized_means: Matrix
    extreme: Extreme
    best_separation: float
    separations: Vector | None
    strongest: TestedCorrelation | None


class Pca(Record):
    """`needed` components reach the share `enough`. `leaders` and `between_share` describe PC1."""

    sdev: Vector
    loadings: Matrix
    shares: Vector
    cumulative: Vector
    above_one: int
    enough: float
    needed: int
    leaders: list[str]
    between_share: float


class Matrices(Record):
    """The classes' own have up to a million numbers. `strongest` and `high_pairs` are pooled."""

    total_covariance: Matrix | None
    total_correlation: Matrix | None
    pooled_covariance: Matrix | None
    pooled_correlation: Matrix | None
    between_covariance: Matrix | None
    canonical_correlation: Matrix | None
    class_covariance: list[PartialMatrix] | None = None
    class_correlation: list[PartialMatrix] | None = None
    strongest: Correlation | None
    high: float
    high_pairs: int


class Cases(Record):
    """The first three hold up to 1,000 row numbers each."""

    misclassified: list[int]
    outliers: list[int]
    unlabelled: list[int]
    unlabelled_predicted: Counts | None
    unlabelled_atypical: int
    atypical_level: float
