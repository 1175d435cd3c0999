//! Makes text from a module safe to print.

/// `text` with line breaks, terminal escapes, direction marks and all else that is not printable spelled out.
pub fn inert(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '"' | '\'' | '\\' => out.push(letter),
            _ => out.extend(letter.escape_debug()),
        }
    }
    out
}
