//! Attaches a scenario's captions to the events that they describe, where those happen.

use crate::report::{BatchType, Direction, Event, EventKind, FaultKind, NodeStatus, StoryBeat};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Caption {
    pub on: Pattern,
    text: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Kind {
    Message,
    Late,
    Call,
    Result,
    Notice,
    Node,
    Producer,
    Transaction,
    Group,
    Offset,
    Append,
    Deliver,
}

/// Matches the `nth` event that has all the given values.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Pattern {
    pub actor: Option<String>,
    pub to: Option<String>,
    pub api: Option<String>,
    pub nth: Option<u32>,
    kind: Option<Kind>,
    direction: Option<Direction>,
    /// `NONE` matches a success.
    error: Option<String>,
    fault: Option<FaultKind>,
    call: Option<String>,
    code: Option<String>,
    status: Option<NodeStatus>,
    state: Option<String>,
    topic: Option<String>,
    #[serde(rename = "type")]
    batch: Option<BatchType>,
    repeat: Option<bool>,
}

/// The values of an event that a pattern can name.
#[derive(Default)]
struct Facts<'a> {
    kind: Option<Kind>,
    to: Option<&'a str>,
    api: Option<&'a str>,
    direction: Option<Direction>,
    error: Option<&'a str>,
    fault: Option<FaultKind>,
    call: Option<&'a str>,
    code: Option<&'a str>,
    status: Option<NodeStatus>,
    state: Option<&'a str>,
    topic: Option<&'a str>,
    batch: Option<BatchType>,
    repeat: Option<bool>,
}

impl<'a> Facts<'a> {
    fn of(event: &'a EventKind) -> Self {
        let mut facts = Self::default();
        facts.kind = Some(facts.fill(event));
        facts
    }

    fn fill(&mut self, event: &'a EventKind) -> Kind {
        let or_none = |error: &'a Option<String>| error.as_deref().or(Some("NONE"));
        match event {
            EventKind::Message(message) => {
                self.to = Some(&message.to);
                self.api = Some(message.api);
                self.direction = Some(message.direction);
                self.error = message.request.and(or_none(&message.error));
                self.fault = message.fault;
                Kind::Message
            }
            EventKind::Late { .. } => Kind::Late,
            EventKind::Call { call } => {
                self.call = Some(call);
                Kind::Call
            }
            EventKind::Result { call, error, .. } => {
                (self.call, self.error) = (Some(*call), or_none(error));
                Kind::Result
            }
            EventKind::Notice { code, .. } => {
                self.code = Some(code);
                Kind::Notice
            }
            EventKind::Node { status } => {
                self.status = Some(*status);
                Kind::Node
            }
            EventKind::Producer { state, .. } => {
                self.state = Some(state);
                Kind::Producer
            }
            EventKind::Transaction { state, .. } => {
                self.state = Some(state);
                Kind::Transaction
            }
            EventKind::Group { state, .. } => {
                self.state = Some(state);
                Kind::Group
            }
            EventKind::Offset { topic, .. } => {
                self.topic = Some(topic);
                Kind::Offset
            }
            EventKind::Append(append) => {
                (self.topic, self.batch) = (Some(append.topic.as_str()), Some(append.kind));
                Kind::Append
            }
            EventKind::Deliver { topic, records, .. } => {
                self.topic = Some(topic);
                self.repeat = records.first().map(|record| record.repeat);
                Kind::Deliver
            }
        }
    }
}

impl Pattern {
    fn matches(&self, event: &Event) -> bool {
        fn fits<T: PartialEq>(wanted: Option<T>, actual: Option<T>) -> bool {
            wanted.is_none() || wanted == actual
        }
        let facts = Facts::of(&event.kind);
        fits(self.actor.as_ref(), Some(&event.actor))
            && fits(self.kind, facts.kind)
            && fits(self.to.as_deref(), facts.to)
            && fits(self.api.as_deref(), facts.api)
            && fits(self.direction, facts.direction)
            && fits(self.error.as_deref(), facts.error)
            && fits(self.fault, facts.fault)
            && fits(self.call.as_deref(), facts.call)
            && fits(self.code.as_deref(), facts.code)
            && fits(self.status, facts.status)
            && fits(self.state.as_deref(), facts.state)
            && fits(self.topic.as_deref(), facts.topic)
            && fits(self.batch, facts.batch)
            && fits(self.repeat, facts.repeat)
    }

    fn find(&self, events: &[Event]) -> Option<u32> {
        let mut matches = (0..).zip(events).filter(|(_, event)| self.matches(event));
        let skipped = self.nth.unwrap_or(1).saturating_sub(1);
        matches.nth(skipped as usize).map(|(index, _)| index)
    }
}

/// Adds the captions to the steps' own `notes`, one beat for each event, and unhides their events.
pub(crate) fn tell(
    captions: &[Caption],
    mut notes: Vec<StoryBeat>,
    events: &mut [Event],
) -> Vec<StoryBeat> {
    notes.extend(captions.iter().filter_map(|caption| {
        let event = caption.on.find(events)?;
        let text = caption.text.clone();
        Some(StoryBeat { event, text })
    }));
    notes.sort_by_key(|beat| beat.event);
    notes.dedup_by(|later, earlier| {
        let is_same_event = later.event == earlier.event;
        if is_same_event {
            earlier.text = format!("{} {}", earlier.text, later.text);
        }
        is_same_event
    });
    for beat in &notes {
        events[beat.event as usize].routine = false;
    }
    notes
}
