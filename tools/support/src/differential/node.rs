//! Carries out a plan on Node, whose V8 has legacy exceptions.

use std::fmt::Write;
use std::io::Seek;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use wasm_encoder::ExportKind;
use wasmparser::ValType;

use super::outcome::Outcome;
use super::plan::Plan;
use super::subject::{Subject, export_name};
use super::{Patience, Runner};

pub struct Node {
    module: Vec<u8>,
    adapter: Vec<u8>,
}

impl Node {
    pub fn new(module: Vec<u8>, subject: &Subject) -> Result<Node> {
        Ok(Node { module, adapter: wat::parse_str(adapter(subject)?)? })
    }
}

impl Runner for Node {
    fn run(&self, plan: &Plan, patience: Patience) -> Result<Vec<Outcome>> {
        // For all the calls together.
        let milliseconds = match patience {
            Patience::Short => 3_000,
            Patience::Long => 30_000,
        };
        let decimal = |values: &[u128]| values.iter().map(u128::to_string).collect::<Vec<_>>();
        let calls: Vec<_> = plan.calls.iter().map(|call| (call.function, decimal(&call.arguments))).collect();
        let mut input = tempfile::tempfile()?;
        let request = (&self.module, &self.adapter, plan, json!({ "calls": calls, "milliseconds": milliseconds }));
        serde_json::to_writer(std::io::BufWriter::new(&input), &request)?;
        input.rewind()?;
        let output = Command::new("node").args(["--eval", include_str!("node.cjs")]).stdin(input).output();
        let output = output.context("cannot run node")?;
        ensure!(output.status.success(), "node failed: {}", String::from_utf8_lossy(&output.stderr));
        Ok(serde_json::from_slice(&output.stdout)?)
    }
}

/// JavaScript cannot hold a vector or a NaN's bits, so this module passes each value as two i64.
fn adapter(subject: &Subject) -> Result<String> {
    let (mut imports, mut functions) = (String::new(), String::new());
    let list = |types: &[ValType]| types.iter().map(|ty| format!(" {ty}")).collect::<String>();
    for (index, function) in subject.functions.iter().enumerate() {
        let name = export_name(ExportKind::Func, function.index);
        let parameters: Vec<_> = function.parameters.iter().map(|parameter| parameter.ty).collect();
        let signature = format!("(param{}) (result{})", list(&parameters), list(&function.results));
        write!(imports, r#"(import "subject" "{name}" (func ${name} {signature}))"#)?;
        functions += &wrapper(&index.to_string(), &parameters, &format!("call ${name}"), &function.results)?;
    }
    let (mut reads, mut types) = (String::new(), Vec::new());
    for &(index, global) in &subject.globals {
        let name = export_name(ExportKind::Global, index);
        write!(imports, r#"(import "subject" "{name}" (global ${name} (mut {})))"#, global.content_type)?;
        write!(reads, " global.get ${name}")?;
        types.push(global.content_type);
    }
    Ok(format!("(module {imports} {functions} {})", wrapper("globals", &[], &reads, &types)?))
}

fn wrapper(name: &str, parameters: &[ValType], action: &str, results: &[ValType]) -> Result<String> {
    let pairs = |types: &[ValType]| " i64 i64".repeat(types.len());
    let (mut locals, mut before, mut saves, mut after) = (String::new(), String::new(), String::new(), String::new());
    for (index, &ty) in parameters.iter().enumerate() {
        write!(before, " local.get {} i64x2.splat local.get {} i64x2.replace_lane 1", 2 * index, 2 * index + 1)?;
        if let Some(shape) = shape(ty)? {
            write!(before, " {shape}.extract_lane 0")?;
        }
    }
    for (index, &ty) in results.iter().enumerate() {
        write!(locals, " (local $r{index} {ty})")?;
        saves = format!(" local.set $r{index}{saves}");
        let vector = match shape(ty)? {
            Some(shape) => format!("v128.const i64x2 0 0 local.get $r{index} {shape}.replace_lane 0"),
            None => format!("local.get $r{index}"),
        };
        write!(after, " {vector} i64x2.extract_lane 0 {vector} i64x2.extract_lane 1")?;
    }
    let signature = format!("(param{}) (result{})", pairs(parameters), pairs(results));
    Ok(format!(r#"(func (export "{name}") {signature} {locals} {before} {action} {saves} {after})"#))
}

/// The vector shape whose lanes have this type, unless it is a vector.
fn shape(ty: ValType) -> Result<Option<&'static str>> {
    Ok(match ty {
        ValType::I32 => Some("i32x4"),
        ValType::I64 => Some("i64x2"),
        ValType::F32 => Some("f32x4"),
        ValType::F64 => Some("f64x2"),
        ValType::V128 => None,
        ValType::Ref(_) => bail!("references cannot be passed on Node"),
    })
}
