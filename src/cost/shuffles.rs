//! How each engine lowers a shuffle. Every function tests the families in its engine's own order.

use super::immediates;
use super::masks::{self, folded, lanes, swapped};
use super::target::Counts;
use crate::ir::{Graph, Half, Lane, Mask, Value};
use crate::memo::Memo;

use Lane::{I8, I16, I32, I64};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operands {
    Same,
    Distinct,
    FirstZero,
    SecondZero,
}

impl Operands {
    pub fn of(graph: &Graph, first: Value, second: Value) -> Operands {
        match (graph.constant(first), graph.constant(second)) {
            _ if first == second => Operands::Same,
            (_, Some(0)) => Operands::SecondZero,
            (Some(0), _) => Operands::FirstZero,
            _ => Operands::Distinct,
        }
    }
}

/// A module repeats a few thousand masks very often.
static KNOWN: Memo<(u128, Operands), Counts> = Memo::new();

pub fn counts(mask: Mask, operands: Operands) -> Counts {
    let classify = || {
        let normal = Normal::of(mask, operands);
        [
            v8_x64(&normal),
            spidermonkey_x64(&normal),
            jsc_x64(mask, operands),
            cranelift_x64(mask, operands),
            v8_arm64(&normal),
            spidermonkey_arm64(&normal),
            jsc_arm64(mask, &normal),
            cranelift_arm64(mask),
        ]
    };
    KNOWN.get((u128::from_le_bytes(mask), operands), |_| classify())
}

/// A shuffle as V8 and SpiderMonkey see it: one input where possible, and byte 0 from the first.
struct Normal {
    mask: Mask,
    single: bool,
    /// The operand that is zero: 0 or 1.
    zero: Option<u8>,
}

impl Normal {
    fn of(mask: Mask, operands: Operands) -> Normal {
        if operands == Operands::Same || is_one_sided(mask) {
            return Normal { mask: folded(mask), single: true, zero: None };
        }
        let swap = mask[0] >= 16;
        let zero = match operands {
            Operands::FirstZero => Some(u8::from(swap)),
            Operands::SecondZero => Some(u8::from(!swap)),
            _ => None,
        };
        Normal { mask: if swap { swapped(mask) } else { mask }, single: false, zero }
    }

    /// Whether it is `family`, or for one input, that family applied to the same value twice.
    fn is(&self, family: Mask) -> bool {
        self.mask == if self.single { folded(family) } else { family }
    }

    fn is_identity(&self) -> bool {
        self.mask == masks::concat(0)
    }

    fn is_concat(&self) -> bool {
        self.is(masks::concat(self.mask[0].into()))
    }

    fn is_splat(&self, lane: Lane) -> bool {
        self.mask == masks::splat(lane, usize::from(self.mask[0]) / lane.bytes())
    }

    fn is_blend(&self) -> bool {
        folded(self.mask) == masks::concat(0)
    }

    /// Whether it equals `family` where the second operand is zero, whichever zeros it names.
    fn is_with_zeros(&self, family: Mask) -> bool {
        let Some(zero) = self.zero else { return false };
        let mask = if zero == 0 { swapped(self.mask) } else { self.mask };
        mask.map(|index| index.min(16)) == family.map(|index| index.min(16))
    }

    fn is_byte_shift(&self) -> bool {
        (1..16).any(|k| self.is_with_zeros(masks::concat(k)) || self.is_with_zeros(swapped(masks::concat(k))))
    }

    /// How many times it doubles the low lanes, if it is a zero extension.
    fn zero_extension(&self) -> Option<u8> {
        let found = masks::reversals().find(|&(from, to)| self.is_with_zeros(masks::spread(from, to, 0)));
        found.map(|(from, to)| (to.bytes() / from.bytes()).ilog2() as u8)
    }

    /// The instructions that build its mask as a constant.
    fn mask_on_arm64(&self) -> u8 {
        immediates::on_arm64(u128::from_le_bytes(self.mask))
    }
}

pub(super) fn is_one_sided(mask: Mask) -> bool {
    mask.iter().all(|index| index / 16 == mask[0] / 16)
}

fn is_zip(is: impl Fn(Mask) -> bool) -> bool {
    Lane::INTEGERS.into_iter().any(|lane| Half::BOTH.into_iter().any(|half| is(masks::zip(lane, half))))
}

fn is_zip_unzip_or_transpose(is: impl Fn(Mask) -> bool) -> bool {
    let is_at = |lane| (0..2).any(|parity| is(masks::unzip(lane, parity)) || is(masks::transpose(lane, parity)));
    is_zip(&is) || [I8, I16, I32].into_iter().any(is_at)
}

fn is_reversal(mask: Mask) -> bool {
    masks::reversals().any(|(lane, group)| mask == masks::reverse(lane, group))
}

fn is_any_splat(mask: Mask) -> bool {
    Lane::INTEGERS.into_iter().any(|lane| mask == masks::splat(lane, usize::from(mask[0]) / lane.bytes()))
}

fn is_shufps(words: &[usize]) -> bool {
    words[0] / 4 == words[1] / 4 && words[2] / 4 == words[3] / 4
}

/// How many 64-bit halves a mask of 16-bit lanes permutes, if no lane leaves its half.
fn permuted_halves(mask: &Mask) -> Option<u8> {
    let sources = lanes(mask, I16)?;
    let stays = sources.iter().enumerate().all(|(index, source)| source % 8 / 4 == index / 4);
    let changes = |half: usize| (4 * half..4 * half + 4).any(|index| sources[index] % 8 != index);
    stays.then(|| u8::from(changes(0)) + u8::from(changes(1)))
}

fn v8_x64(shuffle: &Normal) -> u8 {
    let Normal { mask, single, zero } = *shuffle;
    let either = |one: u8, two: u8| if single { one } else { two };
    let named = [
        (masks::unzip(I16, 0), either(3, 4)),
        (masks::unzip(I16, 1), either(2, 3)),
        (masks::unzip(I8, 0), either(3, 5)),
        (masks::unzip(I8, 1), either(2, 3)),
        (masks::transpose(I8, 0), either(3, 4)),
        (masks::transpose(I8, 1), either(3, 4)),
        (masks::reverse(I8, I16), 3),
        (masks::reverse(I8, I32), 5),
        (masks::reverse(I8, I64), 5),
    ];
    let generic = either(immediates::on_x64(u128::from_le_bytes(mask)) + 1, 11);
    if shuffle.is_identity() {
        0
    } else if shuffle.is_concat() || is_zip(|family| shuffle.is(family)) {
        1
    } else if let Some(&(_, count)) = named.iter().find(|(family, _)| shuffle.is(*family)) {
        count
    } else if let Some(words) = lanes(&mask, I32) {
        if single || shuffle.is_blend() || is_shufps(&words) { 1 } else { 3 }
    } else if lanes(&mask, I16).is_some() {
        match permuted_halves(&mask) {
            _ if shuffle.is_blend() => 1,
            _ if shuffle.is_splat(I16) => 2,
            Some(halves) => either(halves, 5),
            None => generic,
        }
    } else if shuffle.is_splat(I8) {
        3
    } else if let Some(first) = (0..13).find(|&first| shuffle.is_with_zeros(masks::spread(I8, I32, first))) {
        1 + u8::from(first > 0)
    } else if zero.is_some() {
        5
    } else {
        generic
    }
}

fn v8_arm64(shuffle: &Normal) -> u8 {
    let Normal { mask, single, .. } = *shuffle;
    if shuffle.is_identity() {
        // It is taken for any other move of 64-bit lanes.
        2
    } else if is_zip_unzip_or_transpose(|family| mask == family)
        || is_reversal(mask)
        || shuffle.is_concat()
        || is_any_splat(mask)
    {
        1
    } else if lanes(&mask, I64).is_some() || mask == masks::of_lanes(I32, |index| 3 - index) {
        2
    } else if let Some(words) = lanes(&mask, I32) {
        let moved = (0..4).filter(|&index| words[index] != index).count();
        let most_repeated =
            words.iter().map(|word| words.iter().filter(|other| word == *other).count()).max().unwrap_or(1);
        if single && moved == 1 { 1 } else { 5 - most_repeated as u8 }
    } else {
        shuffle.mask_on_arm64() + 1
    }
}

fn spidermonkey_x64(shuffle: &Normal) -> u8 {
    let Normal { mask, single, .. } = *shuffle;
    if shuffle.is_identity() {
        0
    } else if single {
        match permuted_halves(&mask) {
            _ if lanes(&mask, I32).is_some() || shuffle.is_concat() => 1,
            _ if shuffle.is_splat(I16) => {
                if mask[0] == 0 {
                    1
                } else {
                    2
                }
            }
            _ if shuffle.is_splat(I8) => {
                if mask[0] == 0 {
                    1
                } else {
                    3
                }
            }
            Some(halves) => halves,
            None if mask == masks::reverse(I8, I16) => 3,
            None => permuted_halves(&mask.map(|index| index ^ 8)).map_or(1, |halves| halves + 1),
        }
    } else if shuffle.is_byte_shift()
        || shuffle.zero_extension().is_some()
        || shuffle.is_concat()
        || is_zip(|family| mask == family)
    {
        1
    } else if shuffle.is_blend() {
        if lanes(&mask, I16).is_some() { 1 } else { 2 }
    } else {
        3
    }
}

fn spidermonkey_arm64(shuffle: &Normal) -> u8 {
    let Normal { mask, single, .. } = *shuffle;
    let inline = shuffle.mask_on_arm64();
    let is_byte_swap = [I16, I32, I64].into_iter().any(|group| mask == masks::reverse(I8, group));
    // Its masks are invariant code, which leaves the loop; a third of their cost is charged.
    let table = inline.div_ceil(3) + 1;
    if shuffle.is_identity() {
        0
    } else if single {
        let named = shuffle.is_concat() || is_any_splat(mask) || is_byte_swap;
        if named && lanes(&mask, I32).is_none() { 1 } else { table }
    } else if shuffle.is_byte_shift() {
        2
    } else if let Some(doublings) = shuffle.zero_extension() {
        doublings
    } else if shuffle.is_concat() || is_zip(|family| mask == family) {
        1
    } else {
        table + if shuffle.is_blend() { 1 } else { 2 }
    }
}

fn jsc_x64(mask: Mask, operands: Operands) -> u8 {
    match is_one_sided(mask) {
        true if folded(mask) == masks::concat(0) => 0,
        true if folded(mask)[0] > 0 && mask == masks::splat(I8, mask[0].into()) => 2,
        true => 1,
        // The `pshufb` of the zeros leaves the loop, and the `por` with them stays.
        false if matches!(operands, Operands::FirstZero | Operands::SecondZero) => 2,
        false => 3,
    }
}

fn jsc_arm64(mask: Mask, normal: &Normal) -> u8 {
    match is_one_sided(mask) {
        true => u8::from(!normal.is_identity()),
        false if normal.is_concat() || is_zip_unzip_or_transpose(|family| mask == family) => 1,
        false => 2,
    }
}

fn cranelift_x64(mask: Mask, operands: Operands) -> u8 {
    match mask {
        // It makes this mask of zeros in a register.
        _ if mask == masks::splat(I8, 0) => 2,
        _ if is_named_by_cranelift_x64(mask) || is_one_sided(mask) || operands == Operands::Same => 1,
        _ => 3,
    }
}

fn is_named_by_cranelift_x64(mask: Mask) -> bool {
    let is_word_blend = folded(mask) == masks::concat(0) && lanes(&mask, I16).is_some();
    is_word_blend
        || mask == masks::concat(mask[0].into())
        || is_zip(|family| mask == family)
        || lanes(&mask, I32).is_some_and(|words| is_shufps(&words))
        || is_one_sided(mask) && permuted_halves(&mask) == Some(1)
}

/// Whether Wasmtime 48 shuffles an operand that the mask does not name, on x64.
pub fn wastes_an_operand_on_wasmtime_48(mask: Mask, operands: Operands) -> bool {
    is_one_sided(mask) && operands != Operands::Same && mask != masks::splat(I8, 0) && !is_named_by_cranelift_x64(mask)
}

fn cranelift_arm64(mask: Mask) -> u8 {
    let named = mask[0] < 16 && (mask == masks::concat(mask[0].into()) || is_any_splat(mask))
        || is_zip_unzip_or_transpose(|family| mask == family)
        || is_reversal(mask);
    let bits = u128::from_le_bytes(mask);
    match mask.split_at(8) {
        _ if named => 1,
        // It builds a mask with equal halves in the loop, and loads any other.
        (low, high) if low == high => immediates::repeated_on_arm64(bits as u64) + 1,
        _ => 2,
    }
}
