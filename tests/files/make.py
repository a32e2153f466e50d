"""Writes the Parquet files beside this script. Needs pyarrow, Polars and DuckDB."""

import datetime as dt
import uuid
from decimal import Decimal
from pathlib import Path

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

HERE = Path(__file__).parent
NOON = dt.datetime(2024, 1, 15, 12, 0, 0, 250000)

plain = pa.table(
    {
        "n": [1, None, -5_000_000_000] * 4,
        "b": [True, None, False] * 4,
        "f": [0.1, None, -2.5] * 4,
        "s": ["Zoë", None, "longer than sixteen bytes"] * 4,
        "d": [NOON.date(), None, dt.date(1969, 12, 31)] * 4,
        "p": [NOON, None, NOON.replace(year=1960)] * 4,
    }
)
pq.write_table(plain, HERE / "snappy.parquet", row_group_size=5)
pq.write_table(plain, HERE / "bare.parquet", compression="none", store_schema=False)
pq.write_table(
    plain,
    HERE / "int96.parquet",
    compression="gzip",
    use_deprecated_int96_timestamps=True,
)
pq.write_table(
    plain,
    HERE / "delta.parquet",
    compression={"n": "lz4", "s": "zstd", "d": "brotli"},
    data_page_version="2.0",
    use_dictionary=False,
    column_encoding={
        "n": "DELTA_BINARY_PACKED",
        "f": "BYTE_STREAM_SPLIT",
        "s": "DELTA_BYTE_ARRAY",
    },
)
pq.write_table(
    pa.table({"s": ["abcdefgh"]}),
    HERE / "lengths.parquet",
    compression="none",
    use_dictionary=False,
    column_encoding="DELTA_LENGTH_BYTE_ARRAY",
    store_schema=False,
)
pl.DataFrame(plain).write_parquet(HERE / "polars.parquet")
duckdb.from_arrow(plain).write_parquet(str(HERE / "duckdb.parquet"))

types = {
    "u32": pa.array([4_000_000_000], pa.uint32()),
    "half": pa.array([-1.5], pa.float32()).cast(pa.float16()),
    "money": pa.array([Decimal("-12.34")], pa.decimal128(20, 2)),
    "whole": pa.array([Decimal(7)], pa.decimal128(5, 0)),
    "ms": pa.array([NOON], pa.timestamp("ms", "Europe/Paris")),
    "clock": pa.array([NOON.time()], pa.time32("ms")),
    "id": pa.array([uuid.UUID(int=255).bytes], pa.uuid()),
    "user": pa.array([{"id": 7}]),
    "list": pa.array([[1, 2]]),
    "huge": pa.array([2**63], pa.uint64()),
    "late": pa.array([NOON.replace(year=9999)]),
}
pq.write_table(pa.table(types), HERE / "types.parquet", store_schema=False)
