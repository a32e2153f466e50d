"""Queries written twice, in k and in SQL."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple


class Pair(NamedTuple):
    k: str
    sql: str

    def of(self, *arguments: "Pair") -> "Pair":
        """This pattern with its numbered holes filled."""
        return Pair(self.k.format(*(each.k for each in arguments)), self.sql.format(*(each.sql for each in arguments)))


def both(text: str) -> Pair:
    return Pair(text, text)


# Each column as SQL on h, a random number. The first column of a table, id, numbers its rows.
COLUMNS = {
    "a": "h % 5",
    "b": "h % 2000 - 1000",
    "x": "(h % 400 - 100) / 4",
    "y": "h % 99991 / 7",
    "s": "['ash', 'birch', 'cedar', 'alder'][h % 4 + 1]",
    "w": "'w' || h % 500",
    "d": "date '2023-12-20' + (h % 90)::int",
    "p": "timestamp '2024-02-28 22:00' + to_seconds(h % 20000)",
}

ARITHMETIC = [
    both("({0})+({1})"),
    both("({0})-({1})"),
    both("({0})*({1})"),
    both("abs({0})"),
    Pair("({0})%4", "({0})/4"),
    Pair("fill[3;{0}]", "coalesce({0}, 3)"),
]
# In k a null equals itself, and the other comparisons are false for it.
COMPARISONS = [
    *(Pair(f"({{0}}){sign}({{1}})", f"coalesce(({{0}}) {sign} ({{1}}), false)") for sign in ["<", ">", "<=", ">="]),
    Pair("({0})=({1})", "({0}) is not distinct from ({1})"),
    Pair("({0})<>({1})", "({0}) is distinct from ({1})"),
    Pair("({0}) within -5 60", "coalesce(({0}) between -5 and 60, false)"),
    Pair("not null {0}", "({0}) is not null"),
]
TESTS = [
    Pair(k, f"coalesce({sql}, false)")
    for k, sql in {
        "s=`ash": "s = 'ash'",
        "s in `birch`cedar`oak": "s in ('birch', 'cedar', 'oak')",
        'w like "w1*"': "w like 'w1%'",
        "a in 0 2 3": "a in (0, 2, 3)",
        "d<2024.02.01": "d < '2024-02-01'",
        "p>=2024.02.29D00:30": "p >= '2024-02-29 00:30'",
    }.items()
]
KEYS = [
    *map(both, "abxswd"),
    Pair("`month$d", "date_trunc('month', d)::date"),
    Pair("`weekday$d", "isodow(d) - 1"),
    Pair("00:15 xbar p", "time_bucket(interval 15 minutes, p)"),
    Pair("100 xbar b", "(floor(b / 100) * 100)::int"),
]
AGGREGATES = [
    Pair("count i", "count(*)"),
    Pair("sum {0}", "coalesce(sum({0}), 0)"),
    *(Pair(f"{name} {{0}}", f"{name}({{0}})") for name in ["avg", "min", "max"]),
    *(Pair(f"{name} {{0}}", f"{name}({{0}} order by id)") for name in ["first", "last"]),
    Pair("med {0}", "median({0})"),
    Pair("quantile[0.9;{0}]", "quantile_cont({0}, 0.9)"),
    Pair("var {0}", "var_pop({0})"),
    Pair("sdev {0}", "stddev_samp({0})"),
    Pair("({0}) cov y", "covar_pop({0}, y)"),
    Pair("y wavg {0}", "sum(y * ({0})) / sum(y) filter (({0}) is not null)"),
    Pair("count distinct w", "count(distinct coalesce(w, ''))"),
    Pair("(max d)-min d", "max(d) - min(d)"),
    Pair("max w", "max(w)"),
]
# Outputs of an update by group. The second hole is the partition.
WINDOWS = [
    Pair("sums {0}", "coalesce(sum({0}) over ({1} order by id), 0)"),
    Pair("maxs {0}", "max({0}) over ({1} order by id)"),
    Pair("prev {0}", "lag({0}) over ({1} order by id)"),
    Pair("next {0}", "lead({0}) over ({1} order by id)"),
    Pair("fills {0}", "last_value({0} ignore nulls) over ({1} order by id)"),
    Pair("3 mavg {0}", "avg({0}) over ({1} order by id rows 2 preceding)"),
    Pair("({0})-avg {0}", "({0}) - avg({0}) over ({1})"),
]

FLIGHTS = [
    Pair(
        "select n:count i,d:avg arr_delay by carrier from f where origin=`JFK",
        "select carrier, count(*), avg(arr_delay) from f where origin = 'JFK' group by carrier order by min(rowid)",
    ),
    Pair(
        "select m:med dep_delay,c:dep_delay cor arr_delay by origin,month from f order by origin,month",
        "select origin, month, median(dep_delay), corr(dep_delay, arr_delay) from f group by all order by 1, 2",
    ),
    Pair(
        "select miles:sum distance by tailnum from f where dep_delay<0 order by miles desc limit 20",
        "select tailnum, sum(distance) from f where dep_delay < 0 group by 1 order by 2 desc, min(rowid) limit 20",
    ),
]


def random_table(rng: Random, rows: int) -> str:
    def column(name: str) -> str:
        value = COLUMNS[name].replace("h %", f"(hash(id, {rng.getrandbits(30)}) >> 8)::bigint %")
        nulls = rng.choice([0, 0, 10, 60])
        return f"case when hash(id, {rng.getrandbits(30)}) % 100 >= {nulls} then {value} end as {name}"

    return f"select id, {', '.join(map(column, COLUMNS))} from range({rows}) as ids(id) order by id"


def number(rng: Random, depth: int) -> Pair:
    """An expression on columns whose values are exact, so that no comparison hangs on rounding."""
    if depth == 0:
        return both(rng.choice("abx"))
    return rng.choice(ARITHMETIC).of(number(rng, depth - 1), operand(rng, depth - 1))


def operand(rng: Random, depth: int) -> Pair:
    return rng.choice([number(rng, depth), both(str(rng.randrange(-3, 9)))])


def condition(rng: Random) -> Pair:
    match rng.randrange(6):
        case 0:
            return both("({0}) or ({1})").of(condition(rng), condition(rng))
        case 1 | 2:
            return rng.choice(TESTS)
        case _:
            return rng.choice(COMPARISONS).of(number(rng, rng.randrange(2)), operand(rng, 0))


def named(prefix: str, items: Sequence[Pair]) -> Pair:
    return Pair(
        ",".join(f"{prefix}{at}:{item.k}" for at, item in enumerate(items)),
        ", ".join(f"{item.sql} as {prefix}{at}" for at, item in enumerate(items)),
    )


def random_query(rng: Random) -> Pair:
    tests = [condition(rng) for _ in range(rng.randrange(3))]
    source = both("from t")
    if tests:
        source = Pair(
            "from t where " + ",".join(test.k for test in tests),
            "from t where " + " and ".join(f"({test.sql})" for test in tests),
        )
    keys = rng.sample(KEYS, rng.randint(1, 3))
    grouping = ", ".join(key.sql for key in keys)
    values = [number(rng, rng.randrange(3)) for _ in range(rng.randint(1, 3))]
    aggregates = named("o", [rng.choice(AGGREGATES).of(value) for value in values])
    direction, limit = rng.choice(["", " desc"]), rng.choice([1, 10, 1000])
    match rng.randrange(6):
        case 0:
            return both("select {0} {1}").of(aggregates, source)
        case 1:
            order = both(f"order by {rng.choice(list(COLUMNS))}{direction}")
            pattern = Pair("select id,{0} {1} {2} limit {3}", "select id, {0} {1} {2}, id limit {3}")
            return pattern.of(named("o", values), source, order, both(str(limit)))
        case 2:
            windows = named("o", [rng.choice(WINDOWS).of(value, both(f"partition by {grouping}")) for value in values])
            pattern = Pair("update {0} by {1} from select {2}", "select *, {0} {2} order by id")
            return pattern.of(windows, named("k", keys), source)
        case 3:
            pattern = Pair("select {0} by {1} {2} {3} {4}", "select {1}, {0} {2} group by all {3}, min(id) {4}")
            return pattern.of(
                aggregates, named("k", keys), source, both(f"order by k0{direction}"), both(f"limit {limit}")
            )
        case _:
            pattern = Pair("select {0} by {1} {2}", "select {1}, {0} {2} group by all order by min(id)")
            return pattern.of(aggregates, named("k", keys), source)


def random_join(rng: Random) -> Pair:
    keys = rng.sample("abxswd", rng.randint(1, 2))
    names, equal = "".join(f"`{key}" for key in keys), " and ".join(f"t.{key} = u.{key}" for key in keys)
    word, kind = rng.choice([("ij", "inner"), ("lj", "left"), ("oj", "full"), ("aj", "")])
    if word == "aj":
        latest = f"select u.id from u where {equal} and u.p <= t.p order by u.p desc, u.id desc limit 1"
        return Pair(f"`id`id_right#aj[{names}`p;t;u]", f"select id, ({latest}) from t order by id")
    return Pair(
        f"`id`id_right`y_right{names}#{word}[{names};t;u]",
        f"select t.id, u.id, u.y, {', '.join(keys)} from t {kind} join u using ({', '.join(keys)}) order by t.id, u.id",
    )
