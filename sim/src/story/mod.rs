//! Attaches a scenario's captions to the events that they describe, where they are true.

mod pattern;

pub(crate) use pattern::Pattern;

use crate::{
    expectation::Expectation,
    outcome::Measure,
    report::{Direction, Event, EventKind, FaultKind, StoryBeat},
    scenario::plan::Plan,
};
use pattern::History;
use std::collections::BTreeSet;

pub(crate) struct Caption {
    pub on: Pattern,
    /// What must have happened by then, and what must not.
    pub after: Vec<Pattern>,
    pub before: Vec<Pattern>,
    /// What must be so just after the event.
    pub when: Vec<(Measure, Expectation)>,
    /// False if a parameter has a value that the caption is not about.
    pub applies: bool,
    pub text: String,
}

impl Caption {
    pub fn condition_count(&self) -> usize {
        self.after.len() + self.before.len() + self.when.len()
    }

    /// The first event, from the `nth` match of `on`, at which every condition holds.
    fn place(&self, history: &History, may_tell: impl Fn(u32) -> bool) -> Option<u32> {
        let mut first = self.on.find(history)?;
        for pattern in &self.after {
            first = first.max(pattern.find(history)?);
        }
        let ends = self.before.iter().filter_map(|it| it.find(history));
        let end = ends.min().unwrap_or(u32::MAX);
        let mut values: Vec<_> = self.when.iter().map(|it| it.0.at_start()).collect();
        (0..end).zip(history.events).find_map(|(index, event)| {
            for ((measure, _), value) in self.when.iter().zip(&mut values) {
                measure.update(value, event);
            }
            let mut conditions = self.when.iter().zip(&values);
            let is_told = index >= first
                && self.on.matches(history, index)
                && may_tell(index)
                && conditions.all(|((_, expected), value)| expected.is_met_by(value));
            is_told.then_some(index)
        })
    }
}

/// Adds the captions to the steps' own `notes`, one beat for each event, and unhides their events.
/// `by_hand` has the messages hit by the reader's own faults, which the author could not foresee.
pub(crate) fn tell(
    plan: &Plan,
    mut notes: Vec<StoryBeat>,
    events: &mut [Event],
    by_hand: &BTreeSet<u32>,
) -> Vec<StoryBeat> {
    notes.extend(by_hand.iter().filter_map(|&event| {
        let text = describe_fault(&events[event as usize])?;
        Some(StoryBeat { event, text })
    }));
    let scripted = events.partition_point(|event| !plan.is_forked_at(event.time.into()));
    let history = History {
        events: &events[..scripted],
        by_hand,
    };
    let captions = plan.story.iter().filter(|caption| caption.applies);
    notes.extend(captions.filter_map(|caption| {
        let means_it = caption.on.means_fault_by_hand(!plan.faults.is_empty());
        let event = caption.place(&history, |index| means_it || !by_hand.contains(&index))?;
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

fn describe_fault(event: &Event) -> Option<String> {
    let EventKind::Message(message) = &event.kind else {
        return None;
    };
    let (api, to) = (message.api, &message.to);
    let (noun, client) = match message.direction {
        Direction::Request => ("request", &event.actor),
        Direction::Response => ("response", to),
    };
    Some(match message.fault? {
        FaultKind::Drop => format!(
            "You dropped this {api} {noun}. It never reaches `{to}`, and only a timeout can tell `{client}` of that."
        ),
        FaultKind::Disconnect => format!(
            "You cut the connection under this {api} {noun}. It never reaches `{to}`, and `{client}` is sent a reset."
        ),
        FaultKind::Delay => format!(
            "You delayed this {api} {noun}. `{to}` has not got it yet, and what follows on its connection waits behind it."
        ),
    })
}
