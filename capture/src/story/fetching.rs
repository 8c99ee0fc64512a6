//! Where each connection is reading. In a fetch session, both sides leave out the partitions that have
//! not changed, so one frame does not tell.

use super::holds::Hold;
use super::latency::Wait;
use super::refetch::Deliveries;
use super::{Stories, Table};
use crate::Frame;
use crate::limits::MAX_LISTED_ITEMS;
use kafka_xray_codec::ErrorCode;
use kafka_xray_codec::isolation::READ_COMMITTED;
use kafka_xray_codec::messages::{FetchRequest, FetchResponse, fetch_response::PartitionData};
use kafka_xray_codec::records::Batch;

/// Of a request's `maxWaitMs`. A broker that has the records at hand takes less.
const LIKELY_WAIT_SHARE: f64 = 0.1;

/// A connection, and a partition's name.
pub(super) type Reader = (u32, String);

/// What a Fetch request asked for, apart from partitions.
#[derive(Clone, Copy)]
pub(super) struct Fetch {
    is_read_committed: bool,
    is_from_follower: bool,
    max_wait_ms: i32,
    min_bytes: i32,
}

#[derive(Default)]
pub(super) struct Position {
    /// `None` if it was named before the capture began.
    offset: Option<i64>,
    /// Where the last response said that reading stops.
    end: Option<i64>,
    pub(super) deliveries: Deliveries,
}

#[derive(Default)]
pub(super) struct FetchSessions {
    pub(super) positions: Table<Reader, Position>,
    /// For read_committed consumers: the last stable offset and the high watermark, while they differ.
    unstable: Table<Reader, (i64, i64)>,
}

impl FetchSessions {
    fn unstable_on(&self, connection: u32) -> Vec<(Reader, (i64, i64))> {
        let from_first = self.unstable.0.range((connection, String::new())..);
        let own = from_first.take_while(|(reader, _)| reader.0 == connection);
        let copied = own.map(|(reader, offsets)| (reader.clone(), *offsets));
        copied.take(MAX_LISTED_ITEMS).collect()
    }
}

impl Stories {
    #[inline(never)]
    pub(super) fn follow_fetch(&mut self, frame: &Frame, body: &FetchRequest) -> Fetch {
        // A full request replaces its session, and its response leaves nothing out.
        if body.session_epoch <= 0 {
            for (reader, _) in self.sessions.unstable_on(frame.connection) {
                self.sessions.unstable.0.remove(&reader);
            }
        }
        for topic in &body.forgotten_topics_data {
            for &index in &topic.partitions {
                let name = self.partition_key(&topic.topic, topic.topic_id, index);
                let reader = (frame.connection, name);
                self.sessions.unstable.0.remove(&reader);
            }
        }
        for topic in &body.topics {
            for each in &topic.partitions {
                let name = self.partition_key(&topic.topic, topic.topic_id, each.partition);
                let reader = (frame.connection, name);
                // It has passed that offset, so the capture has missed a response.
                let unstable = &mut self.sessions.unstable.0;
                if (unstable.get(&reader)).is_some_and(|(stable, _)| each.fetch_offset > *stable) {
                    unstable.remove(&reader);
                }
                self.sessions.positions.slot(reader).offset = Some(each.fetch_offset);
            }
        }
        Fetch {
            is_read_committed: body.isolation_level == READ_COMMITTED,
            is_from_follower: body.replica_id >= 0 || body.replica_state.replica_id >= 0,
            max_wait_ms: body.max_wait_ms,
            min_bytes: body.min_bytes,
        }
    }

    /// Gives whether the broker had reason to hold the request.
    #[inline(never)]
    pub(super) fn follow_fetched(
        &mut self,
        frame: &Frame,
        fetch: Fetch,
        body: &FetchResponse,
    ) -> Wait {
        if body.error_code != ErrorCode::NONE {
            return Wait::No;
        }
        let (mut bytes, mut was_behind) = (0, false);
        for topic in &body.responses {
            for data in &topic.partitions {
                let name = self.partition_key(&topic.topic, topic.topic_id, data.partition_index);
                let reader = (frame.connection, name);
                bytes += data.records.as_ref().map_or(0, |records| records.len());
                was_behind |= self.follow_partition(frame, fetch, reader, data);
            }
        }
        for (reader, (stable, high_watermark)) in self.sessions.unstable_on(frame.connection) {
            let position = self.sessions.positions.0.get(&reader);
            if (position.and_then(|it| it.offset)).is_none_or(|offset| offset >= stable) {
                self.hold(frame, Hold::at_offset(reader.1, stable, high_watermark));
            }
        }
        let had_enough = was_behind && bytes as i64 >= fetch.min_bytes.into();
        let may_wait = fetch.max_wait_ms > 0 && fetch.min_bytes > 0 && frame.error_codes.is_empty();
        match may_wait && !had_enough {
            true => Wait::UpTo(fetch.max_wait_ms.into()),
            false => Wait::No,
        }
    }

    /// Gives whether it brought records that, as far as is known, were there when the request was sent.
    fn follow_partition(
        &mut self,
        frame: &Frame,
        fetch: Fetch,
        reader: Reader,
        data: &PartitionData,
    ) -> bool {
        let (stable, high_watermark) = (data.last_stable_offset, data.high_watermark);
        if data.error_code != ErrorCode::NONE {
            self.sessions.unstable.0.remove(&reader);
            return false;
        }
        let is_unstable = (0..high_watermark).contains(&stable);
        if is_unstable && fetch.is_read_committed && !fetch.is_from_follower {
            *self.sessions.unstable.slot(reader.clone()) = (stable, high_watermark);
        } else {
            self.sessions.unstable.0.remove(&reader);
        }
        let records = data.records.as_deref().unwrap_or_default();
        let may_show_writer = is_unstable && !fetch.is_read_committed;
        self.learn_writer(frame, &reader.1, may_show_writer.then_some(stable), records);
        self.end_waits(frame, None, &reader.1, |offset| offset < Some(stable));

        let position = self.sessions.positions.slot(reader.clone());
        let end = match fetch.is_read_committed {
            true => stable,
            false => high_watermark,
        };
        let end_before = position.end.replace(end);
        let Some(Ok(first)) = (!records.is_empty()).then(|| Batch::parse(records)) else {
            return false;
        };
        let offset = *position.offset.get_or_insert(first.base_offset());
        if !fetch.is_from_follower {
            self.delivered(frame, reader, offset, &first);
        }
        // Nothing says where the log ended before a partition's first response, so its time must tell.
        let allowed = f64::from(fetch.max_wait_ms);
        let took = frame.latency_ms.unwrap_or_default();
        let seems_held = allowed * LIKELY_WAIT_SHARE < took && took <= allowed;
        end_before.map_or(!seems_held, |end| offset < end)
    }
}
