"""The facts on whether and how the class means differ."""

from typing import Literal

from reportgen.results.record import Matrix, PartialMatrix, PartialVector, Record, Vector


class MostBetween(Record):
    predictor: str
    share: float


class Sscp(Record):
    """`traces`, `ranks` and `log_dets` are in the order between, within, total."""

    between: Matrix | None
    within: Matrix | None
    total: Matrix | None
    traces: Vector
    ranks: list[int]
    log_dets: PartialVector
    most_between: MostBetween


class FTestFacts(Record):
    value: float
    f: float | None
    df1: float
    df2: float | None
    p: float | None


class Confirmation(Record):
    rows: int
    statistics: PartialVector
    agrees: bool


class Manova(Record):
    """`dissenting` tests disagree with Wilks'. The `confirmation` is by statsmodels. With
    subjects each `p` is theirs, from so many `permutations` or else from their own F.
    """

    pillai: FTestFacts
    wilks: FTestFacts
    hotelling_lawley: FTestFacts
    roy: FTestFacts
    permutations: int
    rotated: bool  # Rotations of the subjects took the place of the permutations.
    theta: float
    eta2: float
    strength: Literal["strong", "moderate", "weak"]
    dissenting: list[str]
    confirmation: Confirmation | None


class Pair(Record):
    classes: list[str]
    distance: float
    p: float | None


class DistancesFacts(Record):
    """Matrices are class × class. Only the `p` of `closest` and `farthest` is adjusted."""

    squared: Matrix
    t2: PartialMatrix
    f: PartialMatrix
    df1: int
    df2: int
    p: PartialMatrix
    pairs: int
    different: int | None
    closest: Pair
    farthest: Pair


class Stepwise(Record):
    """`f` is each one's F on entry. The `unstable` were not chosen in every fold."""

    candidates: list[str]
    entered: list[str]
    f: Vector
    removed: list[str]
    left_out: list[str]
    too_strict: bool
    capped: bool
    has_factors: bool
    f_to_enter: float
    f_to_remove: float
    unstable: list[str]


class Reading(Record):
    name: str
    share: float
    low: str
    high: str
    gap: float
    leaders: list[str]
    weights: Vector
    rising: list[str]
    falling: list[str]
    opposed: list[str]


class Bootstrap(Record):
    resamples: int
    low: Vector
    high: Vector
    leads: Vector
    top_leads: float
    top_is_clear: bool
    followers: list[str]


class CanonicalFacts(Record):
    """Matrices have a column per function. `wilks` to `p` are the sequential tests. The first four
    functions have `readings`, with `notable` as their threshold. The text has `described` of them
    and, if `written_out`, so many `equations` to so many `digits`. The `bootstrap` gives each
    predictor's interval for its standardized weight on LD1, and how often it `leads`.
    """

    count: int
    significant: int | None
    eigenvalues: Vector
    shares: Vector
    raw: Matrix
    standardized: Matrix
    structure: Matrix
    centroids: Matrix
    centre: Vector
    constants: Vector
    score_sds: PartialMatrix | None
    notable: float
    readings: list[Reading]
    bootstrap: Bootstrap | None
    described: int
    equations: int
    digits: int
    written_out: bool
    correlations: Vector | None
    wilks: Vector | None = None
    chi2: PartialVector | None = None
    df: list[int] | None = None
    p: PartialVector | None = None


class Separation(Record):
    """The classes' `order` on LD1, and the `gap` and `overlap` of the `tightest` neighbours."""

    order: list[str]
    tightest: list[str]
    gap: float
    overlap: float
    plane_share: float
    flat: bool


class FactorFacts(Record):
    name: str
    value: float
    f: float | None
    df1: float | None
    df2: float | None
    p: float | None
    eta2: float


class AnovaFacts(Record):
    """`level` is Bonferroni's. `hidden` predictors are significant only beside the others,
    `redundant` ones only alone, and `idle` ones in neither way. The lists of names, `q` (the false
    discovery rates) and `level` follow `data.terms`; the other vectors follow `data.predictors`.
    `factors` has Wilks' test of each text predictor that has several indicators.
    """

    ss_between: Vector
    ss_within: Vector
    ms_between: Vector
    ms_within: Vector
    f: Vector
    p: Vector
    eta2: Vector
    df1: int
    df2: int
    level: float
    strongest: str
    significant: list[str]
    large: list[str]
    negligible: list[str]
    strongest_eta2: float
    factors: list[FactorFacts]
    q: Vector | None
    discoveries: list[str] | None
    f_to_remove: Vector | None = None
    p_to_remove: Vector | None = None
    df2_to_remove: int | None = None
    needed: list[str] | None = None
    hidden: list[str] | None = None
    redundant: list[str] | None = None
    idle: list[str] | None = None


class Difference(Record):
    predictor: str
    classes: list[str]
    d: float


class Pairwise(Record):
    """The `predictors` examined, and how many of their `contrasts` are `significant`."""

    predictors: list[str]
    contrasts: int
    significant: int
    split_all: list[str]
    largest: Difference
