//! Parameters, and a pool of locals that many values share, as compilers have them do.

use std::cell::Cell;

use wasm_simd_opt::ir::Ty;

use super::Generator;
use super::text::{Text, type_name};

pub const TYPES: [Ty; 5] = [Ty::I32, Ty::I64, Ty::F32, Ty::F64, Ty::V128];
pub const POINTERS: [&str; 3] = ["$p", "$q", "$out"];

fn parameters(ty: Ty) -> &'static [&'static str] {
    match ty {
        Ty::I32 => &["$x"],
        Ty::I64 => &["$y"],
        Ty::F32 => &["$f"],
        Ty::F64 => &["$d"],
        Ty::V128 => &["$a", "$b", "$c"],
    }
}

#[derive(Clone)]
pub struct Local(String);

impl Local {
    pub fn named(name: &str) -> Local {
        Local(name.into())
    }

    fn pooled(ty: Ty, index: usize) -> Local {
        Local(format!("${}_{index}", type_name(ty)))
    }

    pub fn get(&self) -> Text {
        text!("(local.get {})", self.0)
    }

    pub fn set(&self, value: &Text) -> Text {
        text!("(local.set {} {value})", self.0)
    }

    pub fn tee(&self, value: &Text) -> Text {
        text!("(local.tee {} {value})", self.0)
    }
}

/// For each type.
#[derive(Default)]
pub struct Locals {
    in_use: [Cell<usize>; 5],
    declared: [Cell<usize>; 5],
    /// Of the address type. Only their own loop writes them, so that it ends.
    counters: Cell<usize>,
}

impl Generator {
    pub fn parameter_list(&self) -> Text {
        let addresses = POINTERS.iter().chain(&["$n"]).map(|name| (name, self.setting.address));
        let values = TYPES.into_iter().flat_map(|ty| parameters(ty).iter().map(move |name| (name, ty)));
        addresses.chain(values).map(|(name, ty)| text!("(param {name} {})", type_name(ty))).collect()
    }

    pub fn declarations(&self) -> Text {
        let pool = |ty| (0..self.locals.declared[ty as usize].get()).map(move |index| (Local::pooled(ty, index), ty));
        let counters = (0..self.locals.counters.get()).map(|index| (Local(format!("$i{index}")), self.setting.address));
        let all = TYPES.into_iter().flat_map(pool).chain(counters);
        all.map(|(local, ty)| text!("(local {} {})", local.0, type_name(ty))).collect()
    }

    pub fn counter(&self) -> Local {
        Local(format!("$i{}", self.locals.counters.replace(self.locals.counters.get() + 1)))
    }

    pub fn parameter(&self, ty: Ty) -> Local {
        Local::named(self.choice.pick(parameters(ty)))
    }

    /// A parameter, or a local that holds whatever was last put in it.
    pub fn any_local(&self, ty: Ty) -> Local {
        let (declared, parameter) = (self.locals.declared[ty as usize].get(), self.parameter(ty));
        let index = self.choice.below(12);
        if index < declared.min(5) { Local::pooled(ty, index) } else { parameter }
    }

    /// The local that the next shape will be lent.
    pub fn next_local(&self, ty: Ty) -> Local {
        let (index, declared) = (self.locals.in_use[ty as usize].get(), &self.locals.declared[ty as usize]);
        declared.set(declared.get().max(index + 1));
        Local::pooled(ty, index)
    }

    /// Lends `body` a local that no enclosing shape is using, unless it slips.
    pub fn with_local(&self, ty: Ty, body: impl FnOnce(&Local) -> Text) -> Text {
        let (free, in_use) = (self.next_local(ty), &self.locals.in_use[ty as usize]);
        let index = in_use.replace(in_use.get() + 1);
        let text = body(&if self.slips() { Local::pooled(ty, self.noise.below(index + 1)) } else { free });
        in_use.set(index);
        text
    }

    /// Lets `body` read `value` many times.
    pub fn share(&self, ty: Ty, value: Text, body: impl FnOnce(&Text) -> Text) -> Text {
        // A constant or a parameter needs no local. Those of the pool have a `_`, and may be overwritten.
        if value.0.matches('(').nth(1).is_none() && !value.0.contains('_') {
            return body(&value);
        }
        self.with_local(ty, |local| {
            let read = local.get();
            let body = body(&read);
            match body.0.split_once(&read.0) {
                // Any earlier assignment or branch might get between the value and its readers.
                Some((before, after)) if self.noise.flip() && (is_straight(before) || self.slips()) => {
                    text!("{before}{}{after}", local.tee(&value))
                }
                _ => text!("{}{body}", local.set(&value)),
            }
        })
    }

    pub fn share_vector(&self, value: Text, body: impl FnOnce(&Text) -> Text) -> Text {
        self.share(Ty::V128, value, body)
    }

    /// Lets `body` read `count` new vectors many times.
    pub fn share_vectors(&self, count: usize, make: &dyn Fn() -> Text, body: &dyn Fn(&[Text]) -> Text) -> Text {
        if count == 0 {
            return body(&[]);
        }
        self.share_vector(make(), |first| {
            self.share_vectors(count - 1, make, &|rest| body(&[std::slice::from_ref(first), rest].concat()))
        })
    }
}

fn is_straight(code: &str) -> bool {
    !["local.set", "local.tee", "(if", "(block", "(loop"].iter().any(|word| code.contains(word))
}
