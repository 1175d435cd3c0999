//! The command line. Doc comments here are its help.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, ValueEnum};
use wasm_simd_opt::{Pass, Selector, Targets};

use super::growth::Growth;
use super::habits;
use super::output::Place;

const EXAMPLES: &str = "\
Examples:
  wasm-simd-opt app.wasm -o app.wasm          Optimize in place, after wasm-opt
  wasm-simd-opt --in-place dist/*.wasm        The same for several files
  wasm-simd-opt app.wasm --report             See what would gain, and write nothing
  wasm-simd-opt app.wasm --explain blur_row   See what becomes of one function
  wasm-simd-opt app.wasm --check              Fail in CI if the step was left out
  wasm-simd-opt app.wasm -o app.wasm --profile job.cpuprofile
  wasm-simd-opt app.wasm -o app.wasm --input-source-map app.wasm.map --output-source-map app.wasm.map

Exit status:
  0 done, 1 error, 2 wrong arguments, 3 --check found something to improve";

const REWRITES: &str = "Rewrites";
const REPORTS: &str = "Reports";
const DEBUG_INFO: &str = "Debug info";

/// Makes linked WebAssembly SIMD modules run faster
#[derive(Parser)]
#[command(version, after_help = EXAMPLES, arg_required_else_help = true)]
pub struct Arguments {
    /// A module or component, binary or text; - for stdin. With --in-place or --check, there may be several
    #[arg(value_name = "INPUT", required = true)]
    pub inputs: Vec<Stream>,

    /// Where to write; may be the input. Default: stdout, or nowhere with --check, --report or --explain
    #[arg(short, long, value_name = "FILE")]
    output: Option<Stream>,

    /// Replace each input, whole or not at all
    #[arg(long, conflicts_with_all = ["output", "emit_text", "check"])]
    pub in_place: bool,

    /// Write the text format, without DWARF or links to debug files
    #[arg(short = 'S', long, conflicts_with_all = ["output_source_map", "output_dwarf"])]
    pub emit_text: bool,

    /// Print no summary, only warnings and errors
    #[arg(short, long)]
    pub quiet: bool,

    /// Engines and CPUs to optimize for: any of v8, spidermonkey, jsc, wasmtime, x64, arm64
    #[arg(long, value_name = "LIST", default_value = "all", help_heading = REWRITES)]
    pub target: Targets,

    /// Leave out these passes
    #[arg(long, value_name = "PASS", value_delimiter = ',', help_heading = REWRITES)]
    pub skip: Vec<Pass>,

    /// Work only on this function: a name, an index, or a range such as 100-199. May be repeated
    #[arg(long, value_name = "FUNCTION", help_heading = REWRITES)]
    pub only: Vec<Selector>,

    /// Let a module that has no SIMD get some; it then needs an engine with SIMD
    #[arg(long, help_heading = REWRITES)]
    pub enable_simd: bool,

    /// How much checked copies may make the module grow: bytes, a percentage, or both, as in 0.5%+256 [default: 4%, plus the
    /// smaller of its size and 32 KiB]
    #[arg(long, value_name = "SIZE", help_heading = REWRITES)]
    pub max_growth: Option<Growth>,

    /// A .cpuprofile or Chrome trace: spend the growth where the time goes. May be repeated
    #[arg(long, value_name = "FILE", help_heading = REWRITES)]
    pub profile: Vec<PathBuf>,

    /// Write nothing, and exit with 3 if the module could be improved
    #[arg(long, conflicts_with_all = ["output", "emit_text"], help_heading = REPORTS)]
    pub check: bool,

    /// Print the rewrites by kind, and the functions that gained most
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true, default_missing_value = "table")]
    #[arg(help_heading = REPORTS)]
    pub report: Option<Format>,

    /// Print what became of this function's loops, each rewrite, and the slow SIMD code that stayed. May be repeated
    #[arg(long, value_name = "FUNCTION", help_heading = REPORTS)]
    pub explain: Vec<Selector>,

    /// Accepted as wasm-opt takes it; debug info is kept by default
    #[arg(short = 'g', long, conflicts_with = "drop_debug_info", help_heading = DEBUG_INFO)]
    debuginfo: bool,

    /// Remove DWARF, and links to debug files that were not given. Names stay
    #[arg(long, help_heading = DEBUG_INFO)]
    pub drop_debug_info: bool,

    /// The module's source map. Also -ism
    #[arg(long, value_name = "FILE", help_heading = DEBUG_INFO)]
    input_source_map: Option<PathBuf>,

    /// Where to write the updated source map. Also -osm
    #[arg(long, value_name = "FILE", requires = "input_source_map", help_heading = DEBUG_INFO)]
    output_source_map: Option<PathBuf>,

    /// The URL by which the module refers to that map. Also -osu. Default: the old one, with the new file name
    #[arg(long, value_name = "URL", requires = "output_source_map", help_heading = DEBUG_INFO)]
    output_source_map_url: Option<String>,

    /// The module's separate DWARF file, as from emcc -gseparate-dwarf
    #[arg(long, value_name = "FILE", help_heading = DEBUG_INFO)]
    input_dwarf: Option<PathBuf>,

    /// Where to write the updated DWARF file
    #[arg(long, value_name = "FILE", requires = "input_dwarf", help_heading = DEBUG_INFO)]
    output_dwarf: Option<PathBuf>,

    /// The URL by which the module refers to that file. Default: the old one, with the new file name
    #[arg(long, value_name = "URL", requires = "output_dwarf", help_heading = DEBUG_INFO)]
    output_dwarf_url: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Table,
    Json,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Stream {
    Standard,
    File(PathBuf),
}

impl Stream {
    pub fn name(&self, standard: &str) -> String {
        match self {
            Stream::Standard => standard.to_owned(),
            Stream::File(path) => path.display().to_string(),
        }
    }
}

impl From<OsString> for Stream {
    fn from(argument: OsString) -> Stream {
        if argument == "-" { Stream::Standard } else { Stream::File(argument.into()) }
    }
}

/// The three flags of one kind of debug file.
pub struct DebugPaths<'a> {
    /// What their names share.
    kind: &'static str,
    pub input: Option<&'a Path>,
    pub output: Option<&'a Path>,
    pub url: Option<&'a str>,
}

impl Arguments {
    /// The error may also be the help or the version.
    pub fn of(words: Vec<OsString>) -> Result<Arguments, clap::Error> {
        let command = &mut Arguments::command();
        let mut arguments = Arguments::try_parse_from(habits::translated(words, command)?)?;
        // `/dev/stdout` is `-` by another name.
        if matches!(&arguments.output, Some(Stream::File(path)) if Place::of(path).ok() == Some(Place::Stdout)) {
            arguments.output = Some(Stream::Standard);
        }
        match arguments.conflict_of_inputs().or_else(|| arguments.conflict_of_outputs()) {
            Some(conflict) => Err(command.error(ErrorKind::ArgumentConflict, conflict)),
            None => Ok(arguments),
        }
    }

    fn prints(&self) -> bool {
        self.report.is_some() || !self.explain.is_empty()
    }

    /// Where the module from `input` goes, if anywhere.
    pub fn destination<'a>(&'a self, input: &'a Stream) -> Option<&'a Stream> {
        if self.in_place {
            return Some(input);
        }
        let only_looks = self.check || self.prints() && !self.emit_text;
        self.output.as_ref().or((!only_looks).then_some(&Stream::Standard))
    }

    /// The source map, then the DWARF file.
    pub fn debug_files(&self) -> [DebugPaths<'_>; 2] {
        [
            ("source-map", &self.input_source_map, &self.output_source_map, &self.output_source_map_url),
            ("dwarf", &self.input_dwarf, &self.output_dwarf, &self.output_dwarf_url),
        ]
        .map(|(kind, input, output, url)| DebugPaths {
            kind,
            input: input.as_deref(),
            output: output.as_deref(),
            url: url.as_deref(),
        })
    }

    /// This and the next are the rules that clap's attributes cannot state.
    fn conflict_of_inputs(&self) -> Option<String> {
        let has_debug_file = self.debug_files().iter().any(|paths| paths.input.is_some());
        let conflict = match self.inputs.len() {
            _ if self.in_place && self.inputs.contains(&Stream::Standard) => "--in-place needs files, not stdin",
            1 => return None,
            _ if !self.in_place && !self.check => "several inputs need --in-place or --check",
            _ if self.prints() => "--report and --explain take one input",
            _ if has_debug_file => "a source map or DWARF file belongs to one input",
            _ => return None,
        };
        Some(conflict.to_owned())
    }

    fn conflict_of_outputs(&self) -> Option<String> {
        let destination = self.destination(self.inputs.first()?);
        if self.prints() && destination == Some(&Stream::Standard) {
            return Some("--report and --explain print to stdout, so the module needs -o FILE".to_owned());
        }
        if self.report == Some(Format::Json) && !self.explain.is_empty() {
            return Some("--explain prints text, which cannot share stdout with --report=json".to_owned());
        }
        self.debug_files().into_iter().find_map(|DebugPaths { kind, input, output, .. }| {
            match (input, output, destination) {
                (Some(_), None, Some(_)) => Some(format!("--input-{kind} needs --output-{kind}, as the code moves")),
                (_, Some(_), None) => Some(format!("--output-{kind} needs -o, as it is for the new module")),
                (_, Some(path), Some(Stream::File(module))) if is_same_file(path, module) => {
                    Some(format!("--output-{kind} and -o name the same file"))
                }
                _ => None,
            }
        })
    }
}

fn is_same_file(first: &Path, second: &Path) -> bool {
    matches!((Place::of(first), Place::of(second)), (Ok(Place::File(first)), Ok(Place::File(second))) if first == second)
}
