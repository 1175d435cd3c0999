//! The list of rules. A rule proposes a value that equals the root in its demanded bits. It need not
//! ask whether that is a gain, or whether wasm has the instructions: the sweep does. Of two rules
//! that gain as much, the earlier wins.

mod arithmetic;
mod clamps;
mod constants;
mod floats;
mod folds;
mod identities;
mod lane_tests;
mod loads;
mod logic;
mod masks;
mod reductions;
mod selects;
mod shuffles;
mod stores;
mod sums;
mod tables;
mod vectorize;

use crate::engine::opcode::Opcode::*;
use crate::engine::opcode::{Roots, scalar, vector};
use crate::engine::rule::{REFILL, Rule, on_expr, on_node};
use crate::report::Pass;

/// The vectors that may only move bytes about: see `Cx::root_bytes`.
const NETWORKS: Roots = vector(&[Move, Splat, NarrowLoad, Logic, Shift, Sum, Compare]);
const ASSOCIATIVE: Roots = vector(&[Sum, Product, Extreme, Logic]);
const COMPUTATIONS: Roots = ASSOCIATIVE
    .and(vector(&[OtherInt, Float, Shift, Compare, Convert, Select, Splat, Move, Pairwise]))
    .and(scalar(&[Extract, LaneTest]));
const NEUTRAL: Roots = ASSOCIATIVE.and(vector(&[OtherInt, Shift])).and(scalar(&[Sum, Product, Logic, Shift]));
const FOLDS: Roots = ASSOCIATIVE.and(scalar(&[Extract, Sum, Product, Logic, Select]));
const LANE_READS: Roots = scalar(&[Extract, Convert, Sum, Logic, Shift]);

pub static RULES: &[Rule] = &[
    on_expr(Pass::Arithmetic, "fold-constant", COMPUTATIONS, identities::fold),
    on_expr(Pass::Arithmetic, "drop-operation", NEUTRAL, identities::drop_operation),
    on_expr(Pass::Arithmetic, "cancel", vector(&[Compare, Sum, OtherInt]), identities::cancel),
    on_expr(Pass::Arithmetic, "combine-constants", ASSOCIATIVE, identities::combine_constants),
    on_expr(Pass::Arithmetic, "combine-shifts", vector(&[Shift]), identities::combine_shifts),
    on_expr(Pass::Constants, "hoist", vector(&[Const, Splat]), constants::hoist),
    on_expr(Pass::Shuffles, REFILL, vector(&[Move]), shuffles::refill),
    on_node(Pass::Shuffles, "recompose", NETWORKS, shuffles::recompose),
    on_node(Pass::Shuffles, "extract-at-source", LANE_READS, shuffles::extract_at_source),
    on_node(Pass::Shuffles, "store-at-source", scalar(&[NarrowStore]), shuffles::store_at_source),
    on_node(Pass::Loads, "merge-loads", NETWORKS, loads::merge),
    on_node(Pass::Loads, "gather-into-zero", NETWORKS, loads::gather_into_zero),
    on_node(Pass::Loads, "look-up-table", NETWORKS, tables::look_up),
    on_node(Pass::Loads, "merge-stores", scalar(&[NarrowStore]), stores::merge),
    on_node(Pass::Reductions, "ladder", FOLDS, reductions::ladder),
    on_node(Pass::Reductions, "pair-up-sum", vector(&[Sum]), sums::pair_up).late(),
    on_expr(Pass::Reductions, "add-before-widening", vector(&[Sum]), sums::add_before_widening),
    on_node(Pass::Reductions, "fold-narrow", vector(&[Extreme, Logic]), folds::fold_narrow).late(),
    on_expr(Pass::Masks, "bitmask", scalar(&[Logic, Sum]), lane_tests::bitmask),
    on_expr(Pass::Masks, "any-or-all", scalar(&[Compare, Logic, Extract]), lane_tests::any_or_all),
    on_expr(Pass::Masks, "test-directly", scalar(&[LaneTest]), lane_tests::test_directly),
    on_node(Pass::Masks, "simplify-logic", vector(&[Logic]), logic::simplify),
    on_expr(Pass::Masks, "cheaper-comparison", vector(&[Compare]), masks::cheaper_comparison).late(),
    on_expr(Pass::Masks, "invert-comparison", vector(&[Logic]), masks::invert).late(),
    on_expr(Pass::Masks, "join-signs", vector(&[Logic]), masks::join_signs),
    on_node(Pass::Masks, "skip-mask-conversion", vector(&[Compare, Shift]), masks::skip_conversion),
    on_expr(Pass::Masks, "count-by-subtracting", vector(&[Sum]), masks::count_by_subtracting),
    on_expr(Pass::Masks, "select-to-extreme", vector(&[Logic]), selects::extreme),
    on_expr(Pass::Masks, "select-to-abs", vector(&[Logic]), selects::absolute),
    on_expr(Pass::Masks, "logic-to-abs", vector(&[Extreme, Sum, Logic]), selects::absolute_by_logic),
    on_expr(Pass::Masks, "mask-the-difference", vector(&[Logic]), selects::mask_the_difference).late(),
    on_expr(Pass::Masks, "select-after-branches", vector(&[Logic]), selects::after_branches),
    on_node(Pass::Saturation, "clamp-by-masks", vector(&[Logic]), clamps::clamp_by_masks),
    on_expr(Pass::Saturation, "clamp-after-truncation", vector(&[Convert]), floats::clamp_after_truncation),
    on_expr(Pass::Saturation, "drop-conversion-guard", vector(&[Logic]), floats::needless_guard),
    on_node(Pass::Saturation, "saturate", NETWORKS, vectorize::clamps),
    on_node(Pass::Vectorize, "vectorize", NETWORKS, vectorize::scalars),
    on_node(Pass::Vectorize, "repack", NETWORKS, vectorize::vectors),
    on_expr(Pass::Arithmetic, "shorten-recurrence", ASSOCIATIVE, arithmetic::shorten_recurrence).late(),
    on_expr(Pass::Arithmetic, "multiply-by-shifting", vector(&[Product]), arithmetic::multiply_by_shifting),
    on_node(Pass::Arithmetic, "narrow-product", vector(&[Product]), arithmetic::narrow_product).late(),
    on_expr(Pass::Arithmetic, "split-product", vector(&[Product]), arithmetic::split_product).late(),
    on_expr(Pass::Arithmetic, "logical-shift", vector(&[Shift]), arithmetic::logical_shift),
    on_expr(Pass::Arithmetic, "byte-shift", vector(&[Shift]), arithmetic::byte_shift).late(),
    on_expr(Pass::Arithmetic, "signed-byte-shift", vector(&[Shift]), arithmetic::signed_byte_shift).late(),
    on_node(Pass::Arithmetic, "wrapping-q15", NETWORKS, arithmetic::wrapping_q15),
    on_expr(Pass::Arithmetic, "signed-pairs", vector(&[Pairwise]), arithmetic::signed_pairs),
    on_expr(Pass::Arithmetic, "signed-conversion", vector(&[Convert]), floats::signed_conversion),
    on_expr(Pass::Arithmetic, "signed-truncation", vector(&[Convert, Extreme]), floats::signed_truncation),
    on_expr(Pass::Arithmetic, "truncation-by-bias", vector(&[Convert]), floats::truncation_by_bias),
    on_expr(Pass::Arithmetic, "pseudo-extreme", vector(&[Float]), floats::pseudo_extreme),
];
