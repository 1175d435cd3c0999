//! The addresses and source positions in what V8 prints under `--print-wasm-code`.

use std::io::BufRead;
use std::ops::Range;

use anyhow::Result;
use wasm_simd_opt::FunctionIndex;

use super::nesting::Position;

/// Of machine code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address(u64);

impl Address {
    pub fn parse(hex: &str) -> Result<Self> {
        Ok(Self(u64::from_str_radix(hex.trim_start_matches("0x"), 16)?))
    }
}

pub struct Compiled {
    pub index: FunctionIndex,
    pub code: Range<Address>,
    /// In order. Only what may trap or call has one.
    pub positions: Vec<(Address, Position)>,
}

impl Compiled {
    /// The last position at or before `address`.
    pub fn position_of(&self, address: Address) -> Option<Position> {
        let next = self.positions.partition_point(|&(start, _)| start <= address);
        Some(self.positions[next.checked_sub(1)?].1)
    }
}

/// What the next line is expected to be.
#[derive(Clone, Copy)]
enum Part {
    Other,
    Heading(FunctionIndex),
    FirstInstruction(FunctionIndex, u64),
    Code,
    Positions,
}

pub fn parse(listing: impl BufRead) -> Result<Vec<Compiled>> {
    let (mut functions, mut part) = (Vec::<Compiled>::new(), Part::Other);
    for line in listing.lines() {
        let line = line?;
        let words: Vec<&str> = line.split_whitespace().take(4).collect();
        part = match (part, &words[..]) {
            (_, ["---", ..]) | (Part::Positions, []) => Part::Other,
            (Part::Other, ["index:", index]) => Part::Heading(FunctionIndex(index.parse()?)),
            // Wrappers have an index too.
            (Part::Heading(_), ["kind:", kind @ ..]) if kind != ["wasm", "function"] => Part::Other,
            (Part::Heading(index), ["Instructions", "(size", "=", size]) => {
                Part::FirstInstruction(index, size.trim_end_matches([')', ',']).parse()?)
            }
            (Part::FirstInstruction(index, size), [address, ..]) if address.starts_with("0x") => {
                let start = Address::parse(address)?;
                functions.push(Compiled { index, code: start..Address(start.0 + size), positions: Vec::new() });
                Part::Code
            }
            (Part::Code, ["pc", "offset", "position"]) => Part::Positions,
            (Part::Positions, [offset, position, ..]) => {
                let function = functions.last_mut().expect("positions follow code");
                let address = Address(function.code.start.0 + u64::from_str_radix(offset, 16)?);
                function.positions.push((address, Position(position.parse()?)));
                part
            }
            _ => part,
        };
    }
    Ok(functions)
}

#[test]
fn addresses_lead_to_the_position_before_them() -> Result<()> {
    let listing = "--- WebAssembly code ---
        index: 3
        kind: wasm-to-js
        Instructions (size = 8)
        0x800  0  55  push rbp
        --- End code ---
        --- WebAssembly code ---
        index: 16
        kind: wasm function
        Instructions (size = 64)
        0x1000  0  55  push rbp
        Source positions:
         pc offset  position
                10        65
                2a        69

        Safepoints (stack slots = 11, entries = 1, byte size = 16)";
    let [function] = &parse(listing.as_bytes())?[..] else { panic!("there is one function") };
    assert!(function.index == FunctionIndex(16) && function.code == (Address(0x1000)..Address(0x1040)));
    let positions = [0x100f, 0x1010, 0x1029, 0x1030].map(|address| Some(function.position_of(Address(address))?.0));
    assert_eq!(positions, [None, Some(65), Some(65), Some(69)]);
    Ok(())
}
