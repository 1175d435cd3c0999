//! Arguments, files and what is printed, around the library's calls.

mod arguments;
mod gains;
mod growth;
mod habits;
mod input;
mod json;
mod meter;
mod output;
mod sizes;
mod summary;
mod system;
mod table;

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use wasm_simd_opt::{
    DebugFile, Link, Optimized, Options, Profile, Symbols, Unusable, explain, inert, optimize, to_text,
};

use arguments::{Arguments, Format, Stream};
use input::Input;
use meter::Meter;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Done = 0,
    Failed = 1,
    WrongArguments = 2,
    CouldImprove = 3,
}

pub fn main() -> ExitCode {
    system::run(|words| match Arguments::of(words) {
        Ok(arguments) => run(&arguments).unwrap_or_else(failed),
        Err(usage) => {
            let _ = system::print_usage(&usage);
            if usage.use_stderr() { Status::WrongArguments } else { Status::Done }
        }
    })
}

fn failed(error: anyhow::Error) -> Status {
    let message = format!("{error:#}");
    // An error in text input quotes its place on further lines. In any other, a line break is the module's.
    let lines: Vec<_> = if error.is::<wat::Error>() { message.lines().collect() } else { vec![&message] };
    note(&format!("error: {}\n", lines.into_iter().map(inert).collect::<Vec<_>>().join("\n")));
    Status::Failed
}

/// A closed stderr is no reason to fail, and leaves no way to say so.
fn note(text: &str) {
    let _ = system::write_stderr(text.as_bytes());
}

/// A bad input does not keep the others from being done.
fn run(arguments: &Arguments) -> Result<Status> {
    let mut options = options(arguments)?;
    let statuses: Vec<_> =
        arguments.inputs.iter().map(|input| run_on(input, arguments, &mut options).unwrap_or_else(failed)).collect();
    let worst = [Status::Failed, Status::CouldImprove].into_iter().find(|status| statuses.contains(status));
    Ok(worst.unwrap_or(Status::Done))
}

fn run_on(input: &Stream, arguments: &Arguments, options: &mut Options) -> Result<Status> {
    let destination = arguments.destination(input);
    ensure!(
        destination != Some(&Stream::Standard) || arguments.emit_text || !system::stdout_is_terminal(),
        "a binary module is not written to a terminal: pass -o FILE, or -S for text"
    );
    let in_input = || input.name("<stdin>");
    let Input { bytes, was_text } = input::read_module(input).with_context(in_input)?;
    ensure!(!(was_text && arguments.in_place), "{}: --in-place would lose this text: pass -o FILE", in_input());
    options.progress = (!arguments.quiet && system::stderr_is_terminal()).then(|| Arc::new(Meter::start()) as _);
    let optimized = optimize(&bytes, options);
    // Dropping the meter clears its line.
    options.progress = None;
    let optimized = optimized.map_err(|error| naming_files(error, arguments)).with_context(in_input)?;

    let mut printed = Vec::new();
    if !arguments.explain.is_empty() {
        printed.push(explain(&bytes, options, &arguments.explain).with_context(in_input)?);
    }
    if let Some(format) = arguments.report {
        let symbols = Symbols::of_each(&bytes, options)?;
        let gzipped = sizes::gzipped(&bytes, &optimized.module)?;
        printed.push(match format {
            Format::Table => table::render(&optimized.report, gzipped, &symbols, options.targets)?,
            Format::Json => json::render(&optimized.report, gzipped, &symbols, options.targets)?,
        });
    }
    if let Some(destination) = destination {
        write(arguments, destination, &optimized)?;
    }
    output::print(printed.join("\n").as_bytes())?;
    if !arguments.quiet {
        note(&summary::render(&in_input(), &optimized.report, destination.is_some()));
    }
    note(&summary::warnings(&optimized.report));
    let could_improve = arguments.check && !optimized.report.changed.is_empty();
    Ok(if could_improve { Status::CouldImprove } else { Status::Done })
}

/// The library does not know the names of the files.
fn naming_files(error: anyhow::Error, arguments: &Arguments) -> anyhow::Error {
    let Some(&unusable) = error.downcast_ref::<Unusable>() else { return error };
    let [source_map, dwarf] = arguments.debug_files();
    let paths: Vec<&Path> = match unusable {
        Unusable::SourceMap => source_map.input.into_iter().collect(),
        Unusable::SeparateDwarf => dwarf.input.into_iter().collect(),
        Unusable::Profiles => arguments.profile.iter().map(|path| &**path).collect(),
    };
    let names: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
    let causes: Vec<_> = error.chain().skip(1).map(ToString::to_string).collect();
    anyhow!("{unusable} {}: {}", names.join(", "), causes.join(": "))
}

fn read_profile(path: &Path) -> Result<Profile> {
    let read = || Profile::parse(&system::read(path)?);
    read().with_context(|| path.display().to_string())
}

fn options(arguments: &Arguments) -> Result<Options> {
    let [source_map, separate_dwarf] = arguments.debug_files().map(|paths| {
        let read = |input: &Path| {
            let contents = system::read(input).with_context(|| input.display().to_string())?;
            // Under its old name, the module would lead debuggers to the old file.
            let new_name = paths.output.and_then(Path::file_name).filter(|&name| Some(name) != input.file_name());
            let link = match (paths.url, new_name) {
                (Some(url), _) => Link::Url(url.to_owned()),
                (None, Some(name)) => Link::FileName(name.to_string_lossy().into_owned()),
                (None, None) => Link::Keep,
            };
            anyhow::Ok(DebugFile { contents, link })
        };
        paths.input.map(read).transpose()
    });
    Ok(Options {
        targets: arguments.target,
        skip: arguments.skip.clone(),
        only: arguments.only.clone(),
        enable_simd: arguments.enable_simd,
        max_growth: arguments.max_growth.and_then(|growth| growth.bytes),
        max_growth_share: arguments.max_growth.and_then(|growth| growth.share),
        profiles: arguments.profile.iter().map(|path| read_profile(path)).collect::<Result<_>>()?,
        source_map: source_map?,
        separate_dwarf: separate_dwarf?,
        // Text has no offsets, and assembling it gives others.
        drop_debug_info: arguments.drop_debug_info || arguments.emit_text,
        progress: None,
    })
}

fn write(arguments: &Arguments, destination: &Stream, optimized: &Optimized) -> Result<()> {
    let text = arguments.emit_text.then(|| to_text(&optimized.module)).transpose()?;
    let module = text.as_ref().map_or(&optimized.module[..], String::as_bytes);
    let debug_files = arguments.debug_files().into_iter().zip([&optimized.source_map, &optimized.separate_dwarf]);
    let mut files: Vec<_> = debug_files.filter_map(|(paths, contents)| paths.output.zip(contents.as_deref())).collect();
    match destination {
        Stream::File(path) => files.push((path, module)),
        Stream::Standard => output::print(module)?,
    }
    output::write_files(&files)
}
