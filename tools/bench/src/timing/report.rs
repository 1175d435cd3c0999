//! The result of a run of the kernels, as JSON and as a table.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use super::Entry;
use crate::corpus::Origin;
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
    origin: Origin,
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
            Self::Native => Some(Times { after: row.native?, ..row.wasm_opt? }),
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
            origin: entry.suite.origin,
            changed: entry.kernel.changed,
            engines: BTreeMap::new(),
            wasm_opt: None,
            native: None,
        })
    }

    pub fn headline_rows(&self) -> impl Iterator<Item = &Row> {
        self.rows.values().filter(|row| row.origin.is_headline())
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
        write!(self.formatter, "{label:<34}")?;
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
}

impl Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let columns = self.columns();
        let mut table = Table { formatter, columns };
        let mut suites: BTreeMap<(bool, &str), Vec<&Row>> = BTreeMap::new();
        let mut rows: Vec<_> = self.rows.iter().collect();
        rows.sort_by_key(|(_, row)| (!row.origin.is_headline()).then_some(&row.suite));

        table.titles("speedup (= unchanged)")?;
        for (label, row) in rows {
            let mark = if row.changed { "" } else { " =" };
            table.line(&format!("{label}{mark}"), |column| column.speedup(row))?;
            let key = (!row.origin.is_headline(), row.suite.as_str());
            suites.entry(key).or_default().push(row);
        }

        table.titles("geometric mean (kernels)")?;
        let headline = format!("HEADLINE: C and Rust ({})", self.headline_rows().count());
        table.line(&headline, |column| self.headline(column))?;
        for ((is_apart, suite), rows) in suites {
            let indent = if is_apart { "" } else { "  " };
            table.line(&format!("{indent}{suite} ({})", rows.len()), |column| {
                Ratio::geometric_mean(rows.iter().filter_map(|row| column.speedup(row)))
            })?;
        }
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
