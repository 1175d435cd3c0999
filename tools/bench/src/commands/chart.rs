//! `chart`: the headline speedup on each engine, as SVG.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;

use crate::engine::EngineName;
use crate::ratio::Ratio;
use crate::timing::report::{Column, Report};

const WIDTH: usize = 640;
const TOP: usize = 44;
const ROW_HEIGHT: usize = 32;
const BAR_LEFT: f64 = 136.0;
const LONGEST_BAR: f64 = 440.0;

#[derive(clap::Args)]
pub struct Arguments {
    /// A file that `kernels --json` wrote
    json: PathBuf,
    /// The SVG file to write
    #[arg(short, long)]
    output: PathBuf,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let report: Report = serde_json::from_slice(&fs::read(&arguments.json)?)?;
    let bars: Vec<(&str, Ratio)> = EngineName::value_variants()
        .iter()
        .filter_map(|&engine| Some((engine.title(), report.headline(Column::Engine(engine))?)))
        .collect();
    let kernels = report.headline_rows().count();
    let title = format!("Speedup of {kernels} compiled C and Rust loops (geometric mean)");
    Ok(fs::write(&arguments.output, svg(&title, &bars))?)
}

pub fn svg(title: &str, bars: &[(&str, Ratio)]) -> String {
    let unit = LONGEST_BAR / bars.iter().map(|(_, mean)| mean.0).fold(1.0, f64::max);
    let bar = |(row, (label, mean)): (usize, &(&str, Ratio))| {
        let (top, length) = (TOP + row * ROW_HEIGHT, unit * mean.0);
        format!(
            r##"  <g transform="translate({BAR_LEFT} {top})">
    <text x="-10" y="17" text-anchor="end">{label}</text>
    <rect width="{length:.1}" height="24" fill="#654ff0"/>
    <text x="{length:.1}" dx="8" y="17" font-weight="bold">{mean}×</text>
  </g>
"##
        )
    };
    let rows: String = bars.iter().enumerate().map(bar).collect();
    let (baseline, bottom) = (BAR_LEFT + unit, TOP + bars.len() * ROW_HEIGHT);
    let height = bottom + ROW_HEIGHT;
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="14" fill="#222">
  <title>{title}</title>
  <rect width="100%" height="100%" fill="#fff"/>
  <text x="16" y="26" font-weight="bold">{title}</text>
{rows}  <path d="M{baseline:.1} {TOP}V{bottom}" stroke="#222" stroke-dasharray="3 3"/>
  <text x="{baseline:.1}" y="{bottom}" dy="16" text-anchor="middle">before</text>
</svg>
"##
    )
}
