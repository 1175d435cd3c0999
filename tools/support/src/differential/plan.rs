//! The calls to make, and the memory to make them on.

use fastrand::Rng;
use serde::Serialize;
use wasmparser::ValType;

use super::Effort;
use super::subject::{Parameter, Role, Subject};
use super::values::{Texture, float, integer, pick};

pub const PAGE: usize = 1 << 16;
const PAGES_IN_4_GIB: u64 = 1 << 16;

pub struct Call {
    /// Among the subject's functions.
    pub function: usize,
    pub arguments: Vec<u128>,
}

#[derive(Serialize)]
pub struct Plan {
    /// The first memory grows to this size.
    pub pages: u64,
    /// What the first and the last page of every memory hold before each call. Only they are watched.
    pub page: Vec<u8>,
    #[serde(skip)]
    pub calls: Vec<Call>,
}

impl Plan {
    /// One for the memory as declared, and one for its largest size, at which addresses may wrap.
    pub fn all(subject: &Subject, effort: Effort) -> Vec<Plan> {
        let mut rng = Rng::with_seed(effort.seed.0);
        let memory = subject.memories.first();
        let least = memory.map_or(0, |memory| memory.initial);
        let most = memory.map_or(0, |memory| memory.maximum.unwrap_or(u64::MAX).min(PAGES_IN_4_GIB));
        let sizes = if least < most { vec![least, most] } else { vec![least] };
        let calls_each = effort.calls_per_function.div_ceil(sizes.len());
        let plan = |pages: u64| {
            let mut calls = Vec::new();
            for (index, function) in subject.functions.iter().enumerate() {
                // By name, so that a function gets the same calls once the others are taken away.
                let mut rng = Rng::with_seed(function.name.bytes().fold(effort.seed.0 ^ pages, stir));
                let mut call =
                    |_| Call { function: index, arguments: arguments(&mut rng, &function.parameters, pages) };
                calls.extend((0..calls_each).map(&mut call));
            }
            Plan { pages, page: page(&mut rng), calls }
        };
        sizes.into_iter().map(plan).collect()
    }
}

fn stir(hash: u64, byte: u8) -> u64 {
    (hash.rotate_left(23) ^ u64::from(byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn page(rng: &mut Rng) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(PAGE);
    while bytes.len() < PAGE {
        let texture = Texture::random(rng);
        (0..rng.usize(2..24)).for_each(|_| bytes.extend(texture.vector(rng).to_le_bytes()));
    }
    bytes.truncate(PAGE);
    bytes
}

fn arguments(rng: &mut Rng, parameters: &[Parameter], pages: u64) -> Vec<u128> {
    let count = count(rng);
    let mut texture = Texture::random(rng);
    let mut pointers = Vec::new();
    let buffer_count = parameters.iter().filter(|parameter| matches!(parameter.role, Role::Buffer)).count();
    let mut buffers = buffers(rng, buffer_count, count, pages * PAGE as u64).into_iter();
    let argument = |parameter: &Parameter| {
        let bits = if matches!(parameter.ty, ValType::I32 | ValType::F32) { 32 } else { 64 };
        let role = match parameter.role {
            Role::Unknown => pick(rng, &[Role::Value, Role::Count, Role::Count, Role::Pointer, Role::Pointer]),
            known => known,
        };
        let scalar = match (parameter.ty, role) {
            (ValType::V128, _) => {
                if rng.u8(..3) == 0 {
                    texture = Texture::random(rng);
                }
                return texture.vector(rng);
            }
            (ValType::F32 | ValType::F64, _) => float(rng, bits),
            (_, Role::Value | Role::Unknown) => integer(rng, bits),
            (_, Role::Count) => count,
            (_, Role::Buffer) => buffers.next().expect("there is one for each"),
            (_, Role::Limit) if rng.u8(..3) == 0 => rng.u64(..=count),
            (_, Role::Limit) => count + pick(rng, &[0, 1, 2, 20, 100]),
            (_, Role::Stride) if rng.u8(..4) == 0 => rng.i64(-4..8) as u64,
            (_, Role::Stride) => pick(rng, &[1, 1, 3, 4, 8, 16, 16, 17, 32, 33]),
            (_, Role::Pointer) => {
                pointers.push(pointer(rng, &pointers, count, pages * PAGE as u64));
                pointers[pointers.len() - 1]
            }
        };
        u128::from(scalar & u64::MAX >> (64 - bits))
    };
    parameters.iter().map(argument).collect()
}

fn count(rng: &mut Rng) -> u64 {
    match rng.u8(..8) {
        0 => rng.u64(..6),
        1 | 2 => rng.u64(..40),
        3 | 4 => (16 * rng.u64(1..9)).wrapping_add_signed(pick(rng, &[-1, 0, 0, 1])),
        _ => rng.u64(..300),
    }
}

fn pointer(rng: &mut Rng, earlier: &[u64], count: u64, memory_size: u64) -> u64 {
    // About as far as a function may reach from its pointer.
    let reach = match rng.u8(..3) {
        0 => count * pick(rng, &[1, 2, 4, 8, 16]) + rng.u64(..3),
        _ => pick(rng, &[1, 2, 4]) * rng.u64(..18),
    };
    match rng.u8(..21) {
        0..4 if !earlier.is_empty() => {
            pick(rng, earlier).wrapping_add(pick(rng, &[0, reach, reach, reach.wrapping_neg(), reach.wrapping_neg()]))
        }
        4..7 => memory_size.wrapping_sub(reach),
        7 => pick(rng, &[reach, reach.wrapping_neg()]),
        8..11 => memory_size.wrapping_sub(rng.u64(0x2000..0xe000)),
        11 | 12 => rng.u64(0x2000..0xe000),
        13 => memory_size + rng.u64(0x2000..0xe000),
        _ => 16 * rng.u64(0x200..0xe00),
    }
}

/// In most calls all are valid and apart. In the others, one or all of them are anywhere.
fn buffers(rng: &mut Rng, number: usize, count: u64, memory_size: u64) -> Vec<u64> {
    const WATCHED: std::ops::Range<u64> = 0x2000..0xf000;
    if number == 0 {
        return Vec::new();
    }
    let room = (WATCHED.end - WATCHED.start) / number as u64;
    let tidy = |slot: u64| {
        let (page, skew) = (pick(rng, &[0, memory_size.saturating_sub(PAGE as u64)]), rng.u64(..64));
        page + WATCHED.start + slot * room + if rng.bool() { skew } else { 0 }
    };
    let mut buffers: Vec<u64> = (0..number as u64).map(tidy).collect();
    rng.shuffle(&mut buffers);
    let (one, other) = (rng.usize(..number), rng.usize(..number));
    let length = count * pick(rng, &[1, 1, 2, 3, 4, 4, 6, 8, 12, 16]);
    match rng.u8(..16) {
        0 => (0..number).for_each(|index| buffers[index] = pointer(rng, &buffers[..index], count, memory_size)),
        // Near enough for iterations to depend on each other, or meeting only at an end.
        1 | 2 => buffers[one] = buffers[other].wrapping_add_signed(pick(rng, &[1, 1, 2, 4]) * rng.i64(-17..=17)),
        3 => {
            buffers[one] = buffers[other].wrapping_add_signed(pick(rng, &[0, 1, -1]) * (length as i64 - rng.i64(0..3)))
        }
        // Ending at the end of memory, just past it, or well past it, which in 4 GiB wraps around.
        4 | 5 => buffers[one] = memory_size.wrapping_sub(length).wrapping_add(pick(rng, &[0, 0, 1, length / 2])),
        6 if rng.bool() => buffers[one] = memory_size + rng.u64(WATCHED),
        _ => {}
    }
    buffers
}
