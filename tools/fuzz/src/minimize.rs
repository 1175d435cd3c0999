//! Shrinks a module's text for as long as it keeps a property.

use crate::tree::Tree;

/// What may stand in for an expression. Validation tells which has the right type.
const STAND_INS: &str = "((local.get $a) (local.get $b) (local.get $x) (local.get $y) (local.get $f) (local.get $d) (local.get $p) (local.get $buffer0))";

/// `holds` sees only valid modules.
pub fn minimize(mut module: Tree, holds: &dyn Fn(&[u8]) -> bool) -> Tree {
    let is_good = |tree: &Tree| {
        wat::parse_str(tree.to_string())
            .is_ok_and(|bytes| wasm_simd_opt::load::Module::parse(&bytes).is_ok() && holds(&bytes))
    };
    loop {
        let size = module.size();
        shrink_list(&mut module, &mut Vec::new(), &is_good);
        if module.size() == size {
            return module;
        }
    }
}

fn shrink_list(module: &mut Tree, path: &mut Vec<usize>, is_good: &dyn Fn(&Tree) -> bool) {
    let length = |module: &Tree, path: &[usize]| module.at(path).children().len();
    // Long runs first, which finds one function among many quickly.
    let mut run = length(module, path).next_power_of_two() / 2;
    while run > 0 {
        let mut end = length(module, path);
        while end > run {
            let has_list = module.at(path).children()[end - run..end].iter().any(Tree::is_list);
            match has_list.then(|| module.spliced(path, end - run..end, &[])).filter(is_good) {
                Some(smaller) => (*module, end) = (smaller, end - run),
                None => end -= run.div_ceil(2),
            }
        }
        run /= 2;
    }
    let mut index = 0;
    while let Some(child) = module.at(path).children().get(index).cloned() {
        let replaced = replacements(&child).into_iter().map(|trees| module.spliced(path, index..index + 1, &trees));
        if let Some(smaller) = replaced.take_while(|_| !path.is_empty()).find(is_good) {
            *module = smaller;
            continue;
        }
        path.push(index);
        shrink_list(module, path, is_good);
        path.pop();
        index += 1;
    }
}

/// Smaller things to put in the place of `tree`.
fn replacements(tree: &Tree) -> Vec<Vec<Tree>> {
    let lists = |tree: &Tree| tree.children().iter().filter(|child| child.is_list()).cloned().collect::<Vec<_>>();
    let parts = lists(tree);
    let mut found: Vec<_> = lists(&Tree::parse(STAND_INS)).into_iter().map(|leaf| vec![leaf]).collect();
    found.extend(parts.iter().map(|part| vec![part.clone()]));
    found.extend(parts.iter().map(lists).filter(|inner| !inner.is_empty()));
    found.extend([parts.clone(), parts.iter().skip(1).cloned().collect()].into_iter().filter(|parts| parts.len() > 1));
    found.retain(|trees| trees.iter().map(Tree::size).sum::<usize>() < tree.size());
    found
}
