//! Spells a [`Program`] in the ways that compilers do.

mod addresses;
mod loops;

use std::cell::RefCell;

use test_support::differential::Seed;
use wasm_simd_opt::ir::Ty;

use self::addresses::Frame;
use super::Generator;
use super::chance::Chance;
use super::module::Setting;
use super::text::{Text, constant, type_name};
use crate::program::{Buffer, Exit, Expression, Parameter, Program, Statement};

/// Below the buffers of the differential run.
const STACK_TOP: u32 = 0x1000;

/// The text of a module with `count` exported functions, one to a line.
pub fn module(seed: Seed, count: usize) -> String {
    let (setting, seeds) = (Setting::of(seed).without_legacy_exceptions(), Chance::new(seed.0));
    let function = |index| {
        let program = Program::random(Seed(seeds.with(|rng| rng.u64(..))));
        let generator = Generator::new(setting, &seeds);
        let speller = Speller { generator: &generator, program: &program, frames: RefCell::default() };
        text!("(func (export \"f{index}\") {})\n", speller.function())
    };
    let functions: Text = (0..count).map(function).collect();
    let address = type_name(setting.address);
    let stack = text!("(global $stack (mut {address}) ({address}.const {STACK_TOP}))");
    // Scalar code is also vectorized without being asked, in a module that needs SIMD anyway.
    let simd = if seeds.one_in(3) { "(func (param v128) (result v128) (i8x16.abs (local.get 0)))" } else { "" };
    let helpers = include_str!("helpers.wat").replace("ADDRESS", address);
    format!("(module\n{}{stack}{simd}\n{helpers}{functions})", setting.memories())
}

struct Speller<'a> {
    generator: &'a Generator,
    program: &'a Program,
    /// The loops around what is being written, outermost first.
    frames: RefCell<Vec<Frame>>,
}

impl Speller<'_> {
    fn function(&self) -> Text {
        let Program { variables, indices, body, result } = self.program;
        let (body, result) = (self.statements(body), self.expression(result));
        let address = self.generator.setting.address;
        let declare = |kind, name: &str, ty| text!("({kind} ${name} {})", type_name(ty));
        let buffers = Buffer::ALL.map(|buffer| declare("param", &buffer.name(), address));
        let values = Parameter::ALL.map(|parameter| declare("param", parameter.name(), parameter.ty()));
        let parameters: Text = buffers.into_iter().chain(values).collect();
        let variables =
            variables.iter().map(|variable| declare("local", &format!("v{}", variable.number), variable.ty));
        let indices = indices.iter().map(|index| declare("local", &format!("index{}", index.0), address));
        let locals: Text = variables.chain(indices).chain([declare("local", "frame", address)]).collect();
        let frame = if body.0.contains("$frame") { self.frame_setup() } else { Text::default() };
        text!("{parameters}(result i32){locals}{}{frame}{body}{result}", self.generator.declarations())
    }

    fn statements(&self, statements: &[Statement]) -> Text {
        statements.iter().map(|statement| self.statement(statement)).collect()
    }

    fn statement(&self, statement: &Statement) -> Text {
        let length = |bytes| self.widened(self.expression(bytes));
        match statement {
            Statement::Set(variable, value) => text!("(local.set $v{} {})", variable.number, self.expression(value)),
            Statement::Store(lane, to, value) => {
                self.generator.store_scalar(*lane, &self.place(to), &self.expression(value))
            }
            Statement::Put(to, value) => text!("(call $put {}{})", self.sum(to), self.expression(value)),
            Statement::Keep(buffer) => self.keep(*buffer),
            Statement::If(condition, then, otherwise) => self.branch(&self.expression(condition), then, otherwise),
            Statement::Switch(selector, table, cases) => {
                let targets: Text = table.iter().chain([&(cases.len() - 1)]).map(|case| text!("{case} ")).collect();
                let dispatch = text!("(br_table {targets}{})", self.expression(selector));
                let with_case = |earlier: Text, (case, body): (usize, &Vec<Statement>)| {
                    text!("(block {earlier}){}(br {})", self.statements(body), cases.len() - 1 - case)
                };
                text!("(block {})", cases.iter().enumerate().fold(dispatch, with_case))
            }
            Statement::For(each) => self.whole_loop(each),
            Statement::Leave(Exit::Break(index)) => text!("(br $done{})", index.0),
            Statement::Leave(Exit::Return) => text!("(return {})", self.expression(&self.program.result)),
            Statement::Leave(Exit::Panic(index)) => {
                text!("(call $panic {})(unreachable)", self.expression(&Expression::Index(*index)))
            }
            Statement::Copy { to, from, bytes } => {
                text!("(memory.copy {}{}{})", self.sum(to), self.sum(from), length(bytes))
            }
            Statement::Fill { to, byte, bytes } => {
                text!("(memory.fill {}{}{})", self.sum(to), self.expression(byte), length(bytes))
            }
        }
    }

    fn branch(&self, condition: &Text, then: &[Statement], otherwise: &[Statement]) -> Text {
        let (yes, no) = (self.statements(then), self.statements(otherwise));
        match (then, otherwise, self.generator.choice.below(4)) {
            ([Statement::Leave(Exit::Break(index))], [], _) => text!("(br_if $done{} {condition})", index.0),
            (_, [], _) => self.generator.only_if(condition, &yes),
            (.., 0) => text!("(if {condition}(then {yes})(else {no}))"),
            (.., 1) => text!("(block (if {condition}(then {yes}(br 1))){no})"),
            (.., 2) => text!("(block (block (br_if 0 {condition}){no}(br 1)){yes})"),
            _ => text!("(block (block (br_if 0 (i32.eqz {condition})){yes}(br 1)){no})"),
        }
    }

    fn expression(&self, expression: &Expression) -> Text {
        let each = |operands: &[Expression]| operands.iter().map(|it| self.expression(it)).collect::<Vec<_>>();
        match expression {
            Expression::Constant(ty, bits) => constant(*ty, self.generator.nearly((*bits).into()) as u128),
            Expression::Parameter(parameter) => text!("(local.get ${})", parameter.name()),
            Expression::Variable(variable) => text!("(local.get $v{})", variable.number),
            Expression::Index(index) if self.generator.setting.address == Ty::I64 => {
                text!("(i32.wrap_i64 {})", self.index(*index))
            }
            Expression::Index(index) => self.index(*index),
            Expression::Load(element, from) => {
                self.generator.load_scalar(element.lane, element.sign, &self.place(from))
            }
            Expression::Apply(operation, operands) => {
                self.generator.op(&operation.name, &each(operands).iter().collect::<Vec<_>>())
            }
            Expression::Choice(parts) => {
                let [condition, yes, no] = parts.each_ref().map(|part| self.expression(part));
                match parts[1..].iter().all(is_harmless) && !self.generator.choice.one_in(5) {
                    true => text!("(select {yes}{no}{condition})"),
                    false => self.generator.diamond(expression.ty(), &condition, &yes, &no),
                }
            }
            Expression::Call(helper, operands) => {
                text!("(call ${} {})", helper.name(), each(operands).into_iter().collect::<Text>())
            }
        }
    }
}

/// Whether a compiler may evaluate it where the source does not.
fn is_harmless(expression: &Expression) -> bool {
    match expression {
        Expression::Load(..) | Expression::Call(..) => false,
        Expression::Apply(operation, operands) => !operation.may_trap() && operands.iter().all(is_harmless),
        Expression::Choice(parts) => parts.iter().all(is_harmless),
        _ => true,
    }
}
