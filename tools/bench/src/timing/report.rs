//! The result of a run of the kernels, as JSON and as a table.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use super::Entry;
use crate::corpus::Group;
use crate::engine::EngineName;
use crate::ratio::{Percent, Ratio, Times};

#[derive(Default, Serialize, Deserialize)]
pub struct Report {
    /// By `kernel/suite`.
    rows: BTreeMap<String, Row>,
}

/// Times are the nanoseconds for one call.
#[derive(Serialize, Deserialize)]
pub struct Row {
    suite: String,
    group: Group,
    changed: bool,
    pub engines: BTreeMap<EngineName, Times>,
    /// On V8, with `wasm-opt -O3` as the optimizer.
    pub wasm_opt: Option<Times>,
    pub native: Option<f64>,
}

#[derive(Clone, Copy)]
pub enum Column {
    Engine(EngineName),
    WasmOpt,
    /// How far native code is ahead of the unoptimized module on V8.
    Native,
}

impl Column {
    fn title(self) -> &'static str {
        match self {
            Self::Engine(engine) => engine.title(),
            Self::WasmOpt => "wasm-opt, V8",
            Self::Native => "native vs V8",
        }
    }

    fn times(self, row: &Row) -> Option<Times> {
        match self {
            Self::Engine(engine) => row.engines.get(&engine).copied(),
            Self::WasmOpt => row.wasm_opt,
            Self::Native => Some(Times { after: row.native?, rival: None, ..row.wasm_opt? }),
        }
    }

    fn speedup(self, row: &Row) -> Option<Ratio> {
        self.times(row).map(Times::speedup)
    }
}

impl Report {
    pub fn row(&mut self, entry: Entry) -> &mut Row {
        self.rows.entry(entry.label()).or_insert_with(|| Row {
            suite: entry.suite.name.clone(),
            group: entry.kernel.group,
            changed: entry.kernel.changed,
            engines: BTreeMap::new(),
            wasm_opt: None,
            native: None,
        })
    }

    pub fn headline_rows(&self) -> impl Iterator<Item = &Row> {
        self.rows.values().filter(|row| row.group == Group::Vectorized)
    }

    pub fn headline(&self, column: Column) -> Option<Ratio> {
        Ratio::geometric_mean(self.headline_rows().filter_map(|row| column.speedup(row)))
    }

    fn columns(&self) -> Vec<Column> {
        let engines = <EngineName as clap::ValueEnum>::value_variants().iter();
        let all = engines.copied().map(Column::Engine);
        all.chain([Column::WasmOpt, Column::Native])
            .filter(|column| self.rows.values().any(|row| column.times(row).is_some()))
            .collect()
    }

    fn worst(&self, column: Column) -> Option<(Ratio, &str)> {
        let rows = self.rows.iter();
        rows.filter_map(|(label, row)| Some((column.speedup(row)?, label.as_str())))
            .min_by(|x, y| x.0.0.total_cmp(&y.0.0))
    }

    /// The noise that `percentile` percent of the rows do not exceed.
    fn noise(&self, column: Column, percentile: usize) -> Option<Percent> {
        let times = self.rows.values().filter_map(|row| column.times(row));
        let mut noise: Vec<Percent> = times.map(Times::noise).collect();
        noise.sort_by(|x, y| x.0.total_cmp(&y.0));
        let rank = (noise.len() * percentile).div_ceil(100);
        noise.get(rank.checked_sub(1)?).copied()
    }
}

struct Table<'a, 'b> {
    formatter: &'a mut fmt::Formatter<'b>,
    columns: Vec<Column>,
}

impl Table<'_, '_> {
    fn line<T: Display>(&mut self, label: &str, cell: impl Fn(Column) -> Option<T>) -> fmt::Result {
        write!(self.formatter, "{label:<50}")?;
        for &column in &self.columns {
            let text = cell(column).map_or("-".into(), |value| value.to_string());
            let width = column.title().len().max(6);
            write!(self.formatter, "  {text:>width$}")?;
        }
        writeln!(self.formatter)
    }

    fn titles(&mut self, label: &str) -> fmt::Result {
        writeln!(self.formatter)?;
        self.line(label, |column| Some(column.title()))
    }

    /// One figure for each row that has it, then its means over each group and each suite.
    fn figures(&mut self, title: &str, report: &Report, figure: fn(Times) -> Option<Ratio>) -> fmt::Result {
        let figure = |column: Column, row: &Row| column.times(row).and_then(figure);
        let mut rows: Vec<_> = report.rows.iter().collect();
        rows.retain(|(_, row)| self.columns.iter().any(|&column| figure(column, row).is_some()));
        if rows.is_empty() {
            return Ok(());
        }
        rows.sort_by_key(|(_, row)| row.group);
        self.titles(&format!("{title} (= unchanged)"))?;
        for (label, row) in &rows {
            self.line(&format!("{label}{}", if row.changed { "" } else { " =" }), |column| figure(column, row))?;
        }
        self.titles(&format!("{title}, geometric mean"))?;
        let mut mean = |label: &str, rows: &[(&String, &Row)]| {
            self.line(&format!("{label} ({})", rows.len()), |column| {
                Ratio::geometric_mean(rows.iter().filter_map(|(_, row)| figure(column, row)))
            })
        };
        rows.sort_by_key(|(_, row)| (row.group, &row.suite));
        for group in rows.chunk_by(|x, y| x.1.group == y.1.group) {
            mean(group[0].1.group.title(), group)?;
            for suite in group.chunk_by(|x, y| x.1.suite == y.1.suite) {
                mean(&format!("  {}", suite[0].1.suite), suite)?;
            }
        }
        Ok(())
    }
}

impl Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let columns = self.columns();
        let mut table = Table { formatter, columns };
        table.figures("speedup", self, |times| Some(times.speedup()))?;
        table.figures("over the compiler's SIMD build", self, Times::lead_over_rival)?;
        table.titles("all kernels")?;
        table.line("noise, median", |column| self.noise(column, 50))?;
        table.line("noise, 95th percentile", |column| self.noise(column, 95))?;
        table.line("noise, most", |column| self.noise(column, 100))?;
        for column in table.columns {
            if let Some((speedup, label)) = self.worst(column) {
                writeln!(formatter, "worst, {}: {speedup} {label}", column.title())?;
            }
        }
        Ok(())
    }
}
