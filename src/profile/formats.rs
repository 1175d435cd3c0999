//! The JSON of a `.cpuprofile`, and that of a trace, which holds one for each thread in chunks.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::{Frame, Microseconds, Script};

/// V8's default, for a recording that does not tell.
const USUAL_INTERVAL: Microseconds = 1000;

type NodeId = u64;

/// A `.cpuprofile`, a part of one, or the object around the events of a trace.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Recording {
    nodes: Vec<Node>,
    samples: Vec<NodeId>,
    time_deltas: Vec<f64>,
    trace_events: Option<Vec<Chunk>>,
}

/// A function, as called along one path.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Node {
    id: NodeId,
    call_frame: CallFrame,
    #[serde(default)]
    hit_count: u32,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CallFrame {
    function_name: String,
    url: String,
    line_number: i64,
    column_number: i64,
}

/// Any event of a trace. The shape of its arguments depends on its name.
#[derive(Deserialize)]
struct Event {
    name: Option<String>,
    ph: String,
    pid: Option<Value>,
    tid: Option<Value>,
    id: Option<Value>,
    args: Option<Value>,
}

/// What an event adds to the recording with this key. Other events are dropped as they are read, as traces are large.
#[derive(Deserialize)]
#[serde(try_from = "Event")]
struct Chunk(Option<Box<(String, Recording)>>);

impl TryFrom<Event> for Chunk {
    type Error = serde_json::Error;

    fn try_from(Event { name, ph, pid, tid, id, args }: Event) -> serde_json::Result<Chunk> {
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        struct Data {
            cpu_profile: Recording,
            time_deltas: Vec<f64>,
        }
        let key = match (name.as_deref(), &*ph) {
            // Chunks come from the profiler's own thread, so only their id tells what they are of.
            (Some("ProfileChunk"), "P") => format!("{pid:?} id {id:?}"),
            (Some("CpuProfile"), _) => format!("{pid:?} thread {tid:?}"),
            _ => return Ok(Chunk(None)),
        };
        let Some(data) = args.as_ref().and_then(|args| args.get("data")) else { return Ok(Chunk(None)) };
        let Data { mut cpu_profile, time_deltas } = Data::deserialize(data)?;
        cpu_profile.time_deltas.extend(time_deltas);
        Ok(Chunk(Some(Box::new((key, cpu_profile)))))
    }
}

pub fn scripts(json: &str) -> Result<Vec<Script>> {
    let recordings = if json.trim_start().starts_with('[') {
        joined(serde_json::from_str(json)?)?
    } else {
        match serde_json::from_str(json)? {
            Recording { trace_events: Some(chunks), .. } => joined(chunks)?,
            Recording { nodes, .. } if nodes.is_empty() => bail!("it has no \"nodes\" and no \"traceEvents\""),
            recording => vec![recording],
        }
    };
    let mut scripts: BTreeMap<&str, BTreeMap<(usize, &str), Microseconds>> = BTreeMap::new();
    for (frame, time) in recordings.iter().flat_map(Recording::self_times) {
        // A module is one line. The engine's own code has no place in any file.
        if let (0, Ok(offset @ 1..)) = (frame.line_number, u32::try_from(frame.column_number)) {
            let total = scripts.entry(&frame.url).or_default().entry((offset as usize, &frame.function_name));
            let total = total.or_default();
            *total = total.saturating_add(time);
        }
    }
    let frame = |((offset, name), self_time): ((usize, &str), _)| Frame { offset, name: name.to_owned(), self_time };
    Ok(scripts.into_values().map(|frames| frames.into_iter().map(frame).collect()).collect())
}

fn joined(chunks: Vec<Chunk>) -> Result<Vec<Recording>> {
    let mut recordings: BTreeMap<String, Recording> = BTreeMap::new();
    for (key, chunk) in chunks.into_iter().filter_map(|chunk| Some(*chunk.0?)) {
        let whole = recordings.entry(key).or_default();
        whole.nodes.extend(chunk.nodes);
        whole.samples.extend(chunk.samples);
        whole.time_deltas.extend(chunk.time_deltas);
    }
    ensure!(!recordings.is_empty(), "the trace was recorded without JavaScript samples");
    Ok(recordings.into_values().collect())
}

impl Recording {
    /// Every sample counts the same, since a long gap before one is time in which its thread did not run.
    fn interval(&self) -> Microseconds {
        let mut deltas: Vec<_> = self.time_deltas.iter().map(|&delta| delta as u32).filter(|&d| d > 0).collect();
        deltas.sort_unstable();
        deltas.get(deltas.len() / 2).map_or(USUAL_INTERVAL, |&median| median.into())
    }

    fn self_times(&self) -> impl Iterator<Item = (&CallFrame, Microseconds)> {
        let mut counts: BTreeMap<NodeId, u64> = BTreeMap::new();
        self.samples.iter().for_each(|&node| *counts.entry(node).or_default() += 1);
        let interval = self.interval();
        self.nodes.iter().map(move |node| {
            let count = if counts.is_empty() { node.hit_count.into() } else { *counts.get(&node.id).unwrap_or(&0) };
            (&node.call_frame, count * interval)
        })
    }
}
