//! Consumers that a transaction holds back: at the last stable offset, or by the offsets that it has yet to commit.
//!
//! Every transaction does that for a moment, so only a wait that lasts is a finding.

use super::writers::{Subject, Writer};
use super::{Client, Stories, Story, add_once, client_of};
use crate::limits::{MAX_HOLDS, MAX_LISTED_ITEMS};
use crate::wording::duration;
use crate::{Finding, FindingKind, Frame, Outcome};
use kafka_xray_codec::text::plural;
use std::collections::BTreeMap;

/// A wait that ended is a finding if it lasted this long.
const LONG_MS: f64 = 5_000.0;
/// One with no end in the capture may have gone on, so less will do.
pub(super) const UNENDED_MS: f64 = 3_000.0;
/// Or even less, if the consumer asked this often.
const INSISTENT_MS: f64 = 1_000.0;
const INSISTENT_RESPONSES: u32 = 10;
/// UNSTABLE_OFFSET_COMMIT names no transaction, and clients ask again within a second. After a
/// longer silence, the next one may well be for another.
const MAX_SILENCE_MS: f64 = 10_000.0;

/// One consumer's wait for one partition.
#[derive(Default)]
pub(super) struct Hold {
    subject: Subject,
    /// The last stable offset, unless it waits for a group's offsets.
    offset: Option<i64>,
    high_watermark: i64,
    first_time: f64,
    last_time: f64,
    responses: u32,
    frames: Vec<u32>,
    /// Found once the wait could be a finding.
    story: Option<Story>,
    writer: Option<Writer>,
    /// The response that showed it to be over.
    released_in: Option<u32>,
}

#[derive(Default)]
pub(super) struct Holds {
    waiting: BTreeMap<Subject, Vec<(Client, Hold)>>,
    waiting_count: usize,
    /// Those that were long.
    ended: Vec<Hold>,
    pub(super) has_omitted: bool,
}

impl Hold {
    pub(super) fn at_offset(partition: String, stable: i64, high_watermark: i64) -> Self {
        Self {
            subject: (None, partition),
            offset: Some(stable),
            high_watermark,
            ..Self::default()
        }
    }

    pub(super) fn for_offsets(group: String, partition: String) -> Self {
        Self {
            subject: (Some(group), partition),
            ..Self::default()
        }
    }

    fn span(&self) -> f64 {
        (self.last_time - self.first_time).max(0.0)
    }

    /// Whether it is a finding if the capture ends now.
    fn is_long_if_unended(&self) -> bool {
        let written = self.writer.and_then(|writer| writer.time);
        let age = written.map_or(0.0, |time| self.last_time - time);
        let is_insistent = self.span() >= INSISTENT_MS && self.responses >= INSISTENT_RESPONSES;
        self.span().max(age) >= UNENDED_MS || is_insistent
    }
}

impl Holds {
    /// An offset where a consumer waits for a transaction that is not known.
    pub(super) fn unexplained_offset(&self, partition: &str) -> Option<i64> {
        let holds = self.waiting_on(None, partition)?.iter();
        holds
            .filter(|(_, it)| it.writer.is_none())
            .find_map(|(_, it)| it.offset)
    }

    fn waiting_on(&self, group: Option<&str>, partition: &str) -> Option<&Vec<(Client, Hold)>> {
        if self.waiting.is_empty() {
            return None;
        }
        (self.waiting).get(&(group.map(str::to_owned), partition.to_owned()))
    }

    fn take(&mut self, subject: &Subject, client: &Client) -> Option<Hold> {
        let holds = self.waiting.get_mut(subject)?;
        let (_, hold) = holds.swap_remove(holds.iter().position(|it| it.0 == *client)?);
        if holds.is_empty() {
            self.waiting.remove(subject);
        }
        self.waiting_count -= 1;
        Some(hold)
    }

    fn put(&mut self, client: Client, hold: Hold) {
        let beside = self.waiting.get(&hold.subject).map_or(0, Vec::len);
        if self.waiting_count == MAX_HOLDS || beside == MAX_LISTED_ITEMS {
            self.has_omitted = true;
            return;
        }
        self.waiting_count += 1;
        let holds = self.waiting.entry(hold.subject.clone()).or_default();
        holds.push((client, hold));
    }
}

impl Stories {
    /// This response shows its client to be waiting.
    #[inline(never)]
    pub(super) fn hold(&mut self, frame: &Frame, seen: Hold) {
        let (client, high_watermark) = (client_of(frame), seen.high_watermark);
        let goes_on = |hold: &Hold| match seen.offset {
            Some(_) => hold.offset == seen.offset,
            None => frame.time - hold.last_time <= MAX_SILENCE_MS,
        };
        let mut hold = match self.holds.take(&seen.subject, &client) {
            Some(hold) if goes_on(&hold) => hold,
            earlier => {
                if let Some(hold) = earlier {
                    self.end_hold(hold);
                }
                Hold {
                    first_time: frame.time,
                    ..seen
                }
            }
        };
        (hold.last_time, hold.high_watermark) = (frame.time, high_watermark);
        hold.responses = hold.responses.saturating_add(1);
        add_once(&mut hold.frames, &frame.number);
        // The answer to the write may come after the first response that it holds back.
        if hold.writer.is_none() && hold.responses.is_power_of_two() {
            hold.writer = self.writer_at(&hold.subject, hold.offset);
        }
        if hold.story.is_none() && hold.is_long_if_unended() {
            let (group, partition) = &hold.subject;
            hold.story = self.consumer_story(&client, group.as_deref(), partition);
        }
        self.holds.put(client, hold);
    }

    /// This response, to any client, shows that the waits at the offsets for which `is_over` holds have ended.
    pub(super) fn end_waits(
        &mut self,
        frame: &Frame,
        group: Option<&str>,
        partition: &str,
        is_over: impl Fn(Option<i64>) -> bool,
    ) -> Option<()> {
        let holds = self.holds.waiting_on(group, partition)?.iter();
        let over = holds.filter(|(_, hold)| is_over(hold.offset));
        let over = over.map(|(client, hold)| (hold.subject.clone(), client.clone()));
        for (subject, client) in over.collect::<Vec<_>>() {
            let hold = self.holds.take(&subject, &client)?;
            self.end_hold(Hold {
                released_in: Some(frame.number),
                ..hold
            });
        }
        Some(())
    }

    fn end_hold(&mut self, hold: Hold) {
        if hold.span() < LONG_MS {
            return;
        }
        if self.holds.ended.len() == MAX_HOLDS {
            self.holds.has_omitted = true;
            return;
        }
        let writer = self.writer_of_hold(&hold);
        self.holds.ended.push(Hold { writer, ..hold });
    }

    fn writer_of_hold(&self, hold: &Hold) -> Option<Writer> {
        let late = || hold.offset.and(self.writer_at(&hold.subject, hold.offset));
        hold.writer.or_else(late)
    }

    /// One finding for each consumer and each producer that held it back. Until `is_end`, any wait may yet end.
    pub(super) fn hold_findings(&self, is_end: bool) -> Vec<Finding> {
        let waiting = self.holds.waiting.values().flatten().map(|(_, hold)| hold);
        let waiting = waiting.filter(|hold| {
            let transaction = hold.writer.and_then(|it| self.transaction_of(&it));
            let is_unended = is_end && transaction.is_none_or(|it| it.outcome == Outcome::Open);
            hold.span() >= LONG_MS || (is_unended && hold.is_long_if_unended())
        });
        let mut worst = BTreeMap::new();
        for hold in self.holds.ended.iter().chain(waiting) {
            let Some(story) = hold.story else { continue };
            let writer = self.writer_of_hold(hold);
            let key = (
                story,
                hold.offset.is_some(),
                writer.map(|it| it.identity.id),
            );
            let (shown, count) = worst.entry(key).or_insert(((hold, writer), 0));
            let rank = |it: &Hold| (it.released_in.is_none(), it.span());
            if rank(hold) > rank(shown.0) {
                *shown = (hold, writer);
            }
            *count += 1;
        }
        let findings = worst.into_iter();
        findings
            .map(|((story, ..), ((hold, writer), count))| {
                self.hold_finding(story, hold, writer.as_ref(), count)
            })
            .collect()
    }

    fn hold_finding(
        &self,
        story: Story,
        hold: &Hold,
        writer: Option<&Writer>,
        count: u64,
    ) -> Finding {
        let ((group, partition), span) = (&hold.subject, duration(hold.span()));
        let over = (hold.responses > 1).then(|| format!(" over {span}"));
        let responses = |noun| plural(hold.responses.into(), noun) + over.as_deref().unwrap_or("");
        let (kind, mut message) = match hold.offset {
            Some(offset) => (
                FindingKind::BlockedConsumer,
                format!(
                    "This read_committed consumer cannot read {partition} from offset {offset} on: \
                     in {}, the last stable offset stays there, under a high watermark of {}. ",
                    responses("Fetch response"),
                    hold.high_watermark
                ),
            ),
            None => (
                FindingKind::PendingOffsets,
                format!(
                    "It cannot learn where group {} stands in {partition}, and so cannot start to read: \
                     it got UNSTABLE_OFFSET_COMMIT in {}. ",
                    group.as_deref().unwrap_or_default(),
                    responses("OffsetFetch response"),
                ),
            ),
        };
        message += &self.blame(hold, writer);
        if let Some(frame) = hold.released_in {
            message += &format!(" The wait was over by frame {frame}.");
        }
        if count > 1 {
            let others = plural(count - 1, "other long wait");
            message += &format!(" The capture holds {others} like it.");
        }
        Finding {
            kind,
            story,
            message,
            count: hold.responses,
            frames: hold.frames.clone(),
            lesson: kind.lesson(),
            cause: Some(self.cause(partition, hold.offset, writer)),
        }
    }

    fn blame(&self, hold: &Hold, writer: Option<&Writer>) -> String {
        let Some(writer) = writer else {
            let deed = match hold.offset {
                Some(_) => "starts at that offset",
                None => "has committed an offset for it, and not ended",
            };
            return format!(
                "A transaction {deed}, but the capture does not show whose. `kafka-xray why` asks the cluster."
            );
        };
        let (name, frame) = (self.name_of(writer), writer.frame);
        let deed = match (hold.offset, writer.time) {
            (_, None) => format!("starts at that offset, as the records in frame {frame} show"),
            (Some(_), _) => format!("wrote that offset in frame {frame}"),
            (None, _) => format!("committed offset {} in frame {frame}", writer.offset),
        };
        let ending = self.transaction_of(writer).map(|it| match it.outcome {
            Outcome::Open => ", and has no end in the capture".to_owned(),
            Outcome::Committed => format!(", and was committed in frame {}", it.last_frame),
            Outcome::Aborted => format!(", and was aborted by frame {}", it.last_frame),
            Outcome::Unknown => format!(", and had ended by frame {}", it.last_frame),
        });
        format!(
            "A transaction of {name} {deed}{}.",
            ending.unwrap_or_default()
        )
    }
}
