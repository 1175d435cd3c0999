//! The names of labels follow their blocks. Labels are numbered in the order in which blocks begin.

use std::ops::Range;

use anyhow::Result;
use wasm_encoder::{Encode, IndirectNameMap, NameMap};
use wasmparser::{BinaryReader, FunctionBody, Operator};

use super::map::{Change, CodeMap};
use crate::load::ACCEPTED;
use crate::report::FunctionIndex;

pub const SECTION: &str = "name";
const LABELS: u8 = 3;

/// For each old label of a function, its new number if its block is still there.
type Numbers = Vec<Option<u32>>;

/// Each subsection of label names, whole and as its contents, as far as the section can be read.
fn subsections(data: &[u8]) -> impl Iterator<Item = (Range<usize>, BinaryReader<'_>)> {
    let mut reader = BinaryReader::new(data, 0);
    let all = std::iter::from_fn(move || {
        let (start, id, contents) = (reader.current_position(), reader.read_u8().ok()?, reader.read_reader().ok()?);
        Some((id, start..reader.current_position(), contents))
    });
    all.filter(|&(id, ..)| id == LABELS).map(|(_, whole, contents)| (whole, contents))
}

pub fn are_named(data: &[u8]) -> bool {
    subsections(data).next().is_some()
}

pub fn follow(data: &[u8], map: &CodeMap) -> Vec<u8> {
    edited(data, |function| map.change(function).map(new_numbers).transpose())
}

/// With no names for the labels of the functions that are `chosen`.
pub fn without(data: &[u8], chosen: impl Fn(FunctionIndex) -> bool) -> Vec<u8> {
    edited(data, |function| Ok(chosen(function).then(Vec::new)))
}

/// `numbering` gives `None` where the numbers stay. Label names that cannot be read are left out.
fn edited(data: &[u8], numbering: impl Fn(FunctionIndex) -> Result<Option<Numbers>>) -> Vec<u8> {
    let mut out = Vec::with_capacity(data.len());
    let mut copied = 0;
    for (whole, contents) in subsections(data) {
        out.extend_from_slice(&data[copied..whole.start]);
        copied = whole.end;
        if let Ok(names) = renumbered(contents, &numbering) {
            out.push(LABELS);
            names.encode(&mut out);
        }
    }
    out.extend_from_slice(&data[copied..]);
    out
}

fn renumbered(contents: BinaryReader, numbering: impl Fn(FunctionIndex) -> Result<Option<Numbers>>) -> Result<Vec<u8>> {
    let mut functions = IndirectNameMap::new();
    for function in wasmparser::IndirectNameMap::new(contents)? {
        let function = function?;
        let numbers = numbering(FunctionIndex(function.index))?;
        let mut names = NameMap::new();
        for label in function.names {
            let label = label?;
            let number = numbers.as_ref().map_or(Some(label.index), |numbers| *numbers.get(label.index as usize)?);
            if let Some(number) = number {
                names.append(number, label.name);
            }
        }
        functions.append(function.index, &names);
    }
    let mut bytes = Vec::new();
    functions.encode(&mut bytes);
    Ok(bytes)
}

fn new_numbers(change: Change) -> Result<Numbers> {
    let new = block_offsets(&change.new.body.bytes)?;
    let number = |old: u32| Some(new.binary_search(&change.kept(old)?).ok()? as u32);
    Ok(block_offsets(change.old.bytes())?.into_iter().map(number).collect())
}

fn block_offsets(body: &[u8]) -> Result<Vec<u32>> {
    use Operator::{Block, If, Loop, Try, TryTable};
    let body = FunctionBody::new(BinaryReader::new_features(body, 0, ACCEPTED));
    let mut offsets = Vec::new();
    for operator in body.get_operators_reader()?.into_iter_with_offsets() {
        if let (Block { .. } | Loop { .. } | If { .. } | Try { .. } | TryTable { .. }, offset) = operator? {
            offsets.push(offset as u32);
        }
    }
    Ok(offsets)
}
