//! A query in whole numbers. Division by a constant, and arithmetic done in narrower lanes, are linear
//! problems there, and all but hopeless bit by bit.

use wasm_simd_opt::ir::Sign;
use wasm_simd_opt::ir::semantics::Primitive;

use super::node::{Binary, Kind, Nodes, Term};
use super::query::Query;
use super::smtlib::{input_name, refutation};

/// A number that equals a word modulo its width. Its bounds show where no wrapping is needed.
#[derive(Clone)]
struct Integer {
    text: String,
    min: i128,
    max: i128,
}

impl Integer {
    fn constant(number: i128) -> Integer {
        let text = if number < 0 { format!("(- {})", number.unsigned_abs()) } else { number.to_string() };
        Integer { text, min: number, max: number }
    }

    fn choice(condition: &str, then: &Integer, otherwise: &Integer) -> Integer {
        let text = format!("(ite {condition} {} {})", then.text, otherwise.text);
        Integer { text, min: then.min.min(otherwise.min), max: then.max.max(otherwise.max) }
    }

    fn truth(condition: &str) -> Integer {
        Integer::choice(condition, &Integer::constant(1), &Integer::constant(0))
    }

    /// For an operator whose extremes lie at those of its operands.
    fn combine(&self, operator: &str, other: &Integer, apply: fn(i128, i128) -> Option<i128>) -> Option<Integer> {
        let (a, b) = (self, other);
        let corners = [apply(a.min, b.min)?, apply(a.min, b.max)?, apply(a.max, b.min)?, apply(a.max, b.max)?];
        let (min, max) = (corners.into_iter().min()?, corners.into_iter().max()?);
        let text = format!("({operator} {} {})", a.text, b.text);
        Some(if min == max { Integer::constant(min) } else { Integer { text, min, max } })
    }

    fn plus(&self, other: &Integer) -> Option<Integer> {
        self.combine("+", other, i128::checked_add)
    }

    fn minus(&self, other: &Integer) -> Option<Integer> {
        self.combine("-", other, i128::checked_sub)
    }

    fn times(&self, other: &Integer) -> Option<Integer> {
        self.combine("*", other, i128::checked_mul)
    }

    /// Rounds down. `divisor` is positive.
    fn over(&self, divisor: i128) -> Option<Integer> {
        let quotient = self.combine("div", &Integer::constant(divisor), i128::checked_div_euclid)?;
        let [low, high, step] = [quotient.min, quotient.max, quotient.max.checked_mul(divisor)?].map(Integer::constant);
        Some(match quotient.max.checked_sub(quotient.min)? {
            _ if divisor == 1 => self.clone(),
            1 => Integer::choice(&format!("(< {} {})", self.text, step.text), &low, &high),
            _ => quotient,
        })
    }

    /// The number that a word of `width` bits stands for.
    fn wrapped(&self, width: u32, sign: Sign) -> Option<Integer> {
        let size = 1 << width;
        let least = if sign == Sign::Signed { -size / 2 } else { 0 };
        let laps = self.minus(&Integer::constant(least))?.over(size)?;
        let wrapped = self.minus(&laps.times(&Integer::constant(size))?)?;
        Some(Integer { min: wrapped.min.max(least), max: wrapped.max.min(least + size - 1), ..wrapped })
    }
}

/// Commands that are satisfiable if the query has a counterexample, unless it is no matter of arithmetic.
pub fn commands(query: &Query) -> Option<Vec<String>> {
    let mut translation = Translation { query, named: Vec::new() };
    let (mut commands, mut values) = (Vec::new(), Vec::new());
    for (index, node) in query.nodes.iter().enumerate() {
        if let Kind::Input(input) = node.kind {
            let name = input_name(input);
            commands.extend([format!("(declare-const {name} Int)"), format!("(assert (<= 0 {name} 255))")]);
        }
        let integer = translation.integer(Term(index as u32))?;
        translation.named.push(Integer { text: format!("t{index}"), ..integer });
        values.push(integer.text);
    }
    let [left, right] = [query.claim.left, query.claim.right].map(|side| translation.read(side, Sign::Unsigned));
    let assumed: Vec<_> = query.assumed.iter().map(|&truth| translation.is_true(truth)).collect::<Option<_>>()?;
    commands.push(refutation(&values, [&left?.text, &right?.text], &assumed));
    Some(commands)
}

struct Translation<'a> {
    query: &'a Query,
    named: Vec<Integer>,
}

impl Translation<'_> {
    fn read(&self, term: Term, sign: Sign) -> Option<Integer> {
        self.named[term.index()].wrapped(self.query[term].width, sign)
    }

    fn is_true(&self, truth: Term) -> Option<String> {
        Some(format!("(= {} 1)", self.read(truth, Sign::Unsigned)?.text))
    }

    fn integer(&self, term: Term) -> Option<Integer> {
        let node = Some(self.query[term]).filter(|node| node.width <= 64)?;
        let any = |term: Term| &self.named[term.index()];
        let compare = |operator: &str, sign, a, b| {
            Some(Integer::truth(&format!("({operator} {} {})", self.read(a, sign)?.text, self.read(b, sign)?.text)))
        };
        match (node.kind, node.args()) {
            (Kind::Const(bits), _) => Integer::constant(bits as i128).wrapped(node.width, Sign::Signed),
            (Kind::Input(input), _) => Some(Integer { text: input_name(input), min: 0, max: 255 }),
            (Kind::Slice { lowest }, &[whole]) => any(whole).over(1 << lowest),
            (Kind::Join, &[low, high]) if self.query.is_sign_of(high, low) => self.read(low, Sign::Signed),
            (Kind::Join, &[low, high]) => {
                self.read(low, Sign::Unsigned)?.plus(&any(high).times(&Integer::constant(1 << self.query[low].width))?)
            }
            (Kind::Fill, &[bit]) => self.read(bit, Sign::Signed),
            (Kind::Not, &[inner]) => Integer::constant(if node.width == 1 { 1 } else { -1 }).minus(any(inner)),
            (Kind::Equal, &[a, b]) => compare("=", Sign::Unsigned, a, b),
            (Kind::Less(sign), &[a, b]) => compare("<", sign, a, b),
            (Kind::Choose, &[truth, a, b]) => Some(Integer::choice(&self.is_true(truth)?, any(a), any(b))),
            (Kind::Apply(Binary(primitive)), &[a, b]) => self.apply(primitive, a, b),
            _ => None,
        }
    }

    fn apply(&self, primitive: Primitive, a: Term, b: Term) -> Option<Integer> {
        let (x, y) = (&self.named[a.index()], &self.named[b.index()]);
        let of_bits = |operator: &str| {
            let truths = [a, b].map(|bit| self.is_true(bit).filter(|_| self.query[bit].width == 1));
            Some(Integer::truth(&format!("({operator} {} {})", truths[0].as_ref()?, truths[1].as_ref()?)))
        };
        match primitive {
            Primitive::Add => x.plus(y),
            Primitive::Sub => x.minus(y),
            Primitive::Mul => x.times(y),
            Primitive::Div(sign) => self.quotient(sign, a, b),
            Primitive::Rem(sign) => self.read(a, sign)?.minus(&self.quotient(sign, a, b)?.times(&self.read(b, sign)?)?),
            Primitive::And => of_bits("and"),
            Primitive::Or => of_bits("or"),
            Primitive::Xor => of_bits("xor"),
            Primitive::ShiftLeft | Primitive::ShiftRight(_) => None,
        }
    }

    /// By a constant other than zero, rounded toward zero.
    fn quotient(&self, sign: Sign, a: Term, b: Term) -> Option<Integer> {
        let (dividend, divisor) = (self.read(a, sign)?, self.read(b, sign)?);
        let divisor = Some(divisor.min).filter(|&only| only == divisor.max && only != 0)?;
        let [zero, lift] = [0, divisor.abs() - 1].map(Integer::constant);
        let lift =
            if dividend.min < 0 { Integer::choice(&format!("(< {} 0)", dividend.text), &lift, &zero) } else { zero };
        dividend.plus(&lift)?.over(divisor.abs())?.times(&Integer::constant(divisor.signum()))
    }
}
