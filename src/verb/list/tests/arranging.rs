use super::*;
use crate::kernel::op::Op;
use crate::verb::list::{select, shape};

fn picked(x: &Value, positions: impl IntoIterator<Item = usize>) -> Value {
    list(positions.into_iter().map(|position| x.item(position)))
}

#[test]
fn masks_select_items_and_positions() {
    for_lists(|random, _, x| {
        let density = [0.03, 0.5, 0.99][random.usize(..3)];
        let mask = Vector::from_test(x.count(), |_| random.f64() < density).unwrap();
        let ones = || (0..x.count()).filter(|&index| mask.items().int(index) == 1);
        agrees(&ints(ones()), || select::positions(&mask));
        agrees(&picked(&x, ones()), || select::compress(&x, &mask));
        let counts: Vec<_> = (0..x.count()).map(|_| [0, 1, 3, 20][random.usize(..4)]).collect();
        let repeated =
            ints(counts.iter().enumerate().flat_map(|(position, &count)| std::iter::repeat_n(position, count)));
        agrees(&repeated, || select::positions(&vector(counts.clone())));
    });
}

#[test]
fn gather_reads_and_scatter_writes() {
    for_lists(|random, style, x| {
        let most = x.count().min([2, 16, 1000][random.usize(..3)]);
        let at: Vec<_> = (0..if most == 0 { 0 } else { random.usize(..300) }).map(|_| random.usize(..most)).collect();
        agrees(&picked(&x, at.clone()), || select::gather(&x, &vector(at.clone())));
        assert!(select::gather(&x, &vector(at.iter().copied().chain([x.count()]))).is_err());

        let other_style = if random.bool() { style } else { random.usize(..STYLES) };
        let (new, mut items) = (draw(random, other_style, at.len()), x.to_items(0).unwrap());
        at.iter().zip(new.iter()).for_each(|(&position, item)| items[position] = item);
        agrees(&list(items), || {
            let mut copy = x.clone();
            select::scatter(&mut copy, &vector(at.clone()), &new).map(|()| copy)
        });

        if let Some(kind) = x.kind() {
            let at: Vec<_> =
                at.iter().map(|&position| if position % 3 == 0 { NULL } else { position as i64 }).collect();
            let expected = list(at.iter().map(|&at| if at == NULL { kind.null() } else { x.item(at as usize) }));
            agrees(&expected, || select::gather_or_null(&x, &Vector::from_ints(&at)?));
        }
    });
}

#[test]
fn repeated_indices_accumulate() {
    for_lists(|random, style, x| {
        if style > 7 || x.count() == 0 {
            return;
        }
        let at: Vec<_> = (0..150).map(|_| random.usize(..x.count())).collect();
        let new = draw(random, style, at.len());
        let op = [Op::Add, Op::Add, Op::Subtract, Op::Multiply, Op::Min, Op::Max][random.usize(..6)];
        let mut items = x.to_items(0).unwrap();
        for (&position, new) in at.iter().zip(new.iter()) {
            items[position] = match (&items[position], &new) {
                (Value::Int(a), Value::Int(b)) => op.ints(*a, *b).unwrap().into(),
                (a, b) => op.floats(a.as_float().unwrap(), b.as_float().unwrap()).unwrap().into(),
            };
        }
        agrees(&list(items), || {
            let mut copy = x.clone();
            assert!(select::accumulate(&mut copy, &vector(at.clone()), op, &new)?);
            Ok(copy)
        });
    });
}

#[test]
fn take_drop_rotate_and_reverse_go_by_position() {
    for_lists(|random, _, x| {
        let (len, count) = (x.count(), random.usize(..400));
        agrees(&picked(&x, (0..len).rev()), || shape::reverse(x.clone()));
        agrees(&picked(&x, count.min(len)..len), || shape::drop(count as i64, x.clone()));
        agrees(&picked(&x, (0..len).map(|at| (at + count) % len)), || shape::rotate(count as i64, x.clone()));
        if len > 0 {
            agrees(&picked(&x, (0..count).map(|at| at % len)), || shape::take(count as i64, x.clone()));
            let from_the_end = (0..count).map(|at| (at + count * (len - 1)) % len);
            agrees(&picked(&x, from_the_end), || shape::take(-(count as i64), x.clone()));
        }
    });
}

#[test]
fn cut_raze_and_flip_keep_every_item() {
    for_lists(|random, style, x| {
        let len = x.count();
        let mut starts: Vec<_> = (0..random.usize(1..50)).map(|_| random.usize(..=len)).chain([0, len]).collect();
        starts.sort_unstable();
        let pieces = shape::cut(&vector(starts[..starts.len() - 1].to_vec()), x.clone()).unwrap();
        for (piece, ends) in pieces.iter().zip(starts.windows(2)) {
            assert!(piece.count() == 0 && ends[0] == ends[1] || identical(&piece, &picked(&x, ends[0]..ends[1])));
        }
        agrees(&x, || shape::raze(pieces.clone()));
        agrees(&x, || shape::raze(list(pieces.iter())));

        let rows = list((0..[1, 2, 3, 4, 7, 19][random.usize(..6)]).map(|_| draw(random, style, len)));
        let columns = list((0..len).map(|column| list(rows.iter().map(|row| row.item(column)))));
        agrees(&columns, || shape::flip(rows.clone()));
        if len > 0 {
            agrees(&rows, || shape::flip(shape::flip(rows.clone())?));
        }
        agrees(&list(rows.iter().flat_map(|row| row.to_items(0).unwrap())), || shape::raze(rows.clone()));
    });
}

#[test]
fn the_rows_of_a_matrix_rotate_together() {
    for_lists(|random, _, x| {
        let (Value::Vector(flat), width) = (&x, random.usize(1..20)) else { return };
        let (count, by) = (flat.len() / width, random.i64(-25..25));
        let rows = crate::value::Runs::rows(flat.slice(0..count * width), count);
        let row =
            |row: usize| (0..width as i64).map(move |at| row * width + (at + by).rem_euclid(width as i64) as usize);
        agrees(&list((0..count).map(|at| picked(&x, row(at)))), || shape::rotate_rows(by, &rows, width));
    });
}
