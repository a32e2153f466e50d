//! Finds each local's last use, so that its value is moved and a verb can write to it in place.

use super::code::{Kind, Node, Variable};
use crate::runtime::deeper_regardless;

/// The slots whose values may yet be read, a bit each. Slots past the last bit are never moved.
type Live = u128;

fn bit(slot: usize) -> Live {
    Live::from(slot < Live::BITS as usize) << (slot % Live::BITS as usize)
}

pub fn mark_last_uses(body: &mut Node) {
    mark(body, 0);
}

/// Works backwards: from what is live after `node`, gives what is live before it.
fn mark(node: &mut Node, after: Live) -> Live {
    let mut live = after;
    match &mut node.kind {
        &mut Kind::Local(slot) => {
            if bit(slot) & !after != 0 {
                *node = Node::new(Kind::LastUse(slot), node.span).feeding(node.feeds);
            }
            return after | bit(slot);
        }
        Kind::Assign(assign) if let Variable::Local(slot) = assign.variable => {
            let replaces = assign.verb.is_none() && assign.indices.is_empty();
            live = if replaces { after & !bit(slot) } else { after | bit(slot) };
        }
        Kind::Return(_) => live = 0,
        Kind::Do(_) | Kind::While(_) => {
            // Whatever one round reads, the next may.
            let repeated = after | reads(node);
            return node.children_mut().into_iter().fold(repeated, |live, child| live | mark(child, repeated));
        }
        Kind::Conditional(all) => {
            let (otherwise, pairs) = all.split_last_mut().expect("a conditional has a last result");
            return pairs.as_chunks_mut().0.iter_mut().rfold(mark(otherwise, after), |live, [test, result]| {
                let either = live | mark(result, after);
                mark(test, either)
            });
        }
        Kind::Deeper(inner) => return deeper_regardless(|| mark(&mut inner.0, after)),
        _ => {}
    }
    node.children_mut().into_iter().rfold(live, |live, child| mark(child, live))
}

fn reads(node: &mut Node) -> Live {
    let own = match &node.kind {
        Kind::Local(slot) => bit(*slot),
        Kind::Assign(assign) if let Variable::Local(slot) = assign.variable => bit(slot),
        _ => 0,
    };
    deeper_regardless(|| node.children_mut().into_iter().fold(own, |all, child| all | reads(child)))
}
