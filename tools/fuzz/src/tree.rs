//! The text format as nested lists.

use std::fmt;

const LINE_WIDTH: usize = 118;

#[derive(Clone, PartialEq, Eq)]
pub enum Tree {
    Word(String),
    List(Vec<Tree>),
}

impl Tree {
    /// For balanced text without comments, and without spaces or brackets in strings.
    pub fn parse(text: &str) -> Tree {
        let mut open = vec![Vec::new()];
        for word in text.replace('(', " ( ").replace(')', " ) ").split_whitespace() {
            let finished = match word {
                "(" => {
                    open.push(Vec::new());
                    continue;
                }
                ")" => Tree::List(open.pop().unwrap_or_default()),
                _ => Tree::Word(word.into()),
            };
            open.last_mut().expect("brackets are balanced").push(finished);
        }
        open.remove(0).remove(0)
    }

    pub fn children(&self) -> &[Tree] {
        if let Tree::List(children) = self { children } else { &[] }
    }

    pub fn is_list(&self) -> bool {
        matches!(self, Tree::List(_))
    }

    pub fn size(&self) -> usize {
        1 + self.children().iter().map(Tree::size).sum::<usize>()
    }

    /// A copy in which the children in `range`, of the list at `path`, are replaced.
    pub fn spliced(&self, path: &[usize], range: std::ops::Range<usize>, replacement: &[Tree]) -> Tree {
        let children = self.children();
        Tree::List(match *path {
            [] => [&children[..range.start], replacement, &children[range.end..]].concat(),
            [next, ref rest @ ..] => {
                [&children[..next], &[children[next].spliced(rest, range, replacement)], &children[next + 1..]].concat()
            }
        })
    }

    pub fn at(&self, path: &[usize]) -> &Tree {
        path.iter().fold(self, |tree, &index| &tree.children()[index])
    }

    pub fn indented(&self, indent: usize) -> String {
        let flat = self.to_string();
        if indent + flat.len() <= LINE_WIDTH || !self.is_list() {
            return flat;
        }
        let mut text = String::from("(");
        for (index, child) in self.children().iter().enumerate() {
            let is_declaration = matches!(child.children(), [Tree::Word(word), ..] if ["export", "param", "result", "local"].contains(&&word[..]));
            let separator = match child.is_list() && !is_declaration {
                true => format!("\n{:1$}", "", indent + 2),
                false => " ".repeat(index.min(1)),
            };
            text += &(separator + &child.indented(indent + 2));
        }
        text + ")"
    }
}

impl fmt::Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let children = match self {
            Tree::Word(word) => return f.write_str(word),
            Tree::List(children) => children,
        };
        f.write_str("(")?;
        for (index, child) in children.iter().enumerate() {
            write!(f, "{}{child}", if index == 0 { "" } else { " " })?;
        }
        f.write_str(")")
    }
}
