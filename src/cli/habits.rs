//! Flags that people bring from wasm-opt. clap would read `-osm FILE` as `-o sm FILE`.

use std::ffi::OsString;

use clap::Command;
use clap::error::ErrorKind;

/// wasm-opt's short forms of the flags that we share with it.
const SHARED: [(&str, &str); 3] =
    [("-ism", "--input-source-map"), ("-osm", "--output-source-map"), ("-osu", "--output-source-map-url")];

/// Why one of wasm-opt's other flags is of no use here.
fn needless(flag: &str) -> Option<&'static str> {
    const LEVELS: [&str; 4] = ["-ol", "--optimize-level", "-s", "--shrink-level"];
    const FEATURES: [&str; 5] = ["-all", "--all-features", "-mvp", "--mvp-features", "--detect-features"];
    if flag.starts_with("-O") || LEVELS.contains(&flag) {
        Some("there are no levels, and every rewrite that gains is made")
    } else if FEATURES.contains(&flag) || flag.starts_with("--enable-") || flag.starts_with("--disable-") {
        Some("features are taken from the module, and the output needs no others")
    } else {
        (flag == "-ocimfs").then_some("no function is inlined")
    }
}

/// `arguments` as `command` takes them.
pub fn translated(mut arguments: Vec<OsString>, command: &mut Command) -> Result<Vec<OsString>, clap::Error> {
    for argument in arguments.iter_mut().skip(1).take_while(|argument| *argument != "--") {
        let text = argument.to_string_lossy().into_owned();
        let (flag, value) = text.split_at(text.find('=').unwrap_or(text.len()));
        let is_ours = |name: &str| command.get_arguments().any(|ours| ours.get_long() == Some(name));
        if let Some((_, long)) = SHARED.iter().find(|(short, _)| *short == flag) {
            *argument = format!("{long}{value}").into();
        } else if let Some(reason) = needless(flag).filter(|_| !flag.strip_prefix("--").is_some_and(is_ours)) {
            let message = format!("{flag:?} is a flag of wasm-opt, and is not needed here: {reason}");
            return Err(command.error(ErrorKind::UnknownArgument, message));
        }
    }
    Ok(arguments)
}
