use std::cmp::Ordering;
use std::slice::from_ref;

use super::*;
use crate::verb::list::order::{compare, matches};
use crate::verb::list::{keys, search, select, shape, sort, tally, verbs};

fn rows_of(columns: &[Value]) -> Vec<Vec<Value>> {
    (0..columns[0].count()).map(|row| columns.iter().map(|column| column.item(row)).collect()).collect()
}

fn first_row(rows: &[Vec<Value>], wanted: &[Value]) -> Option<usize> {
    rows.iter().position(|row| row.iter().zip(wanted).all(|(a, b)| identical(a, b)))
}

/// `x` and up to two more columns, with the style of each.
fn with_others(random: &mut Rng, style: usize, x: Value) -> (Vec<usize>, Vec<Value>) {
    let mut columns = (vec![style], vec![x.clone()]);
    for _ in 0..random.usize(..3) {
        let style = random.usize(..STYLES);
        columns.extend([(style, draw(random, style, x.count()))]);
    }
    columns
}

fn sorted_rows(len: usize, order: impl Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut rows: Vec<_> = (0..len).collect();
    rows.sort_by(|&a, &b| order(a, b));
    rows
}

#[test]
fn grades_are_stable() {
    for_lists(|random, _, x| {
        let (items, descending) = (x.to_items(0).unwrap(), random.bool());
        let rows = sorted_rows(x.count(), |a, b| {
            if descending { compare(&items[b], &items[a]) } else { compare(&items[a], &items[b]) }
        });
        agrees(&ints(rows.clone()), || sort::grade(&x, descending));
        agrees(&list(rows.iter().map(|&row| x.item(row))), || sort::sorted(&x, descending));
    });
}

#[test]
fn rows_are_ordered_with_nulls_last() {
    for_lists(|random, style, x| {
        let columns: Vec<_> =
            with_others(random, style, x.clone()).1.into_iter().map(|column| (column, random.bool())).collect();
        let rows = sorted_rows(x.count(), |a, b| {
            columns.iter().fold(Ordering::Equal, |order, (column, descending)| {
                order.then_with(|| match (column.item(a), column.item(b)) {
                    (a, b) if sort::sorts_as_null(&a) || sort::sorts_as_null(&b) => {
                        sort::sorts_as_null(&a).cmp(&sort::sorts_as_null(&b))
                    }
                    (a, b) if *descending => compare(&b, &a),
                    (a, b) => compare(&a, &b),
                })
            })
        });
        let limit = random.bool().then(|| random.usize(..12));
        agrees(&ints(rows.into_iter().take(limit.unwrap_or(usize::MAX))), || sort::order_rows(&columns, limit));
    });
}

#[test]
fn classes_come_in_order_of_first_appearance() {
    for_lists(|random, style, x| {
        let columns = with_others(random, style, x).1;
        let rows = rows_of(&columns);
        let leaders: Vec<_> = rows.iter().map(|row| first_row(&rows, row).unwrap()).collect();
        let firsts: Vec<_> = (0..rows.len()).filter(|&row| leaders[row] == row).collect();
        let ids = ints(leaders.iter().map(|leader| firsts.binary_search(leader).unwrap()));
        let groups = list(firsts.iter().map(|&first| ints((0..rows.len()).filter(|&row| leaders[row] == first))));
        agrees(&list([ids, groups.clone()]), || {
            let classes = keys::classify(&columns)?;
            Ok(list([
                if rows.is_empty() { ints([]) } else { classes.ids.clone().into() },
                keys::members(&classes)?.into(),
            ]))
        });
        agrees(&ints(firsts.clone()), || select::positions(&keys::first_occurrences(&columns)?));
        if let [x] = &columns[..] {
            agrees(&groups, || verbs::group(x.clone()));
            agrees(&list(firsts.iter().map(|&row| x.item(row))), || verbs::distinct(x.clone()));
        }
    });
}

/// Needles like the rows of `columns`, some of them the same.
fn needles_for(random: &mut Rng, styles: &[usize], columns: &[Value]) -> Vec<Value> {
    let (len, count) = (columns[0].count(), [1, 4, 70][random.usize(..3)]);
    let rows = vector((0..count.min(len)).map(|_| random.usize(..len)));
    let needles = |(column, &style)| shape::join(select::gather(column, &rows)?, draw(random, style, count));
    columns.iter().zip(styles).map(needles).collect::<Result<_>>().unwrap()
}

#[test]
fn look_up_finds_the_first_identical_row() {
    for_lists(|random, style, x| {
        let (styles, columns) = with_others(random, style, x);
        let (needles, rows) = (needles_for(random, &styles, &columns), rows_of(&columns));
        let found =
            list(rows_of(&needles).iter().map(|row| first_row(&rows, row).map_or(Value::Int(NULL), Value::from)));
        agrees(&found, || keys::lookup(&columns, &needles));
        let twice =
            |row: &Vec<Value>| first_row(&rows, row).is_some_and(|first| first_row(&rows[first + 1..], row).is_some());
        let (single, distinct) = (!rows_of(&needles).iter().any(twice), !rows.iter().any(twice));
        agrees(&found, || {
            let (found, flag) = keys::probe(&columns, &needles)?;
            assert!(if flag { single } else { !distinct });
            Ok(found)
        });
    });
}

#[test]
fn find_membership_and_bins_agree_with_scans() {
    for_lists(|random, style, x| {
        let needles = needles_for(random, &[style], from_ref(&x)).remove(0);
        let (items, wanted) = (x.to_items(0).unwrap(), needles.to_items(0).unwrap());
        let position = |items: &[Value], needle: &Value| items.iter().position(|item| matches(item, needle));
        let found = ints(wanted.iter().map(|needle| position(&items, needle).unwrap_or(items.len())));
        agrees(&found, || search::find_each(&x, &needles));
        agrees(&found, || Value::build(wanted.len(), |index| search::find(&x, &wanted[index])));
        agrees(&list(items.iter().map(|item| position(&wanted, item).is_some().into())), || {
            search::member_each(&x, &needles)
        });
        if style < STYLES - 1 {
            let below =
                ints(wanted.iter().map(|needle| items.iter().filter(|item| compare(item, needle).is_lt()).count()));
            let ascending = sort::sorted(&x, false).unwrap();
            agrees(&below, || search::bins(&ascending, &needles));
        }
    });
}

#[test]
fn an_index_follows_appends_and_amends() {
    let mut random = Rng::with_seed(2);
    for style in [4, 7, 9, 11, 14] {
        let mut x = draw(&mut random, style, 600);
        for step in 0..400 {
            let needle = item(&mut random, style, 3000);
            let expected = x.iter().position(|item| matches(&item, &needle)).unwrap_or(x.count());
            assert!(identical(&search::find(&x, &needle).unwrap(), &expected.into()));
            if step % 150 == 149 { x.set_item(0, needle) } else { x.push(needle) }.unwrap();
        }
    }
}

/// Long enough for the partitioned paths to take full-sized spans.
#[test]
fn long_lists_sort_and_group() {
    let mut random = Rng::with_seed(3);
    for range in [5, 100_000, i64::MAX] {
        let items: Vec<i64> = (0..150_000).map(|_| random.i64(0..range) >> (20 * random.u32(..3))).collect();
        let x = Value::from(Vector::from_ints(&items).unwrap());
        let rows = ints(sorted_rows(items.len(), |a, b| items[a].cmp(&items[b])));
        assert!(identical(&sort::grade(&x, false).unwrap().into(), &rows));
        assert!(identical(&sort::sorted(&x, false).unwrap(), &select::index(&x, &rows).unwrap()));
        let mut seen = std::collections::HashMap::new();
        let leaders = ints(items.iter().enumerate().map(|(row, item)| *seen.entry(item).or_insert(row)));
        let classes = keys::classify(from_ref(&x)).unwrap();
        assert!(identical(&select::gather(&classes.firsts.into(), &classes.ids).unwrap(), &leaders));
        assert!(identical(&search::find_each(&x, &x).unwrap().into(), &leaders));
    }
}

#[test]
fn tallies_agree_with_groups() {
    let mut tallied = 0;
    for_lists(|random, _, keys| {
        let Some(sizes) = tally::sizes(&keys).unwrap() else { return };
        let rows = rows_of(from_ref(&keys));
        let leaders: Vec<_> = rows.iter().map(|row| first_row(&rows, row).unwrap()).collect();
        let groups = (0..rows.len()).filter(|&row| leaders[row] == row);
        let total =
            |items: &[usize], group| (0..rows.len()).filter(|&row| leaders[row] == group).map(|row| items[row]).sum();
        assert!(identical(&sizes.into(), &ints(groups.clone().map(|group| total(&vec![1; rows.len()], group)))));
        let items: Vec<_> = rows.iter().map(|_| random.usize(..1000)).collect();
        let sums = tally::sums(&vector(items.clone()), &keys).unwrap().unwrap();
        assert!(identical(&sums.into(), &ints(groups.map(|group| total(&items, group)))));
        tallied += 1;
    });
    assert!(tallied > 30, "{tallied}");
}
