//! Shuffles and other moves of bytes.

use wasm_simd_opt::ir::{Half, Lane, Sign, Ty};

use super::Generator;
use super::text::{Text, constant, shape, zero};

impl Generator {
    /// A shuffle of whole lanes. Those that `picks` leaves open get lane 0, as from LLVM.
    pub fn permute(&self, lane: Lane, picks: impl Iterator<Item = Option<usize>>, a: &Text, b: &Text) -> Text {
        let (size, swap) = (lane.bytes(), if self.noise.one_in(6) { 16 } else { 0 });
        let picks = picks.chain(std::iter::repeat(None)).take(lane.count());
        let mut mask: Vec<_> =
            picks.flat_map(|pick| (0..size).map(move |byte| pick.unwrap_or(0) * size + byte)).collect();
        if self.slips() {
            mask[self.noise.below(16)] = self.noise.below(32);
        }
        let mask: Text = mask.into_iter().map(|byte| text!("{} ", (byte % 32) ^ swap)).collect();
        if swap == 0 { text!("(i8x16.shuffle {mask}{a}{b})") } else { text!("(i8x16.shuffle {mask}{b}{a})") }
    }

    pub fn permute_one(&self, lane: Lane, picks: impl Iterator<Item = Option<usize>>, value: &Text) -> Text {
        match self.choice.below(4) {
            0 => self.permute(lane, picks, value, &self.leaf(Ty::V128)),
            _ => self.share_vector(value.clone(), |value| self.permute(lane, picks, value, value)),
        }
    }

    /// Lane numbers in one of the orders that real code has, out of two vectors.
    fn lane_order(&self, lane: Lane) -> Vec<usize> {
        let count = lane.count();
        let (start, stride) = (self.choice.below(count), self.choice.pick(&[2, 2, 3, 4, 8]));
        let kind = self.choice.below(10);
        let source = |index: usize| match kind {
            0 => start + index,
            1 => (start + index) % count,
            2 => start % stride + index * stride,
            3 => index / 2 + index % 2 * count + start % 2 * count / 2,
            4 => start,
            5 => index ^ start,
            6 => index + count * self.choice.below(2),
            7 => index / stride + start,
            8 if index == start => self.choice.below(2 * count),
            8 => index,
            _ => self.choice.below(2 * count),
        };
        (0..count).map(source).collect()
    }

    fn shuffle(&self) -> Text {
        let lane = self.choice.integer_lane();
        let (wanted, spacing) =
            (lane.count() >> self.choice.pick(&[0, 0, 1, 2]), self.choice.pick(&[1, 1, 1, 1, 2, 4]));
        let order = self.lane_order(lane).into_iter().take(wanted.max(1)).enumerate();
        let picks = order.map(|(index, pick)| (index % spacing == 0).then_some(pick));
        match self.choice.below(5) {
            0 => self.permute(lane, picks, &self.vector(), &zero()),
            1 | 2 => self.permute(lane, picks, &self.vector(), &self.vector()),
            _ => self.permute_one(lane, picks, &self.vector()),
        }
    }

    pub fn moved_bytes(&self) -> Text {
        let ((narrow, wide), sign) = (self.choice.narrow_and_wide(), self.choice.sign());
        let lane = self.choice.lane();
        match self.choice.below(14) {
            0 | 1 => self.widen(narrow, wide, self.choice.half(), sign, &self.vector()),
            2 => self.widen(narrow, wide, Half::Low, sign, &self.shuffle()),
            3 => self.extend_in_place(wide, sign, &self.shuffle(), self.choice.pick(&[1, narrow.bits()])),
            4 => self.truncate(wide, narrow, &self.parts(narrow, wide, || self.ranged(wide, narrow))),
            5 => {
                let indices = Lane::I8.pack(|_| self.choice.pick(&[self.choice.below(18) as u64, 0x80, 0xff, 3]));
                op!(self, "i8x16.swizzle"; self.vector(), constant(Ty::V128, indices))
            }
            6 => {
                let kept = lane.pack(|_| self.choice.pick(&[0, lane.ones()]));
                op!(self, "v128.bitselect"; self.vector(), self.vector(), constant(Ty::V128, kept))
            }
            7 => self.replace(lane, self.choice.below(16), &self.vector(), &self.expression(lane.scalar())),
            8 => self.share(lane.scalar(), self.expression(lane.scalar()), |scalar| {
                self.build(lane, vec![scalar.clone(); self.choice.pick(&[2, lane.count()])])
            }),
            9 => self.share_vectors(2, &|| self.vector(), &|sources| {
                let (from, to) = self.choice.pick(&[
                    (Lane::I8, Lane::I32),
                    (Lane::I16, Lane::I32),
                    (Lane::I32, Lane::I16),
                    (lane, lane),
                ]);
                let source = |pick: usize| self.extract(from, sign, pick, &sources[pick / from.count() % 2]);
                self.build(to, self.lane_order(from).into_iter().take(to.count()).map(source).collect())
            }),
            10 => {
                let scalar = self.extract(lane, Sign::Unsigned, self.choice.below(16), &self.vector());
                text!("({}.splat {scalar})", shape(lane))
            }
            _ => self.shuffle(),
        }
    }

    /// Vectors of `wide` lanes, all made alike: one, two, or enough to fill a vector of `narrow` lanes.
    pub fn parts(&self, narrow: Lane, wide: Lane, make: impl Fn() -> Text) -> Vec<Text> {
        let count = self.choice.pick(&[1, 2, wide.bytes() / narrow.bytes()]);
        (0..count).map(|_| make()).collect()
    }
}
