//! Statements, branches, calls and exceptions.

use wasm_simd_opt::ir::Ty;

use super::Generator;
use super::locals::{Local, POINTERS, TYPES};
use super::module::Exceptions;
use super::text::{Text, constant, type_name};

/// A block that may be left by a branch with values of these types.
#[derive(Clone)]
pub struct Label {
    depth: usize,
    types: Vec<Ty>,
}

pub fn results(types: &[Ty]) -> Text {
    types.iter().map(|&ty| text!("(result {})", type_name(ty))).collect()
}

impl Generator {
    fn any_type(&self) -> Ty {
        if self.choice.one_in(3) { self.choice.pick(&TYPES) } else { Ty::V128 }
    }

    pub fn values(&self, types: &[Ty]) -> Text {
        types.iter().map(|&ty| self.expression(ty)).collect()
    }

    /// `body` gets the block's name.
    pub fn block(&self, types: &[Ty], body: impl FnOnce(&Text) -> Text) -> Text {
        let depth = self.labels.borrow().len();
        self.labels.borrow_mut().push(Label { depth, types: types.into() });
        let body = body(&text!("$b{depth}"));
        self.labels.borrow_mut().pop();
        text!("(block $b{depth} {}{body})", results(types))
    }

    pub fn statements(&self) -> Text {
        (0..self.choice.pick(&[1, 1, 2, 3])).map(|_| self.statement()).collect()
    }

    fn statement(&self) -> Text {
        if self.choice.flip() || !self.spend() {
            return self.simple_statement();
        }
        match self.choice.below(10) {
            0 => self.only_if(&self.condition(), &self.statements()),
            1 => text!("(if {}(then {})(else {}))", self.condition(), self.statements(), self.statements()),
            2 => self.block(&[], |_| text!("{}{}{}", self.statements(), self.branch(), self.statements())),
            3 => self.branch(),
            4 => self.guarded(),
            5 => self.block(&[], |outer| {
                let cases = self.block(&[], |inner| {
                    text!("{}(br_table {inner} {outer} {inner} {})", self.statements(), self.condition())
                });
                text!("{cases}{}", self.statements())
            }),
            6 => self.accumulation(),
            7 if self.choice.flip() => self.tile(),
            _ => self.repeat(&|| self.statements()),
        }
    }

    fn simple_statement(&self) -> Text {
        let ty = self.any_type();
        match self.choice.below(10) {
            0..4 => self.any_local(ty).set(&self.expression(ty)),
            4 => text!("(global.set ${} {})", type_name(ty), self.expression(ty)),
            5 => text!("(drop {})", self.expression(ty)),
            6 => self.effect(),
            _ => self.store(),
        }
    }

    /// Something small that code must not be moved across.
    pub fn effect(&self) -> Text {
        let (pointer, vector) = (Local::named(self.choice.pick(&POINTERS)), self.any_local(Ty::V128));
        match self.choice.below(9) {
            0 => text!("(call $overwrite {}{})", pointer.get(), vector.get()),
            1 | 2 => text!("(i32.store8 offset={} {}{})", self.choice.below(8), pointer.get(), self.leaf(Ty::I32)),
            3 => text!("(global.set $v128 {})", vector.get()),
            4 => vector.set(&self.leaf(Ty::V128)),
            5 => pointer.set(&self.address_op("add", &pointer.get(), self.choice.pick(&[1, 4, 16, -4]))),
            6 => text!("(drop (i32.div_u (i32.const 1) {}))", self.parameter(Ty::I32).get()),
            7 => text!("(call $throw_if {}(i32.eqz {}))", vector.get(), self.parameter(Ty::I32).get()),
            _ => text!("(nop)"),
        }
    }

    /// May leave some enclosing block, or the function.
    fn branch(&self) -> Text {
        let labels = self.labels.borrow().clone();
        let Label { depth, types } = &labels[self.choice.below(labels.len())];
        let values = self.values(types);
        match self.choice.below(5) {
            0 => self.only_if(&self.condition(), &text!("(br $b{depth} {values}){}", self.simple_statement())),
            1 => self.only_if(&self.condition(), &text!("(return {})", self.values(&labels[0].types))),
            _ => {
                let kept: Text = types.iter().rev().map(|&ty| self.any_local(ty).set(&Text::default())).collect();
                text!("(br_if $b{depth} {values}{}){kept}", self.condition())
            }
        }
    }

    pub fn only_if(&self, condition: &Text, body: &Text) -> Text {
        match self.choice.flip() {
            true => text!("(if {condition}(then {body}))"),
            false => text!("(block (br_if 0 (i32.eqz {condition})){body})"),
        }
    }

    /// Runs `body` one to four times.
    pub fn repeat(&self, body: &dyn Fn() -> Text) -> Text {
        let (counter, address) = (self.counter(), type_name(self.setting.address));
        let number = |number| constant(self.setting.address, number);
        let start = counter.set(&text!("({address}.and (local.get $n){})", number(3)));
        let next = counter.tee(&text!("({address}.sub {}{})", counter.get(), number(1)));
        text!("{start}(loop {}(br_if 0 ({address}.ge_s {next}{})))", body(), number(0))
    }

    /// Statements that may throw, and a handler that sees what they have assigned so far.
    fn guarded(&self) -> Text {
        let throw = || text!("(call $throw_if {}{})", self.vector(), self.condition());
        let body = || text!("{}{}{}", self.statements(), throw(), self.statements());
        let handler = || text!("{}{}", self.any_local(Ty::V128).set(&Text::default()), self.statements());
        match (self.setting.exceptions, self.choice.below(4)) {
            (Exceptions::Legacy, 0) => text!("(block try {} catch_all {} end)", body(), self.statements()),
            (Exceptions::Legacy, 1) => {
                text!("(block try try {} delegate 0 {} catch $error {} end)", body(), self.statements(), handler())
            }
            (Exceptions::Legacy, 2) => {
                let inner = text!("try {} catch_all {} rethrow 0 end", body(), self.statements());
                text!("(block try {inner} catch $error {} end)", handler())
            }
            (Exceptions::Legacy, _) => text!("(block try {} catch $error {} end)", body(), handler()),
            (Exceptions::Tables, 0) => self.block(&[], |caught| text!("(try_table (catch_all {caught}){})", body())),
            (Exceptions::Tables, _) => self.block(&[], |done| {
                let tried =
                    self.block(&[Ty::V128], |caught| text!("(try_table (catch $error {caught}){})(br {done})", body()));
                text!("{tried}{}", handler())
            }),
        }
    }

    /// `yes` or `no`, by one of the small two-way branches that compilers write.
    pub fn diamond(&self, ty: Ty, condition: &Text, yes: &Text, no: &Text) -> Text {
        let (result, negated) = (results(&[ty]), text!("(i32.eqz {condition})"));
        let (condition, opposite, yes, no) = match self.choice.one_in(4) {
            true => (&negated, condition, no, yes),
            false => (condition, &negated, yes, no),
        };
        let through_local = |form: &dyn Fn(Text, Text) -> Text| {
            self.with_local(ty, |local| text!("{}{}", form(local.set(yes), local.set(no)), local.get()))
        };
        match self.choice.below(8) {
            0 => text!("(if {result}{condition}(then {yes})(else {no}))"),
            1 => text!("(block {result}(if {condition}(then (br 1 {yes}))){no})"),
            2 => text!("(block {result}(block (br_if 0 {opposite})(br 1 {yes})){no})"),
            3 => through_local(&|yes, no| text!("(if {condition}(then {yes})(else {no}))")),
            4 => through_local(&|yes, no| text!("(block (if {condition}(then {yes}(br 1))){no})")),
            5 => through_local(&|yes, no| text!("(block (block (br_if 0 {opposite}){yes}(br 1)){no})")),
            _ => through_local(&|yes, no| text!("{no}{}", self.only_if(condition, &yes))),
        }
    }

    /// A value from `make` that has passed through control flow.
    pub fn joined(&self, ty: Ty, make: &dyn Fn() -> Text) -> Text {
        let name = type_name(ty);
        match self.choice.below(10) {
            0 => text!("(select (result {name}){}{}{})", make(), make(), self.condition()),
            1 => self.block(&[ty], |_| text!("{}{}{}", self.statement(), self.branch(), make())),
            2 => self.block(&[ty], |label| text!("(drop (br_if {label} {}{})){}", make(), self.condition(), make())),
            3 => {
                let other = self.any_type();
                let pair = self.block(&[ty, other], |label| {
                    let early = text!("(br {label} {}{})", make(), self.expression(other));
                    text!("{}{}{}", self.only_if(&self.condition(), &early), make(), self.leaf(other))
                });
                text!("{pair}{}", self.any_local(other).set(&Text::default()))
            }
            4 => text!("{}(if (param {name})(result {name}){}(then (drop){}))", make(), self.condition(), make()),
            5 if ty == Ty::V128 => text!("(drop (call $pair {}))", make()),
            6 => self.with_local(ty, |local| {
                let (counter, address) = (self.counter(), type_name(self.setting.address));
                let is_odd =
                    counter.tee(&text!("({address}.xor {}{})", counter.get(), constant(self.setting.address, 1)));
                let again = text!("(br_if 0 {}({address}.ne {is_odd}{}))", make(), constant(self.setting.address, 0));
                text!("{}(loop (param {name})(result {name}){}{again})", make(), local.set(&Text::default()))
            }),
            7 => self.with_local(ty, |local| {
                let update = || text!("{}{}", self.simple_statement(), local.set(&make()));
                text!("{}{}{}", local.set(&make()), self.repeat(&update), local.get())
            }),
            _ => self.diamond(ty, &self.condition(), &make(), &make()),
        }
    }
}
