//! Counted loops over streams of memory, and loops that accumulate.

use std::cell::RefCell;

use wasm_simd_opt::ir::{Half, Lane, Relation, Shape, Sign, Ty};

use super::Generator;
use super::lanes::Strand;
use super::locals::{Local, POINTERS};
use super::memory::Place;
use super::module::Exceptions;
use super::spelling::prefix;
use super::text::{Text, constant, shape, type_name, zero};

/// A loop while it is being written.
struct Loop {
    /// The lanes that it computes in, and how many elements one trip handles.
    lane: Lane,
    count: usize,
    /// It goes from 0 to `n` trips' worth of elements, or back.
    index: Local,
    step: i64,
    /// The lanes of the vector that counts along with it. Narrow ones wrap early.
    index_lane: Lane,
    before: RefCell<Vec<Text>>,
    updates: RefCell<Vec<Text>>,
    /// Each pointer that moves, with its stride.
    cursors: RefCell<Vec<(Local, i64)>>,
}

impl Generator {
    /// A loop that adds to a vector, of which mostly just the total is read.
    pub fn accumulation(&self) -> Text {
        let (narrow, wide) = self.choice.narrow_and_wide();
        self.with_local(Ty::V128, |sum| {
            let start = sum.set(&if self.choice.one_in(3) { self.vector() } else { zero() });
            let add = |inputs: &[Text]| {
                let terms = [vec![sum.get()], self.widened_terms(narrow, wide, inputs)].concat();
                sum.set(&self.sum(wide, self.choice.reorder(terms)))
            };
            let body = || text!("{}{}", self.share_vectors(2, &|| self.vector(), &add), self.effect());
            text!("{start}{}{}", self.repeat(&body), self.publish_total(wide, sum))
        })
    }

    fn publish_total(&self, lane: Lane, sum: &Local) -> Text {
        match self.choice.one_in(5) {
            true => text!("(global.set $v128 {})", sum.get()),
            false => text!("(global.set ${} {})", type_name(lane.scalar()), self.total(lane, sum.get())),
        }
    }

    pub fn counted_loop(&self) -> Text {
        // Node cannot cut off a single call that does not end.
        if self.setting.exceptions == Exceptions::Legacy {
            return self.accumulation();
        }
        let lane = self.choice.pick(&[Lane::I8, Lane::I16, Lane::I32, Lane::I32, Lane::I32, Lane::I64]);
        let count = (lane.count() >> self.choice.pick(&[0, 0, 0, 0, 1, 2, 4])).max(1);
        let step = count as i64 * self.choice.pick(&[1, 1, 1, -1]);
        let (before, updates, cursors) = Default::default();
        let index_lane = self.choice.pick(&[Lane::I32, Lane::I32, Lane::I32, Lane::I16, Lane::I8, lane]);
        let plan = Loop { lane, count, index: self.counter(), step, index_lane, before, updates, cursors };
        let mut after = Text::default();
        let body = self.with_local(Ty::V128, |carried| {
            self.with_local(Ty::V128, |lane_indices| {
                let add = |a: Text, b: Text| op!(self, "{}.add", shape(index_lane); a, b);
                let first = if step > 0 { zero() } else { self.splat(index_lane, 300 * count as i128) };
                let first = add(first, constant(Ty::V128, index_lane.pack(|index| index as u64)));
                plan.before.borrow_mut().push(text!(
                    "{}{}",
                    lane_indices.set(&first),
                    carried.set(&self.leaf(Ty::V128))
                ));
                let next = add(lane_indices.get(), self.splat(index_lane, step.into()));
                plan.updates.borrow_mut().push(lane_indices.set(&next));
                if self.choice.one_in(3) {
                    after = self.publish_total(lane, self.choice.pick(&[carried, carried, lane_indices]));
                } else if self.choice.one_in(3) {
                    // It may be one that the loop uses for a moment in each trip.
                    after = text!("(global.set $v128 {})", self.next_local(Ty::V128).get());
                }
                self.loop_body(&plan, carried, &lane_indices.get())
            })
        });
        let after = text!("{after}(global.set $i32 {})", self.parameter(Ty::I32).get());
        let exit = self.exit_test(&plan);
        let cursors = plan.cursors.take().into_iter().map(|(cursor, _)| cursor).chain([plan.index]);
        let ends: Text =
            cursors.filter(|_| self.choice.one_in(4)).map(|end| text!("(call $note {})", end.get())).collect();
        let before: Text = plan.before.take().into_iter().collect();
        let updates: Text = self.choice.reorder(plan.updates.take()).into_iter().collect();
        let looped = match self.choice.below(5) {
            0 => text!("(block (loop {body}{updates}(br_if 1 (i32.eqz {exit}))(br 0)))"),
            _ => text!("(loop {body}{updates}(br_if 0 {exit}))"),
        };
        let whole = text!("{before}{looped}{after}{ends}");
        let of = self.address_shape();
        let has_trips = self.compare(of, Relation::Ne, Sign::Signed, &Local::named("$n").get(), &self.number(of, 0));
        if self.choice.one_in(8) { whole } else { self.only_if(&has_trips, &whole) }
    }

    fn loop_body(&self, plan: &Loop, carried: &Local, lane_indices: &Text) -> Text {
        let Loop { lane, count, .. } = *plan;
        if count == 1 && self.choice.flip() {
            let input = |lane, sign, _| self.load_scalar(lane, sign, &self.stream(plan, lane, 1, lane_indices)(0));
            let value = self.strand(lane.scalar(), Strand { index: 0, count, input: &input }, 2);
            return self.store_scalar(lane, &self.stream(plan, lane, 1, lane_indices)(0), &value);
        }
        if self.choice.one_in(6) {
            return self.scalars_between_vectors(plan, lane_indices);
        }
        let input = || match self.choice.below(12) {
            0 => lane_indices.clone(),
            1 if self.setting.address == Ty::I32 => text!("(i32x4.splat {})", plan.index.get()),
            2 if self.choice.flip() => carried.get(),
            3 if self.choice.flip() => self.load_widened(lane, lane, count, &self.place(&self.pointer(), 0)),
            _ => self.stream_input(plan, lane_indices),
        };
        self.share_vectors(self.choice.pick(&[1, 1, 2, 2, 3]), &input, &|inputs| {
            let output = |_| {
                let value = self.lanewise(lane, inputs, self.choice.below(3) as u32);
                match self.choice.below(12) {
                    0 | 1 => {
                        let name = self.choice.pick(&["add", "add", "max_s", "sub"]);
                        carried.set(&op!(self, "{}.{name}", shape(lane); carried.get(), value))
                    }
                    2 => self.stream_output(plan, lane_indices, carried.tee(&value)),
                    3 if self.choice.one_in(3) => self.effect(),
                    4 => {
                        let narrow = self.layout(plan).0;
                        let terms = [vec![carried.get()], self.widened_terms(narrow, lane, inputs)].concat();
                        carried.set(&if self.choice.one_in(3) { self.fold(lane, terms) } else { self.sum(lane, terms) })
                    }
                    _ => self.stream_output(plan, lane_indices, value),
                }
            };
            (0..self.choice.pick(&[1, 1, 2, 2, 3])).map(output).collect()
        })
    }

    /// A body that is too short to pack, with a scalar sum, in which loads may read what was just stored.
    fn scalars_between_vectors(&self, plan: &Loop, lane_indices: &Text) -> Text {
        let (sum, term) = (self.parameter(Ty::I32), self.parameter(Ty::F32));
        let streams = [(); 2].map(|()| self.stream(plan, plan.lane, 1, lane_indices));
        let place = || streams[self.choice.below(2)](0);
        let loaded = || self.load_scalar(Lane::I32, Sign::Signed, &place());
        let word = text!("(i32.trunc_sat_f32_s {})", term.get());
        let statement = |kind| match kind {
            0 => {
                let quotient = text!("(f32.div (f32.const 1e15)(f32.convert_i32_s {}))", loaded());
                text!("{}{}", term.set(&quotient), sum.set(&op!(self, "i32.add"; sum.get(), word)))
            }
            1 => self.store_low(16, &place(), &text!("(i32x4.splat {word})")),
            2 => self.store_low(16, &place(), &self.load_low(16, &place())),
            _ => text!("(drop {})", loaded()),
        };
        let kinds = [0, self.choice.within(1..3)].into_iter().chain(self.choice.flip().then(|| self.choice.below(4)));
        self.choice.reorder(kinds.collect()).into_iter().map(statement).collect()
    }

    /// The type of a stream's elements, and how many elements apart they lie.
    fn layout(&self, plan: &Loop) -> (Lane, usize) {
        let fitting: Vec<_> = Lane::INTEGERS.into_iter().filter(|lane| lane.bits() <= plan.lane.bits()).collect();
        (self.choice.pick(&fitting), self.choice.pick(&[1, 1, 1, 1, 2, 3, 4]))
    }

    fn stream_input(&self, plan: &Loop, lane_indices: &Text) -> Text {
        let (element, spacing) = self.layout(plan);
        let place = self.stream(plan, element, spacing, lane_indices);
        if spacing == 1 && !self.choice.one_in(5) {
            return self.load_widened(element, plan.lane, plan.count, &place(0));
        }
        self.widen(element, plan.lane, Half::Low, self.choice.sign(), &self.gather(element, plan.count, &place))
    }

    fn stream_output(&self, plan: &Loop, lane_indices: &Text, value: Text) -> Text {
        let (element, spacing) = self.layout(plan);
        let place = self.stream(plan, element, spacing, lane_indices);
        let of = Shape::Vector(plan.lane);
        let value = if self.choice.one_in(4) {
            self.clamp(of, Sign::Signed, value, element.limits(self.choice.sign()))
        } else {
            value
        };
        let packed = self.truncate(plan.lane, element, &[value]);
        if spacing == 1 && !self.choice.one_in(5) {
            return self.store_low(plan.count * element.bytes(), &place(0), &packed);
        }
        self.scatter(element, plan.count, packed, &place)
    }

    /// The place of each element that one trip handles.
    fn stream(&self, plan: &Loop, element: Lane, spacing: usize, lane_indices: &Text) -> impl Fn(usize) -> Place {
        let base = Local::named(self.choice.pick(&POINTERS)).get();
        let (size, address) = ((element.bytes() * spacing) as i64, prefix(self.address_shape()));
        let scaled = move |index: &Text| match size {
            1 => index.clone(),
            _ if size.count_ones() == 1 => self.address_op("shl", index, size.ilog2().into()),
            _ => self.address_op("mul", index, size),
        };
        let form = self.choice.below(8);
        let index =
            if self.choice.one_in(16) { self.address_op("and", &plan.index.get(), 63) } else { plan.index.get() };
        let earlier =
            plan.cursors.borrow().last().cloned().filter(|&(_, stride)| stride.abs() == size * plan.count as i64);
        let pointer = match (form, earlier) {
            (0 | 1, Some((cursor, _))) => cursor.get(),
            (0..4, _) => {
                let (cursor, stride) =
                    (self.counter(), size * plan.step * self.choice.pick(&[1, 1, 1, 1, 1, 1, -1, 2]));
                plan.before.borrow_mut().push(cursor.set(&base));
                plan.updates.borrow_mut().push(cursor.set(&self.address_op("add", &cursor.get(), stride)));
                plan.cursors.borrow_mut().push((cursor.clone(), stride));
                cursor.get()
            }
            _ => {
                op!(self, "{address}.{}", self.choice.pick(&["add", "add", "add", "add", "sub"]); base, scaled(&index))
            }
        };
        let (skew, lane_indices) =
            (element.bytes() as i64 * self.choice.pick(&[0, 0, 0, 0, 0, 1, -1, 4, -8, 17, 200]), lane_indices.clone());
        let (goes_by_lanes, index_lane) = (form >= 6 && plan.count <= 4, plan.index_lane.min(Lane::I32));
        move |index| {
            if !goes_by_lanes {
                return self.place(&pointer, skew + size * index as i64);
            }
            let lane_of = |vector: &Text| self.as_address(self.extract(index_lane, self.choice.sign(), index, vector));
            let distance = match self.choice.flip() {
                true => scaled(&lane_of(&lane_indices)),
                false => {
                    lane_of(&op!(self, "{}.mul", shape(index_lane); lane_indices, self.splat(index_lane, size.into())))
                }
            };
            self.place(&op!(self, "{address}.add"; base, distance), skew)
        }
    }

    /// Sets up the index, and returns whether to go round again.
    fn exit_test(&self, plan: &Loop) -> Text {
        let (of, trips) = (self.address_shape(), Local::named("$n").get());
        let start = if plan.step > 0 { self.number(of, 0) } else { self.address_op("mul", &trips, -plan.step) };
        let (mut before, mut updates) = (plan.before.borrow_mut(), plan.updates.borrow_mut());
        before.push(plan.index.set(&start));
        let advanced = |local: &Local, step| self.address_op("add", &local.get(), step);
        let (value, tested, step) = match (self.choice.below(4), plan.cursors.borrow().first()) {
            (0, Some((cursor, stride))) => (cursor.get(), cursor.clone(), *stride),
            (1, _) => {
                // It may pass a place where signed or unsigned numbers wrap.
                let (counter, step) = (self.counter(), self.choice.pick(&[1, -1, -1, 3, 4, -4]));
                let edge = self.choice.pick(&[0, 1 << (of.lane().bits() - 1), 1000]);
                before.push(counter.set(&self.number(of, edge - self.choice.pick(&[0, 20, 100]) * i128::from(step))));
                (counter.tee(&advanced(&counter, step)), counter, step)
            }
            _ => (plan.index.tee(&advanced(&plan.index, plan.step)), plan.index.clone(), plan.step),
        };
        if tested.get() != plan.index.get() {
            updates.push(plan.index.set(&advanced(&plan.index, plan.step)));
        }
        let ordered = if step > 0 { [Relation::Lt, Relation::Le] } else { [Relation::Gt, Relation::Ge] };
        let relation = self.choice.pick(&[Relation::Ne, Relation::Ne, ordered[0], ordered[0], ordered[1]]);
        let span = self.address_op(
            "mul",
            &trips,
            if relation != Relation::Ne && self.choice.one_in(3) { step.signum() } else { step },
        );
        let limit = match plan.step < 0 && tested.get() == plan.index.get() {
            true => self.number(of, 0),
            false => {
                let limit = self.counter();
                before.push(limit.set(&op!(self, "{}.add", prefix(of); tested.get(), span)));
                limit.get()
            }
        };
        let sign = self.choice.sign();
        match self.choice.below(8) {
            0 => op!(self, "i32.eqz"; self.compare(of, relation.negated(), sign, &value, &limit)),
            1 | 2 if relation == Relation::Ne && of.lane() == Lane::I32 && limit == constant(Ty::I32, 0) => value,
            _ => self.compare(of, relation, sign, &value, &limit),
        }
    }
}
