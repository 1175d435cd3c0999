//! Bitwise logic, by truth table. That shows two masks to be the same, opposite or disjoint from
//! how they are computed, whatever mixture of `and`, `or`, `not` and `bitselect` spells them.

use smallvec::SmallVec;

use crate::analysis::Range;
use crate::engine::context::{Cx, Expr};
use crate::ir::{Logic, Op, Relation, Ty, Value};

/// One bit for each way to set the inputs.
type Table = u64;

const INPUTS: [Table; 6] = [
    0xaaaa_aaaa_aaaa_aaaa,
    0xcccc_cccc_cccc_cccc,
    0xf0f0_f0f0_f0f0_f0f0,
    0xff00_ff00_ff00_ff00,
    0xffff_0000_ffff_0000,
    0xffff_ffff_0000_0000,
];
const DEEPEST: u32 = 3;

fn apply(op: Op, [a, b, c]: [Table; 3]) -> Option<Table> {
    Some(match op {
        Op::Logic(Logic::And, Ty::V128) => a & b,
        Op::Logic(Logic::Or, Ty::V128) => a | b,
        Op::Logic(Logic::Xor, Ty::V128) => a ^ b,
        Op::Logic(Logic::AndNot, Ty::V128) => a & !b,
        Op::Not => !a,
        Op::Bitselect => a & c | b & !c,
        _ => return None,
    })
}

#[derive(Default)]
struct Formula {
    inputs: SmallVec<Value, 6>,
    /// The inputs and the operations on them, each after its operands.
    parts: SmallVec<(Value, Table), 12>,
}

impl Formula {
    fn table(&mut self, cx: &Cx, value: Value, depth: u32) -> Option<Table> {
        if let Some(&(_, table)) = self.parts.iter().find(|part| part.0 == value) {
            return Some(table);
        }
        let table = match cx.expr(value).filter(|expr| depth > 0 && apply(expr.op, [0; 3]).is_some()) {
            Some(Expr { op, a, b, c }) => apply(
                op,
                [self.table(cx, a, depth - 1)?, self.table(cx, b, depth - 1)?, self.table(cx, c, depth - 1)?],
            )?,
            None => {
                self.inputs.push(value);
                *INPUTS.get(self.inputs.len() - 1)?
            }
        };
        self.parts.push((value, table));
        Some(table)
    }

    /// The settings of the inputs that can occur in a demanded bit.
    fn possible(&self, cx: &Cx) -> Table {
        let mut bits_by_setting = SmallVec::<u128, 64>::from([cx.demanded]);
        let mut possible = !0;
        for (index, &input) in self.inputs.iter().enumerate() {
            let facts = cx.facts(input);
            for setting in 0..bits_by_setting.len() {
                bits_by_setting.push(bits_by_setting[setting] & !facts.zeros);
                bits_by_setting[setting] &= !facts.ones;
            }
            for (earlier, &other) in self.inputs[..index].iter().enumerate() {
                for (first, second) in [(false, false), (false, true), (true, false), (true, true)] {
                    let when = |table: Table, holds: bool| if holds { table } else { !table };
                    if exclude(cx, (other, first), (input, second)) {
                        possible &= !(when(INPUTS[earlier], first) & when(INPUTS[index], second));
                    }
                }
            }
        }
        possible
            & bits_by_setting
                .iter()
                .enumerate()
                .fold(0, |table, (setting, &bits)| table | Table::from(bits != 0) << setting)
    }
}

/// Which of less, equal, greater and unordered make a comparison come out as `holds`.
fn outcomes(relation: Relation, holds: bool) -> u8 {
    let when_true = match relation {
        Relation::Lt => 0b0001,
        Relation::Eq => 0b0010,
        Relation::Le => 0b0011,
        Relation::Gt => 0b0100,
        Relation::Ge => 0b0110,
        Relation::Ne => 0b1101,
    };
    if holds { when_true } else { when_true ^ 0b1111 }
}

/// Whether two comparisons cannot come out these ways in the same lane.
fn exclude(cx: &Cx, (first, first_holds): (Value, bool), (second, second_holds): (Value, bool)) -> bool {
    let conflict = |x: Expr, y: Expr| match (x.op, y.op) {
        _ if x.a != y.a => false,
        (Op::FloatCompare(p, shape), Op::FloatCompare(q, other)) => {
            shape == other && x.b == y.b && outcomes(p, first_holds) & outcomes(q, second_holds) == 0
        }
        (Op::Compare(p, p_sign, shape), Op::Compare(q, q_sign, other)) if shape == other => {
            let sign = if p.is_equality() { q_sign } else { p_sign };
            let (p_outcomes, q_outcomes) = (outcomes(p, first_holds), outcomes(q, second_holds));
            let admitted = |limit: Value, outcomes: u8| {
                Some(admitted(shape.lane().number(cx.splat_of(limit, shape.lane())?, sign), outcomes))
            };
            let are_apart = || {
                admitted(x.b, p_outcomes)
                    .zip(admitted(y.b, q_outcomes))
                    .is_some_and(|(r, s)| r.max < s.min || s.max < r.min)
            };
            (q.is_equality() || q_sign == sign)
                && if x.b == y.b { p_outcomes & q_outcomes & 0b0111 == 0 } else { are_apart() }
        }
        _ => false,
    };
    cx.orders(first).any(|x| cx.orders(second).any(|y| conflict(x, y)))
}

/// The numbers that compare with `limit` in one of the `outcomes`, and any between them.
fn admitted(limit: i128, outcomes: u8) -> Range {
    let past = i128::from(outcomes & 0b0010 == 0);
    let min = if outcomes & 0b0001 != 0 { i128::MIN } else { limit + past };
    Range::new(min, if outcomes & 0b0100 != 0 { i128::MAX } else { limit - past })
}

/// A formula = a constant, one of its parts, or one operation on its parts, with the same table
pub fn simplify(cx: &mut Cx) -> Option<Value> {
    let root = cx.expr(cx.root).filter(|root| apply(root.op, [0; 3]).is_some())?;
    let is_plain = |value: Value| {
        let op = cx.graph[value].op();
        cx.facts(value).known() == 0
            && !op.is_some_and(|op| matches!(op, Op::Compare(..) | Op::FloatCompare(..)) || apply(op, [0; 3]).is_some())
    };
    if (root.a != root.b || root.op == Op::Not) && [root.a, root.b, root.c].into_iter().all(is_plain) {
        return None;
    }
    let (formula, wanted) = (1..=DEEPEST).rev().find_map(|depth| {
        let mut formula = Formula::default();
        formula.table(cx, cx.root, depth).map(|table| (formula, table))
    })?;
    let (possible, parts) = (formula.possible(cx), &formula.parts[..formula.parts.len() - 1]);
    let is_wanted = |table: Table| (table ^ wanted) & possible == 0;
    let mut candidates: Vec<_> = parts.iter().filter(|part| is_wanted(part.1)).map(|part| Some(part.0)).collect();
    candidates.extend(
        [(0, 0), (!0, !0)].into_iter().filter(|constant| is_wanted(constant.0)).map(|(_, bits)| Some(cx.vector(bits))),
    );
    if candidates.is_empty() {
        for op in [Op::Not, Op::AND, Op::OR, Op::XOR, Op::AND_NOT, Op::Bitselect] {
            let choices = |operand: usize| &parts[..if operand < op.arity() { parts.len() } else { 1 }];
            for (a, b) in choices(0).iter().flat_map(|a| choices(1).iter().map(move |b| (a, b))) {
                for c in choices(2).iter().filter(|c| apply(op, [a.1, b.1, c.1]).is_some_and(is_wanted)) {
                    let args = &[a.0, b.0, c.0][..op.arity()];
                    let is_new = cx.orders(cx.root).all(|old| old != Expr::new(op, args));
                    candidates.push((is_new && !(op.is_commutative() && a.0 > b.0)).then(|| cx.add(op, args)));
                }
            }
        }
    }
    cx.cheapest(candidates)
}
