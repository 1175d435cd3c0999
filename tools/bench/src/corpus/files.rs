//! Where each suite's module is, and how it was built. `corpus/kernels/build.sh` makes the compiled ones.

use std::path::PathBuf;

use anyhow::Result;
use test_support::repository::{in_repository, modules_in};

/// The sources of the suites whose origin is [`Origin::C`].
pub const C_FOLDERS: [&str; 4] =
    ["corpus/kernels/c", "corpus/kernels/apps", "corpus/kernels/pixels", "corpus/kernels/held-out/apps"];

const MODULES: &str = "corpus/kernels/modules";
const HELD_OUT_MODULES: &str = "corpus/kernels/held-out/modules";

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    C,
    Rust,
    Intrinsics,
    Wat,
    /// A loop in the text format that is easily made slower, above all in short runs.
    Loss,
}

/// The compiler's flags.
#[derive(Clone, Copy, PartialEq)]
pub enum Flavor {
    Simd,
    Plain,
    Small,
}

impl Flavor {
    /// The folder of its modules, and the start of its suites' names.
    fn prefix(self) -> &'static str {
        match self {
            Self::Simd => "",
            Self::Plain => "plain/",
            Self::Small => "small/",
        }
    }
}

pub struct SuiteFile {
    pub name: String,
    pub path: PathBuf,
    pub origin: Origin,
    pub flavor: Flavor,
    /// For a build without SIMD, the same source as the same compiler builds it with SIMD.
    pub rival: Option<PathBuf>,
}

impl SuiteFile {
    pub fn all(with_held_out: bool) -> Result<Vec<Self>> {
        let stem = |path: &PathBuf| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let mut files = Vec::new();
        for folder in [MODULES].into_iter().chain(with_held_out.then_some(HELD_OUT_MODULES)) {
            for flavor in [Flavor::Simd, Flavor::Plain, Flavor::Small] {
                for path in modules_in(&format!("{folder}/{}", flavor.prefix()))? {
                    let stem = stem(&path);
                    let origin = match stem.as_str() {
                        "emcc" => Origin::Intrinsics,
                        _ if stem.ends_with("rust") => Origin::Rust,
                        _ => Origin::C,
                    };
                    let rival = (flavor == Flavor::Plain).then(|| in_repository(&format!("{folder}/{stem}.wasm")));
                    files.push(Self { name: format!("{}{stem}", flavor.prefix()), path, origin, flavor, rival });
                }
            }
        }
        for (prefix, origin) in [("", Origin::Wat), ("losses/", Origin::Loss)] {
            for path in modules_in(&format!("corpus/{prefix}"))? {
                let name = format!("{prefix}{}", stem(&path));
                files.push(Self { name, path, origin, flavor: Flavor::Simd, rival: None });
            }
        }
        Ok(files)
    }

    /// Whether `name` is this suite's, or that of its folder.
    pub fn goes_by(&self, name: &str) -> bool {
        self.name == name || self.name.split_once('/').is_some_and(|(folder, _)| folder == name)
    }
}
