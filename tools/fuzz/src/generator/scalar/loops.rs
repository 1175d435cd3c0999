//! Loops: unrolled in full, in part or not at all, with the counters and exit tests that compilers choose.

use super::Speller;
use super::addresses::{Cursor, Frame, Position, local_of};
use crate::generator::locals::Local;
use crate::generator::text::Text;
use crate::program::{Loop, Trips};

/// One `loop` instruction, of those that a source loop becomes.
struct Run {
    /// How many iterations it does: a multiple of `copies`.
    trips: Text,
    /// The same, if it is a constant. Such a loop has no test before it.
    fixed_trips: Option<i64>,
    copies: i64,
    /// Whether the index is a multiple of `copies` too.
    is_aligned: bool,
}

impl Speller<'_> {
    pub fn whole_loop(&self, each: &Loop) -> Text {
        let body = match &each.trips {
            &Trips::Fixed(trips) if !self.generator.choice.one_in(4) => {
                let value = |copy| Position::Constant(if each.descends { trips - 1 - copy } else { copy } as i64);
                self.copies(each, &(0..trips).map(value).collect::<Vec<_>>(), None).0
            }
            &Trips::Fixed(trips) => self.runs(each, &self.amount(trips as i64), Some(trips as i64)),
            Trips::Counted(trips) => {
                let count = self.generator.counter();
                let setup = count.set(&self.widened(self.expression(trips)));
                text!("{setup}{}", self.runs(each, &count.get(), None))
            }
        };
        text!("(block $done{} {body})", each.index.0)
    }

    /// The body for each position, spelled alike, and the cursors that it came to need.
    fn copies(&self, each: &Loop, positions: &[Position], cursors: Option<Vec<Cursor>>) -> (Text, Vec<Cursor>) {
        self.frames.borrow_mut().push(Frame { index: each.index, position: Position::Added(0), cursors });
        let copies = self.generator.choice.replay(positions.len(), |copy| {
            self.frames.borrow_mut().last_mut().expect("it was just pushed").position = positions[copy];
            self.statements(&each.body)
        });
        let cursors = self.frames.borrow_mut().pop().and_then(|frame| frame.cursors);
        (copies.into_iter().collect(), cursors.unwrap_or_default())
    }

    /// An unrolled loop does what is left over before or after its main run.
    fn runs(&self, each: &Loop, trips: &Text, fixed_trips: Option<i64>) -> Text {
        let choice = &self.generator.choice;
        let first = local_of(each.index).set(&if each.descends { self.plus(trips, -1) } else { self.amount(0) });
        let copies =
            if fixed_trips.is_none() && self.frames.borrow().len() < 2 { choice.pick(&[1, 1, 1, 2, 2, 4]) } else { 1 };
        if copies == 1 {
            return text!(
                "{first}{}",
                self.run(each, &Run { trips: trips.clone(), fixed_trips, copies, is_aligned: false })
            );
        }
        let rest_is_first = choice.one_in(3);
        let masked = |mask| self.exact("and", trips, &self.amount(mask));
        let main = self.run(
            each,
            &Run { trips: masked(-copies), fixed_trips, copies, is_aligned: !rest_is_first && !each.descends },
        );
        let rest = self.run(each, &Run { trips: masked(copies - 1), fixed_trips, copies: 1, is_aligned: false });
        if rest_is_first { text!("{first}{rest}{main}") } else { text!("{first}{main}{rest}") }
    }

    fn run(&self, each: &Loop, run: &Run) -> Text {
        let choice = &self.generator.choice;
        let (index, direction) = (local_of(each.index), if each.descends { -1 } else { 1 });
        let position = if run.is_aligned && !choice.one_in(4) { Position::Joined } else { Position::Added };
        let positions: Vec<_> = (0..run.copies).map(|copy| position(direction * copy)).collect();
        let (body, cursors) = self.copies(each, &positions, choice.flip().then(Vec::new));

        // Each local that moves, with how far it does for one iteration. One of them ends the loop.
        let mut inductions = vec![(index, direction)];
        inductions.extend(cursors.iter().map(|cursor| (cursor.local.clone(), direction * cursor.bytes)));
        let mut before: Vec<Text> = cursors.iter().map(|cursor| self.start(cursor)).collect();
        let mut end = None;
        let (counter, step) = match choice.below(4) {
            0 => {
                let second = self.generator.counter();
                let (first, last, step) = if choice.flip() {
                    (run.trips.clone(), self.amount(0), -1)
                } else {
                    (self.amount(0), run.trips.clone(), 1)
                };
                before.push(second.set(&first));
                end = Some(last);
                (second, step)
            }
            _ => inductions.swap_remove(choice.below(inductions.len())),
        };
        let end = end.unwrap_or_else(|| {
            let last = self.generator.counter();
            let distance =
                run.fixed_trips.map_or_else(|| self.times(&run.trips, step), |trips| self.amount(trips * step));
            before.push(last.set(&self.exact("add", &counter.get(), &distance)));
            last.get()
        });
        let relation = choice.pick(if step > 0 { &["ne", "ne", "ne", "lt_u", "lt_s"] } else { &["ne", "ne", "gt_s"] });

        let advanced = |local: &Local, step: i64| self.plus(&local.get(), step * run.copies);
        let updates = choice.reorder(inductions).into_iter().map(|(local, step)| local.set(&advanced(&local, step)));
        let (before, updates): (Text, Text) = (before.into_iter().collect(), updates.collect());
        let next = advanced(&counter, step);
        let goes_on = |counter: &Text| self.exact(relation, counter, &end);
        let looped = match choice.below(8) {
            0 => {
                let (test, update) = (goes_on(&counter.get()), counter.set(&next));
                return text!("{before}(block (loop (br_if 1 (i32.eqz {test})){body}{updates}{update}(br 0)))");
            }
            1 => text!("(block (loop {body}{updates}(br_if 1 (i32.eqz {}))(br 0)))", goes_on(&counter.tee(&next))),
            2 => text!("(loop {body}{}{updates}(br_if 0 {}))", counter.set(&next), goes_on(&counter.get())),
            _ => text!("(loop {body}{updates}(br_if 0 {}))", goes_on(&counter.tee(&next))),
        };
        let whole = text!("{before}{looped}");
        if run.fixed_trips.is_some() {
            whole
        } else {
            self.generator.only_if(&self.exact("ne", &run.trips, &self.amount(0)), &whole)
        }
    }
}
