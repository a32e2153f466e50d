"""Rayforce's side of the table workloads, in its own language, which spares it the cost of its Python layer."""

from functools import partial
from typing import Any

import polars as pl
import pyarrow as pa
import rayforce
from rayforce import FFI, Symbol, Table, Vector, eval_str
from rayforce.plugins.pyarrow import from_arrow

from answers import Answer, digest
from data import symbols
from peers.worker import Peer, Setting

KEYS = {"skewed": "skewed", "sorted": "sorted", "sparse": "sparse", "float": "level", "string": "label"}
LIMITS = {"few": 0.0001, "some": 0.01, "half": 0.5, "all": 1.0}
NET = "(* price (- 1 discount))"

QUERIES = {
    "select": {
        "select": """(select {p: (sum i) q: (sum (+ i 1)) r: (avg i) s: (sum (+ i j)) by: [f g] from: t
            where: (and (== f 'c) (in g [2 3 4]) (> h 0.5))})""",
        "update_by": "(left-join [f g] t (select {m: (avg h) by: [f g] from: t}))",
    },
    "groupby": {
        "q1": "(select {v1: (sum v1) by: id1 from: h2o})",
        "q2": "(select {v1: (sum v1) by: [id1 id2] from: h2o})",
        "q3": "(select {v1: (sum v1) v3: (avg v3) by: id3 from: h2o})",
        "q4": "(select {v1: (avg v1) v2: (avg v2) v3: (avg v3) by: id4 from: h2o})",
        "q5": "(select {v1: (sum v1) v2: (sum v2) v3: (sum v3) by: id6 from: h2o})",
        "q6": "(select {middle: (med v3) spread: (stddev v3) by: [id4 id5] from: h2o})",
        "q7": "(select {width: (- (max v1) (min v2)) by: id3 from: h2o})",
        "q8": "(ungroup (select {v3: (top v3 2) by: id6 from: h2o}))",
        "q9": "(select {r2: (pow (pearson_corr v1 v2) 2) by: [id2 id4] from: h2o})",
        "q10": "(select {v3: (sum v3) n: (count v1) by: [id1 id2 id3 id4 id5 id6] from: h2o})",
    },
    "joins": {
        "inner_small": "(inner-join [small_id] by_id small)",
        "left_small_symbol": "(left-join [small_name] by_name small_named)",
        "inner_medium": "(inner-join [medium_id] by_id medium)",
        "left_medium": "(left-join [medium_id] by_id medium)",
        "inner_medium_symbol": "(inner-join [medium_name] by_name medium_named)",
        "inner_large": "(inner-join [large_id] by_id large)",
        "left_large": "(left-join [large_id] by_id large)",
        "asof": "(asof-join [sym at] trades quotes)",
    },
    "order": {
        "filter": "(select {from: t where: (and (== g 3) (> h 0.99))})",
        "sort": "(xasc t [f g h])",
        "top_ten": "(select {from: t desc: h take: 10})",
        "distinct": "(select {from: (select {f: f g: g j: j from: t}) by: [f g j]})",
        "running_sum": "(update {m: (sums h) by: j from: t})",
    },
    "upsert": {"upsert": "(upsert accounts 1 changes)"},
    "tpch": {
        "q1": f"""(select {{sum_qty: (sum quantity) sum_price: (sum price) sum_disc_price: (sum {NET})
            sum_charge: (sum (* {NET} (+ 1 tax))) avg_qty: (avg quantity) avg_price: (avg price)
            avg_disc: (avg discount) n: (count quantity) by: [returnflag linestatus] from: lineitem
            where: (<= shipdate 1998.09.02) asc: [returnflag linestatus]}})""",
        "q6": """(select {revenue: (sum (* price discount)) from: lineitem where: (and (>= shipdate 1994.01.01)
            (< shipdate 1995.01.01) (>= discount 0.05) (<= discount 0.07) (< quantity 24))})""",
        "q3": f"""(select {{revenue: (sum {NET}) by: [orderkey orderdate priority] desc: revenue take: 10
            from: (inner-join [orderkey]
                (select {{orderkey: orderkey price: price discount: discount from: lineitem
                    where: (> shipdate 1995.03.15)}})
                (inner-join [custkey]
                    (select {{from: orders where: (< orderdate 1995.03.15)}})
                    (select {{custkey: custkey from: customer where: (== segment 'BUILDING)}})))}})""",
    },
    "untuned": {
        **{f"{name}_keys": f"(select {{v: (sum v) by: {key} from: odd}})" for name, key in KEYS.items()},
        **{
            f"keep_{name}": f"(select {{v: (sum v) by: k from: odd where: (< w {top})}})"
            for name, top in LIMITS.items()
        },
        "nulls": "(select {gappy: (avg gappy) top: (max gappy) by: holey from: odd})",
        "string_filter": '(select {v: (sum v) from: odd where: (like label "*77*")})',
        "ten_aggregates": """(select {a: (sum v) b: (avg v) c: (min v) d: (max v) e: (sum w) f: (avg w) g: (min w)
            h: (max w) s: (stddev w) n: (count v) by: k from: odd})""",
        "wide_sums": f"(select {{{' '.join(f'c{i}: (sum c{i})' for i in range(99))} by: k from: wide}})",
        "wide_filter": "(select {from: wide where: (< k 10)})",
        "lambda": """(select {fall: (max (- peak w)) by: many
            from: (update {peak: (maxs w) by: many from: (select {many: many w: w from: odd})})})""",
    },
    "flights": {
        "flights_delay": """(select {n: (count month) d: (avg arr_delay) by: carrier from: flights
            where: (== origin 'JFK)})""",
        "flights_routes": "(select {n: (count distance) d: (max dep_delay) by: [origin dest month] from: flights})",
        "flights_makers": """(select {miles: (sum distance) by: manufacturer
            from: (inner-join [tailnum] flights planes)})""",
    },
}


def call(function: str, *arguments: Any) -> Any:
    return rayforce.eval_obj(rayforce.List([eval_str(function, raw=True), *arguments]))


def to_vector(column: pl.Series) -> Vector:
    if column.dtype == pl.Categorical:
        text = column.cast(pl.String).fill_null("")
        column = text.cast(pl.Enum(text.unique()))
    if isinstance(column.dtype, pl.Enum):
        names = Vector(items=column.dtype.categories.to_list(), ray_type=Symbol)
        return call("at", names, Vector.from_numpy(column.to_physical().cast(pl.Int64).to_numpy()))
    if column.dtype == pl.Date:
        return Vector.from_numpy(column.to_numpy())
    # Large strings, which Polars gives, would be converted one at a time.
    items = column.to_arrow().cast(pa.string()) if column.dtype == pl.String else column.to_arrow()
    return from_arrow(pa.table({column.name: items})).at_column(column.name)


def to_series(vector: Vector) -> pl.Series:
    if FFI.get_obj_type(vector.ptr) == abs(Symbol.type_code):
        names = call("distinct", vector)
        return symbols(names.to_list(), call("find", names, vector).to_numpy())
    column = pl.Series(vector.to_numpy())
    return column.replace(pl.select(column.dtype.min()).item(), None) if column.dtype.is_signed_integer() else column


def check(result: Any, any_order: bool) -> Answer:
    table = rayforce.ray_to_python(result)
    names = table.columns().to_list()
    return digest(pl.DataFrame({name: to_series(table.at_column(name)) for name in names}), any_order)


def peer(setting: Setting) -> Peer:
    queries = QUERIES.get(setting.workload.name, {})
    for name, path in setting.tables().items() if queries else ():
        Table({column.name: to_vector(column) for column in pl.read_parquet(path)}).save(name)
    return Peer({row: partial(FFI.eval_str, FFI.init_string(query)) for row, query in queries.items()}, check)
