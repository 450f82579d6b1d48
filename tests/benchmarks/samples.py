"""Seeded data for the benchmark. Each file is made once and then kept."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

ORIGINAL = Path(__file__).parents[2] / "datasets" / "solar_storm.csv"
TARGET = "power_grid_disruption"
NOISE = {"flare_intensity": 1.0, "solar_wind_speed": 10.0, "solar_wind_density": 0.5}
BLOCK = 500_000


@dataclass(frozen=True)
class Samples:
    folder: Path

    def storms(self, rows, seed=0):
        """The synthetic solar storms: as they are at 1,000 rows, else resampled with noise."""
        if (rows, seed) == (1000, 0):
            return ORIGINAL
        return self._kept(f"storms_{rows}_{seed}.csv", lambda path: _resample(rows, seed, path))

    def excel(self, rows):
        return self._converted(rows, ".xlsx", lambda frame, path: frame.to_excel(path, index=False))

    def parquet(self, rows):
        return self._converted(rows, ".parquet", lambda frame, path: frame.to_parquet(path))

    def semicolons(self, rows):
        def write(path):
            content = self.storms(rows).read_bytes()
            path.write_bytes(content.translate(bytes.maketrans(b",.", b";,")))

        return self._kept(f"storms_{rows}_semicolons.csv", write)

    def subjects(self, rows):
        """With a `station` column that ties each 20 rows together."""

        def write(frame, path):
            frame.assign(station=frame.index // 20).to_csv(path, index=False)

        return self._converted(rows, "_subjects.csv", write)

    def shaped(self, rows, predictors, classes):
        """Correlated normal predictors, and classes of equal size that overlap."""

        def write(path):
            random = np.random.default_rng(0)
            y = random.permutation(np.arange(rows) % classes)
            means = random.normal(scale=3 / predictors**0.5, size=(classes, predictors))
            x = means[y] + random.normal(size=(rows, predictors)) + random.normal(size=(rows, 1))
            frame = pd.DataFrame(x.round(4)).add_prefix("x")
            frame.assign(**{TARGET: [f"c{k:02}" for k in y]}).to_csv(path, index=False)

        return self._kept(f"normal_{rows}_{predictors}_{classes}.csv", write)

    def _converted(self, rows, ending, write):
        name = f"storms_{rows}{ending}"
        return self._kept(name, lambda path: write(pd.read_csv(self.storms(rows)), path))

    def _kept(self, name, write):
        path = self.folder / name
        if not path.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            partial = path.with_name(f"partial_{name}")
            write(partial)
            partial.replace(path)
        return path


def _resample(rows, seed, path):
    pool = pyarrow.csv.read_csv(ORIGINAL)
    random = np.random.default_rng(seed)
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
    with path.open("wb") as file:
        file.write(",".join(pool.column_names).encode() + b"\n")
        for start in range(0, rows, BLOCK):
            size = min(BLOCK, rows - start)
            block = pool.take(random.integers(len(pool), size=size))
            columns = dict(zip(block.column_names, block.columns, strict=True))
            columns["event_id"] = np.arange(start, start + size) + 1
            for name, sd in NOISE.items():
                columns[name] = random.normal(columns[name].to_numpy(), sd).round(5)
            pyarrow.csv.write_csv(pa.table(columns), file, options)
