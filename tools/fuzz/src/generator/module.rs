//! A module of many independent functions, and what they share.

use test_support::differential::Seed;
use wasm_simd_opt::ir::Ty;

use super::Generator;
use super::chance::Chance;
use super::control::results;
use super::locals::TYPES;
use super::text::{Text, constant, type_name};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exceptions {
    Tables,
    Legacy,
}

/// What holds for all functions of a module.
#[derive(Clone, Copy)]
pub struct Setting {
    pub address: Ty,
    pub has_second_memory: bool,
    pub exceptions: Exceptions,
    limits: &'static str,
    /// Without the map itself, only rewrites that move no code are allowed.
    links_source_map: bool,
}

impl Setting {
    pub fn of(seed: Seed) -> Setting {
        let usual = Setting {
            address: Ty::I32,
            has_second_memory: false,
            exceptions: Exceptions::Tables,
            limits: "1",
            links_source_map: false,
        };
        match seed.0 % 12 {
            0 | 1 => Setting { limits: "1 1", ..usual },
            2 => Setting { limits: "1 65535", ..usual },
            3 => Setting { limits: "1 65536", ..usual },
            4 => Setting { limits: "1 4 shared", ..usual },
            5 => Setting { address: Ty::I64, ..usual },
            6 => Setting { has_second_memory: true, limits: "1 2", ..usual },
            7 => Setting { exceptions: Exceptions::Legacy, ..usual },
            8 if seed.0 % 48 == 8 => Setting { links_source_map: true, ..usual },
            _ => usual,
        }
    }

    /// The same, for code that throws nothing and so need not run on Node.
    pub fn without_legacy_exceptions(self) -> Setting {
        Setting { exceptions: Exceptions::Tables, ..self }
    }

    pub fn memories(self) -> Text {
        let second = if self.has_second_memory { "(memory $second 1 1)" } else { "" };
        text!("(memory {} {}){second}", type_name(self.address), self.limits)
    }

    /// Whether the functions themselves must keep the bits of computed NaNs from showing.
    pub fn hides_nans(self) -> bool {
        self.exceptions == Exceptions::Legacy
    }
}

/// The text of a module with `count` exported functions, one to a line.
pub fn module(seed: Seed, count: usize) -> String {
    let (setting, seeds) = (Setting::of(seed), Chance::new(seed.0));
    let function = |index| text!("(func (export \"f{index}\") {})\n", Generator::new(setting, &seeds).function());
    format!("(module\n{}\n{})", surroundings(setting), (0..count).map(function).collect::<Text>())
}

fn surroundings(setting: Setting) -> Text {
    let (address, memories) = (type_name(setting.address), setting.memories());
    let global = |ty| text!("(global ${0} (mut {0}) {1})", type_name(ty), constant(ty, 0x4142_4344));
    let globals: Text = TYPES.into_iter().map(global).collect();
    let map = if setting.links_source_map { r#"(@custom "sourceMappingURL" "\01m")"# } else { "" };
    // A `try` is what sends a module to Node.
    let marker = if setting.exceptions == Exceptions::Legacy { "(func try end)" } else { "" };
    text!(
        "{memories}{globals}(tag $error (param v128)){marker}{map}
        (func $throw_if (param v128 i32) (if (local.get 1) (then (throw $error (local.get 0)))))
        (func $overwrite (param {address} v128) (v128.store (local.get 0) (local.get 1)))
        (func $pair (param v128) (result v128 i32) (local.get 0) (global.get $i32))
        (func $note (param {address})
          (global.set ${address} ({address}.add ({address}.rotl (global.get ${address}) ({address}.const 7)) (local.get 0))))"
    )
}

impl Generator {
    fn function(&self) -> Text {
        let types =
            self.choice.pick::<&[Ty]>(&[&[Ty::V128], &[Ty::V128], &[Ty::V128], &[Ty::I32], &[], &[Ty::V128, Ty::I32]]);
        let body = self.block(types, |_| match self.choice.below(8) {
            0 | 1 => {
                let counted =
                    if self.choice.one_in(6) { self.repeat(&|| self.counted_loop()) } else { self.counted_loop() };
                text!("{counted}{}", types.iter().map(|&ty| self.leaf(ty)).collect::<Text>())
            }
            2..5 if !types.is_empty() => self.values(types),
            _ => text!("{}{}", self.statements(), self.values(types)),
        });
        let nan_holders = if self.setting.hides_nans() {
            "(local $nan_f32 f32)(local $nan_f64 f64)(local $nan_v128 v128)"
        } else {
            ""
        };
        text!("{}{}{}{nan_holders}{body}", self.parameter_list(), results(types), self.declarations())
    }
}
