//! Puts a widened loop, behind its guard, in front of the original.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::bounds::{self, Extent, Size};
use super::builder::Builder;
use super::counted::{CountedLoop, Role};
use super::streams::Stream;
use super::unroll::Unrolled;
use crate::ir::code::{BlockKind, Kind};

use crate::ir::{Code, Int, Lane, Local, Op, Relation, Shape, Shift, Sign, Ty};

use Lane::{I32, I64};

/// A rotation by nothing, which no compiler writes and every engine drops, marks a guard as ours.
const MARKER: [Kind; 2] =
    [Kind::Op(Op::constant(Ty::I32, 0)), Kind::Op(Op::Shift(Shift::RotateLeft, Shape::Scalar(I32)))];

pub fn has_guard(code: &Code) -> bool {
    code.instrs.windows(2).any(|pair| pair[1].kind == MARKER[1] && pair[0].kind == MARKER[0])
}

/// About how many instructions a guard takes, with the branch that ends one more loop.
pub fn guard_instructions(counted: &CountedLoop) -> usize {
    24 + counted.streams.len() * if counted.has_stores() { 12 } else { 6 }
}

pub struct Widened {
    pub counted: CountedLoop,
    pub unrolled: Unrolled,
    /// What the rules made of `unrolled.code`.
    pub code: Code,
    /// With fewer, the guard would cost more than the copy saves.
    pub fewest_passes: i64,
    pub size: Size,
}

/// `original` with a copy before each of these loops.
pub fn splice(original: &Code, loops: &[Widened]) -> Code {
    let mut code =
        Code { instrs: Vec::new(), locals: original.locals.clone(), targets: original.targets.clone(), ..*original };
    let mut copied = 0;
    let mut spare: Vec<(Ty, Local)> = Vec::new();
    for widened in loops {
        let Widened { counted, unrolled, .. } = widened;
        code.instrs.extend(&original.instrs[copied..counted.begin.index()]);
        copied = counted.end.index() + 1;
        let builder = Builder { code: &mut code, origin: original.instrs[counted.begin.index()].origin };
        let mut writer = Writer { builder, counted, unrolled, locals: FxHashMap::default(), spare, taken: Vec::new() };
        writer.write(widened);
        spare = [writer.spare, writer.taken].concat();
        code.instrs.extend(&original.instrs[counted.begin.index()..copied]);
        if counted.may_be_skipped {
            Builder { code: &mut code, origin: original.instrs[counted.end.index()].origin }.push(Kind::End);
        }
    }
    code.instrs.extend(&original.instrs[copied..]);
    code
}

struct Writer<'a> {
    builder: Builder<'a>,
    counted: &'a CountedLoop,
    unrolled: &'a Unrolled,
    /// For a local of the widened loop, the function's.
    locals: FxHashMap<Local, Local>,
    /// Locals that earlier copies are done with, and those that this one has taken.
    spare: Vec<(Ty, Local)>,
    taken: Vec<(Ty, Local)>,
}

impl Writer<'_> {
    fn temporary(&mut self, ty: Ty) -> Local {
        let spare = self.spare.iter().position(|spare| spare.0 == ty).map(|index| self.spare.remove(index).1);
        let local = spare.unwrap_or_else(|| self.builder.code.add_local(ty));
        self.taken.push((ty, local));
        local
    }

    fn local(&mut self, inner: Local, ty: Ty) -> Local {
        let local = self.locals.get(&inner).copied().unwrap_or_else(|| self.temporary(ty));
        self.locals.insert(inner, local);
        local
    }

    fn write(&mut self, widened: &Widened) {
        let (counted, unrolled) = (self.counted, self.unrolled);
        let role = |local: Local| counted.roles.iter().find(|role| role.0 == local).map(|role| role.1);
        let is_private = |local| matches!(role(local), Some(Role::Induction(..) | Role::Constant(_)));
        self.locals.extend(
            unrolled.locals.iter().filter(|(outer, _)| !is_private(**outer)).map(|(&outer, &inner)| (inner, outer)),
        );
        if counted.may_be_skipped {
            self.builder.begin(BlockKind::Block);
        }
        self.builder.begin(BlockKind::Block);
        let (distance, passes) = (self.temporary(Ty::I32), self.local(unrolled.remaining, Ty::I32));
        let per_pass = self.count_passes(distance, passes, widened.fewest_passes);
        let stepped = self.check_memory(passes, widened.size);
        for &(local, role) in &counted.roles {
            if let Role::Induction(shape, step) = role {
                let private = self.local(unrolled.locals[&local], shape.ty());
                self.builder.get(local).set(private);
                if !stepped.contains(&local) {
                    self.advance(local, shape, step.wrapping_mul(unrolled.trips as i64), passes);
                }
            }
        }
        self.copy(&widened.code);
        if counted.may_be_skipped {
            self.builder
                .get(distance)
                .number(I32, per_pass)
                .int(Int::Rem(Sign::Unsigned), I32)
                .op(Op::IsZero(I32))
                .branch_if(1);
        }
        self.builder.push(Kind::End);
    }

    /// Finds how many passes are sure to stay within the loop's trips, and leaves unless there are
    /// `fewest`. Returns how far the counter moves in each.
    fn count_passes(&mut self, distance: Local, passes: Local, fewest: i64) -> i64 {
        let (count, builder) = (&self.counted.count, &mut self.builder);
        let (lower, upper) =
            if count.step > 0 { (&count.counter, &count.limit) } else { (&count.limit, &count.counter) };
        if let Some(sign) = count.order {
            builder.extend(lower).extend(upper).compare(Relation::Ge, sign, I32).branch_if(0);
        }
        builder.extend(upper);
        if lower[..] != [Kind::Op(Op::constant(Ty::I32, 0))] {
            builder.extend(lower).int(Int::Sub, I32);
        }
        // The counter is that of the first trip's test, so one more trip runs than the distance shows.
        builder.add(I32, if self.counted.may_be_skipped { count.step.abs() } else { 0 });
        let per_pass = count.step.abs() * self.unrolled.trips as i64;
        builder
            .push(Kind::Tee(distance))
            .number(I32, fewest * per_pass)
            .compare(Relation::Lt, Sign::Unsigned, I32)
            .branch_if(0);
        builder.get(distance).number(I32, per_pass).int(Int::Div(Sign::Unsigned), I32).extend(&MARKER).set(passes);
        per_pass
    }

    /// Sets up each stream's pointer, and leaves unless all are in bounds and apart. Returns the
    /// locals of the function that serve as pointers themselves.
    fn check_memory(&mut self, passes: Local, size: Size) -> Vec<Local> {
        let (counted, unrolled) = (self.counted, self.unrolled);
        let mut stepped = Vec::new();
        let mut extents: Vec<Extent> = Vec::new();
        for (stream, (inner, bytes)) in counted.streams.iter().zip(&unrolled.streams) {
            let displacement = stream.displacement + stream.lowest(unrolled.trips);
            let pointer = match stream.pointer[..] {
                [Kind::Get(local)]
                    if displacement == 0 && !stepped.contains(&local) && self.steps_with(local, stream) =>
                {
                    stepped.push(local);
                    self.locals.insert(*inner, local);
                    local
                }
                _ => {
                    let pointer = self.local(*inner, Ty::I32);
                    self.builder.extend(&stream.pointer).add(I32, displacement).set(pointer);
                    pointer
                }
            };
            extents.push(self.extent(stream, pointer, bytes, passes));
        }
        let scratch = self.temporary(Ty::I64);
        bounds::check(&mut self.builder, counted, &extents, size, scratch);
        stepped
    }

    fn steps_with(&self, local: Local, stream: &Stream) -> bool {
        self.counted.roles.iter().any(|&(other, role)| {
            other == local && matches!(role, Role::Induction(Shape::Scalar(I32), step) if step == stream.stride)
        })
    }

    fn extent(&mut self, stream: &Stream, mut pointer: Local, bytes: &Range<i64>, passes: Local) -> Extent {
        let step = stream.stride * self.unrolled.trips as i64;
        if step < 0 {
            let last = self.temporary(Ty::I32);
            self.builder.get(pointer).get(passes).add(I32, -1).times(I32, step).int(Int::Add, I32).set(last);
            pointer = last;
        }
        let end = self.temporary(Ty::I64);
        self.builder
            .get(pointer)
            .widen()
            .get(passes)
            .widen()
            .times(I64, step.abs())
            .int(Int::Add, I64)
            .add(I64, bytes.end - step.abs())
            .set(end);
        Extent { pointer, bytes: bytes.clone(), end, has_stores: stream.has_stores() }
    }

    /// local += passes * step
    fn advance(&mut self, local: Local, shape: Shape, step: i64, passes: Local) {
        let lane = if shape.lane() == I64 { I64 } else { I32 };
        self.builder.get(local).get(passes);
        if lane == I64 {
            self.builder.widen();
        }
        self.builder.times(lane, step);
        if shape.is_vector() {
            self.builder.op(Op::Splat(shape.lane()));
        }
        self.builder.op(Op::Int(Int::Add, shape)).set(local);
    }

    /// The widened code, to the end of its loop.
    fn copy(&mut self, widened: &Code) {
        let roles = &self.counted.roles;
        let holder = |op: Op| {
            roles
                .iter()
                .find(|role| matches!(role.1, Role::Constant(held) if held == op && op.is_simd() && op != Op::ZERO))
        };
        for instr in &widened.instrs[1..] {
            let kind = match instr.kind {
                Kind::Op(op) if let Some(&(local, _)) = holder(op) => Kind::Get(local),
                kind => kind.with_local(|inner| self.local(inner, widened.locals[inner.index()].unwrap_or(Ty::I32))),
            };
            self.builder.push(kind);
            if kind == Kind::End {
                break;
            }
        }
    }
}
