//! Bounds on terms, by which clamps that cannot bite and bits that cannot be set fold away.

use wasm_simd_opt::analysis::Range;
use wasm_simd_opt::ir::semantics::Primitive;
use wasm_simd_opt::ir::{Sign, low_bits};

use super::node::{Binary, Kind, Node, Nodes, Term};

/// Wider words would overflow the bounds.
pub const WIDEST: u32 = 72;

/// The bounds of a node as a signed number, from those of its operands.
pub fn signed(terms: &impl Nodes, node: &Node, range_of: impl Fn(Term) -> Range) -> Range {
    let half = 1 << (node.width.min(WIDEST) - 1);
    let whole = Range::new(-half, half - 1);
    if node.width > WIDEST || node.args().iter().any(|&arg| terms.node(arg).width > WIDEST) {
        return whole;
    }
    let unwrapped = match (node.kind, node.args()) {
        (Kind::Const(bits), _) => {
            Range::new(bits as i128, bits as i128).map(|n| if n < half { n } else { n - 2 * half })
        }
        (Kind::Slice { lowest }, &[inner]) => range_of(inner).map(|number| number >> lowest),
        (Kind::Join, &[low, high]) if terms.is_sign_of(high, low) => range_of(low),
        (Kind::Join, &[low, high]) => {
            let below = terms.node(low).width;
            range_of(high).map(|number| number << below).plus(unsigned(range_of(low), below))
        }
        (Kind::Fill, &[bit]) => range_of(bit),
        (Kind::Choose, &[truth, a, b]) => {
            let (test, x, y) = (terms.node(truth), range_of(a), range_of(b));
            match test.kind {
                Kind::Less(Sign::Signed) if test.args() == [a, b] => Range::new(x.min.min(y.min), x.max.min(y.max)),
                Kind::Less(Sign::Signed) if test.args() == [b, a] => Range::new(x.min.max(y.min), x.max.max(y.max)),
                _ => x.hull(y),
            }
        }
        (Kind::Apply(Binary(primitive)), &[a, b]) => match primitive {
            Primitive::Add => range_of(a).plus(range_of(b)),
            Primitive::Sub => range_of(a).plus(range_of(b).negated()),
            Primitive::Mul => range_of(a).times(range_of(b)),
            Primitive::ShiftRight(sign) if sign == Sign::Signed || range_of(a).min >= 0 => {
                range_of(a).hull(Range::new(0, 0))
            }
            _ => whole,
        },
        _ => whole,
    };
    if whole.contains(unwrapped.min) && whole.contains(unwrapped.max) { unwrapped } else { whole }
}

pub fn unsigned(signed: Range, width: u32) -> Range {
    match signed {
        Range { min: 0.., .. } => signed,
        Range { max: ..0, .. } => signed.map(|number| number + (1 << width)),
        _ => Range::new(0, low_bits(width) as i128),
    }
}
