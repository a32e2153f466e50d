"""An answer is a few numbers that stand for a whole result."""

from math import isclose
from pathlib import Path
from zlib import crc32

import polars as pl

Answer = list[float]

# Float sums differ by rounding from side to side; one wrong row in ten million differs by far more.
TOLERANCE = 1e-9


def agree(one: Answer, other: Answer) -> bool:
    return len(one) == len(other) and all(
        isclose(x, y, rel_tol=TOLERANCE, abs_tol=TOLERANCE) for x, y in zip(one, other, strict=True)
    )


def digest(table: pl.DataFrame | Path, any_order: bool) -> Answer:
    """Weighs each row by a hash of its exact cells, and sums the weights and each float column times them."""
    if isinstance(table, Path):
        rows = pl.scan_csv(table) if table.suffix == ".csv" else pl.scan_parquet(table)
    else:
        rows = table.lazy()
    types = dict(sorted(rows.collect_schema().items()))
    exact = [hashed(name, dtype, seed) for seed, (name, dtype) in enumerate(types.items()) if not dtype.is_float()]
    if not any_order or not exact:
        rows = rows.with_row_index("position")
        exact.append(pl.col("position").cast(pl.Int64).hash())
    rows = rows.with_columns(row_weight=1 + (sum(exact[1:], exact[0]) // (1 << 54)).cast(pl.Float64))
    weight = pl.col("row_weight")
    sums = [pl.len(), weight.sum()]
    for name in (name for name, dtype in types.items() if dtype.is_float()):
        weighted = pl.col(name).fill_nan(None).fill_null(-1) * weight
        sums += [weighted.clip(lower_bound=0).sum(), weighted.clip(upper_bound=0).sum()]
    totals = rows.select(total.alias(str(i)) for i, total in enumerate(sums)).collect(engine="streaming")
    return [crc32(" ".join(types).encode()), *totals.row(0)]


def hashed(name: str, dtype: pl.DataType, seed: int) -> pl.Expr:
    """The same for equal values, however a side chose to store them."""
    column = pl.col(name)
    if dtype.is_numeric() or dtype.is_temporal():
        return column.cast(pl.Int64).hash(seed)
    if isinstance(dtype, pl.Enum):
        hashes = dtype.categories.extend_constant("", 1).hash(seed)
        codes = column.to_physical().fill_null(len(hashes) - 1)
        return codes.map_batches(hashes.gather, pl.UInt64, is_elementwise=True)
    return column.cast(pl.String).fill_null("").hash(seed)
