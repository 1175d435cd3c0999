//! The list of rules. A rule proposes a value that equals the root in its demanded bits. It need not
//! ask whether that is a gain, or whether wasm has the instructions: the sweep does. Of two rules
//! that gain as much, the earlier wins.

mod arithmetic;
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
mod vectorize;

use crate::engine::rule::{REFILL, Rule, on_expr, on_node};
use crate::report::Pass;

/// What reports call the one rewrite that is no rule: see `loops`.
pub const WIDEN_LOOP: &str = "widen-loop";

pub static RULES: &[Rule] = &[
    on_expr(Pass::Arithmetic, "fold-constant", identities::fold),
    on_expr(Pass::Arithmetic, "drop-operation", identities::drop_operation),
    on_expr(Pass::Arithmetic, "cancel", identities::cancel),
    on_expr(Pass::Arithmetic, "combine-constants", identities::combine_constants),
    on_expr(Pass::Arithmetic, "combine-shifts", identities::combine_shifts),
    on_expr(Pass::Constants, "hoist", constants::hoist),
    on_expr(Pass::Shuffles, REFILL, shuffles::refill),
    on_node(Pass::Shuffles, "recompose", shuffles::recompose),
    on_node(Pass::Shuffles, "extract-at-source", shuffles::extract_at_source),
    on_node(Pass::Shuffles, "store-at-source", shuffles::store_at_source),
    on_node(Pass::Loads, "merge-loads", loads::merge),
    on_node(Pass::Loads, "gather-into-zero", loads::gather_into_zero),
    on_node(Pass::Loads, "merge-stores", stores::merge),
    on_node(Pass::Reductions, "ladder", reductions::ladder),
    on_node(Pass::Reductions, "pair-up-sum", sums::pair_up).late(),
    on_expr(Pass::Reductions, "add-before-widening", sums::add_before_widening),
    on_node(Pass::Reductions, "fold-narrow", folds::fold_narrow).late(),
    on_expr(Pass::Masks, "bitmask", lane_tests::bitmask),
    on_expr(Pass::Masks, "any-or-all", lane_tests::any_or_all),
    on_expr(Pass::Masks, "test-directly", lane_tests::test_directly),
    on_node(Pass::Masks, "simplify-logic", logic::simplify),
    on_expr(Pass::Masks, "cheaper-comparison", masks::cheaper_comparison).late(),
    on_expr(Pass::Masks, "invert-comparison", masks::invert).late(),
    on_node(Pass::Masks, "skip-mask-conversion", masks::skip_conversion),
    on_expr(Pass::Masks, "count-by-subtracting", masks::count_by_subtracting),
    on_expr(Pass::Masks, "select-to-extreme", selects::extreme),
    on_expr(Pass::Masks, "select-to-abs", selects::absolute),
    on_expr(Pass::Masks, "logic-to-abs", selects::absolute_by_logic),
    on_expr(Pass::Masks, "mask-the-difference", selects::mask_the_difference).late(),
    on_expr(Pass::Masks, "select-after-branches", selects::after_branches),
    on_node(Pass::Saturation, "saturate", vectorize::clamps),
    on_node(Pass::Vectorize, "vectorize", vectorize::scalars),
    on_node(Pass::Vectorize, "repack", vectorize::vectors),
    on_expr(Pass::Arithmetic, "shorten-recurrence", arithmetic::shorten_recurrence).late(),
    on_expr(Pass::Arithmetic, "multiply-by-shifting", arithmetic::multiply_by_shifting),
    on_node(Pass::Arithmetic, "narrow-product", arithmetic::narrow_product).late(),
    on_expr(Pass::Arithmetic, "split-product", arithmetic::split_product).late(),
    on_expr(Pass::Arithmetic, "logical-shift", arithmetic::logical_shift),
    on_expr(Pass::Arithmetic, "byte-shift", arithmetic::byte_shift).late(),
    on_expr(Pass::Arithmetic, "signed-pairs", arithmetic::signed_pairs),
    on_expr(Pass::Arithmetic, "signed-conversion", floats::signed_conversion),
    on_expr(Pass::Arithmetic, "signed-truncation", floats::signed_truncation),
    on_expr(Pass::Arithmetic, "truncation-by-bias", floats::truncation_by_bias),
    on_expr(Pass::Arithmetic, "pseudo-extreme", floats::pseudo_extreme),
];
