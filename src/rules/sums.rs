//! Sums of narrow terms in wide lanes: pairs of them add up in one widening instruction.

use smallvec::SmallVec;

use crate::analysis::ladder::SumStep;
use crate::analysis::{Byte, Facts, Range};
use crate::engine::context::{Cx, Expr};
use crate::engine::terms::{Addend, is_inside_tree, terms};
use crate::engine::vectorize::by_each_policy;
use crate::engine::vectorize::lanes::Part;
use crate::engine::vectorize::lower::add_pairs;
use crate::engine::vectorize::packer::Packer;
use crate::ir::{Int, Lane, Op, Shape, Sign, Value};

/// How a term fits in narrower lanes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fit {
    /// A product of two 16-bit numbers.
    Product,
    Narrow(Lane, Sign),
}

#[derive(Clone)]
struct NarrowAddend {
    term: Addend,
    /// For each lane: the term, or its two factors.
    lanes: Vec<SmallVec<Part, 2>>,
}

/// even(x) + odd(x) = extadd_pairwise(x), and even(x) * even(y) + odd(x) * odd(y) = dot(x, y)
pub fn pair_up(cx: &mut Cx) -> Option<Value> {
    let Op::Int(Int::Add | Int::Sub, Shape::Vector(lane @ (Lane::I16 | Lane::I32 | Lane::I64))) = cx.expr(cx.root)?.op
    else {
        return None;
    };
    if is_inside_tree(cx) || lane.whole_lanes(cx.demanded) != !0 || SumStep::of(cx.graph, &cx.demand, cx.root).is_some()
    {
        return None;
    }
    let mut rest: Vec<_> = terms(cx, |_| true).into_iter().map(|term| (term, Fits::of(cx, term.value, lane))).collect();
    let (mut bundles, is_total) = (Vec::new(), cx.totals.lane(cx.root) == Some(lane));
    let narrow = Lane::INTEGERS
        .into_iter()
        .filter(|&to| to < lane)
        .flat_map(|to| [Sign::Unsigned, Sign::Signed].map(|sign| Fit::Narrow(to, sign)));
    let fits = narrow.clone().take(2).chain((lane == Lane::I32).then_some(Fit::Product)).chain(narrow.skip(2));
    for (fit, is_negated) in fits.flat_map(|fit| [(fit, false), (fit, true)]) {
        let size = if let Fit::Narrow(to, _) = fit { lane.bytes() / to.bytes() } else { 2 };
        let is_member = |(term, fits): &&(Addend, Fits)| term.is_subtracted == is_negated && fits.has(fit);
        if rest.iter().filter(is_member).count() < size {
            continue;
        }
        let mut members: Vec<_> =
            rest.iter().filter(is_member).filter_map(|&(term, _)| NarrowAddend::new(cx, term, lane, fit)).collect();
        // In a total any lanes may pair up, and those that are computed alike can then share their instructions.
        let maker =
            |term: &NarrowAddend| cx.origin(term.lanes[0][0].bytes[0]).source().and_then(|node| cx.graph[node].op());
        let makers: Vec<_> = members.iter().map(maker).collect();
        let kind = |term: &NarrowAddend| makers.iter().position(|&own| own == maker(term)).filter(|_| is_total);
        members.sort_by_cached_key(|term| (kind(term), term.lanes[0][0].order(cx)));
        for bundle in members.chunks_exact(size) {
            for addend in bundle {
                rest.remove(rest.iter().position(|other| other.0 == addend.term)?);
            }
            bundles.push((fit, bundle.to_vec()));
        }
    }
    // Interleaving unrelated vectors costs what the pairing would save.
    let start = |term: &NarrowAddend| term.lanes[0][0].root_byte(cx).map(|(node, _)| node);
    let is_related =
        |(fit, bundle): &(Fit, Vec<NarrowAddend>)| *fit == Fit::Product || start(&bundle[0]) == start(&bundle[1]);
    if !is_total && cx.settings.guarded.is_none() && !bundles.iter().any(is_related) {
        return None;
    }
    let candidates = [false, true].map(|regroups| {
        let build = |packer: &mut Packer| {
            let sums = bundles.iter().map(|(fit, bundle)| {
                Some(Addend { value: bundle_sum(packer, *fit, bundle, lane, regroups)?, ..bundle[0].term })
            });
            let sums: Vec<_> = sums.collect::<Option<_>>()?;
            add_up(packer.cx, lane, sums.into_iter().chain(rest.iter().map(|other| other.0)))
        };
        (!bundles.is_empty() && (is_total || !regroups)).then(|| by_each_policy(cx, build))?
    });
    cx.cheapest(candidates)
}

/// extadd_pairwise(x) + extadd_pairwise(y) = extadd_pairwise(x + y), where that cannot overflow
pub fn add_before_widening(cx: &mut Cx, root: Expr) -> Option<Value> {
    let (x, y) = (cx.expr(root.a)?, cx.expr(root.b)?);
    let Op::AddPairs(lane, sign) = x.op else { return None };
    let range = |value| cx.range_within(value, lane.halved(), sign, !0);
    let fits =
        root.op == Op::int(Int::Add, lane) && y.op == x.op && range(x.a).plus(range(y.a)).fits(lane.halved(), sign);
    let sum = fits.then(|| cx.int(Int::Add, lane.halved(), x.a, y.a))?;
    Some(cx.add(x.op, &[sum]))
}

/// The ways in which a term fits.
#[derive(Clone, Copy)]
struct Fits {
    /// By `Sign::BOTH`, unless it is a constant or can be anything.
    ranges: Option<[Range; 2]>,
    is_product: bool,
}

impl Fits {
    fn of(cx: &Cx, value: Value, lane: Lane) -> Fits {
        let is_bounded = cx.constant(value).is_none() && *cx.facts(value) != Facts::NOTHING;
        let source = if cx.origins.moves_bytes(value) { cx.origin(Byte::of(value, 0)).source() } else { Some(value) };
        Fits {
            ranges: is_bounded.then(|| Sign::BOTH.map(|sign| cx.range(value, lane, sign))),
            is_product: source
                .is_some_and(|node| matches!(cx.graph[node].op(), Some(Op::Int(Int::Mul, _) | Op::ExtMul(..)))),
        }
    }

    fn has(&self, fit: Fit) -> bool {
        match fit {
            Fit::Narrow(to, sign) => {
                self.ranges.is_some_and(|ranges| ranges[usize::from(sign != Sign::BOTH[0])].fits(to, sign))
            }
            Fit::Product => self.is_product,
        }
    }
}

impl NarrowAddend {
    fn new(cx: &Cx, term: Addend, lane: Lane, fit: Fit) -> Option<NarrowAddend> {
        let parts = |index| {
            let part = Part::of(cx, term.value, lane, index);
            match fit {
                Fit::Narrow(..) => Some(SmallVec::from([part])),
                Fit::Product => part
                    .traced(cx)
                    .operation(cx)
                    .filter(|product| product.int_kind() == Some(Int::Mul))
                    .map(|product| product.parts)
                    .filter(|factors| factors.iter().all(|factor| factor.known.fits(Lane::I16, Sign::Signed))),
            }
        };
        Some(NarrowAddend { term, lanes: (0..lane.count()).map(parts).collect::<Option<_>>()? })
    }
}

/// The sum of a bundle's terms, lane by lane; or, if it `regroups`, any lanes with the same total.
fn bundle_sum(packer: &mut Packer, fit: Fit, bundle: &[NarrowAddend], lane: Lane, regroups: bool) -> Option<Value> {
    let narrow = if let Fit::Narrow(to, _) = fit { to } else { Lane::I16 };
    let mut pack = |operand: usize| {
        let part = |slot: usize| {
            let (term, index) = if regroups {
                (slot / lane.count(), slot % lane.count())
            } else {
                (slot % bundle.len(), slot / bundle.len())
            };
            Some(&bundle[term].lanes[index][operand])
        };
        packer.pack_parts(narrow, (0..narrow.count()).map(part))
    };
    let first = pack(0)?;
    match fit {
        Fit::Product => pack(1).map(|second| packer.cx.add(Op::Dot, &[first, second])),
        Fit::Narrow(_, sign) => {
            Lane::INTEGERS.into_iter().filter(|&to| narrow < to && to <= lane).try_fold(first, |sums, to| {
                // Sums of bytes are small, and the signed form is the cheaper.
                add_pairs(packer.cx, sums, to, if to == Lane::I32 && narrow == Lane::I8 { Sign::Signed } else { sign })
            })
        }
    }
}

/// Terms that come last are added last, which keeps an accumulator's own chain short.
fn add_up(cx: &mut Cx, lane: Lane, terms: impl Iterator<Item = Addend>) -> Option<Value> {
    let mut terms: Vec<_> = terms.collect();
    terms.sort_by_key(|term| cx.graph[term.value].is_phi());
    let combine = |sum: Addend, term: Addend| match (sum.is_subtracted, term.is_subtracted) {
        (false, true) => Addend { value: cx.int(Int::Sub, lane, sum.value, term.value), ..sum },
        (true, false) => Addend { value: cx.int(Int::Sub, lane, term.value, sum.value), ..term },
        _ => Addend { value: cx.int(Int::Add, lane, sum.value, term.value), ..sum },
    };
    let Addend { value, is_subtracted } = terms.into_iter().reduce(combine)?;
    Some(if is_subtracted { cx.int(Int::Neg, lane, value, value) } else { value })
}
