//! Gathers what a trace says of gauges, and one of ours of flows.

use foldhash::{HashMap, HashSet};

use super::spans::Span;
use super::tracks::TrackId;
use crate::calls::{FlowId, TextId};

#[derive(Default)]
pub struct Handovers {
    /// By the file's id: the number given to a flow, and its `b` or `e` if only one has come.
    flows: HashMap<Box<[u8]>, (FlowId, Option<Span>)>,
    flow_names: HashSet<TextId>,
    /// By the track, start and name of the visit that an arrow points to.
    stages: HashMap<(TrackId, i64, TextId), FlowId>,
    /// Each point of a counter track.
    pub readings: Vec<(Span, f64)>,
}

impl Handovers {
    pub fn flow_id(&mut self, id: &[u8]) -> FlowId {
        let next = self.flows.len() as FlowId + 1;
        self.flows.entry(id.into()).or_insert((next, None)).0
    }

    /// Takes the `b` or the `e` of a flow that has an id, and returns the whole with the second.
    pub fn add_edge(&mut self, id: &[u8], edge: Span) -> Option<Span> {
        self.flow_names.insert(edge.name);
        let (_, waiting) = self.flows.get_mut(id)?;
        let other = waiting.replace(edge)?;
        let (begin, end) = match other.start <= edge.start {
            true => (other, edge.start),
            false => (edge, other.start),
        };
        Some(Span { end, ..begin })
    }

    pub fn add_arrow(&mut self, id: &[u8], point: &Span) {
        let flow = self.flow_id(id);
        self.stages
            .insert((point.track, point.start, point.name), flow);
    }

    /// A flow with one stage has no arrow, so that stage is known only by its name.
    pub fn flow_of(&self, visit: &Span) -> Option<FlowId> {
        let flow = self.stages.get(&(visit.track, visit.start, visit.name));
        (flow.copied()).or(self.flow_names.contains(&visit.name).then_some(0))
    }
}
