//! Summaries of what consumers fetch, and the topic names that Metadata teaches.

use super::fetching::Fetch;
use super::latency::Wait;
use super::{RequestKind, Stories, request_body, response_body};
use crate::Frame;
use crate::phrase::{Phrase, counting, listed};
use crate::wording::named;
use kafka_xray_codec::isolation::READ_COMMITTED;
use kafka_xray_codec::messages::{FetchRequest, FetchResponse, MetadataResponse};
use kafka_xray_codec::{ApiKey, ErrorCode, Uuid};

impl Stories {
    #[inline(never)]
    pub(super) fn fetch(&mut self, frame: &mut Frame) -> Option<RequestKind> {
        let body: FetchRequest = request_body(frame)?;
        frame.summary = listed(body.topics.iter().flat_map(|topic| {
            topic.partitions.iter().map(|each| {
                let partition = self.partition_name(&topic.topic, topic.topic_id, each.partition);
                (partition, " from offset ", each.fetch_offset)
            })
        }));
        let isolation = if body.isolation_level == READ_COMMITTED {
            "read_committed"
        } else {
            "read_uncommitted"
        };
        let separator = (!frame.summary.is_empty()).then_some(", ");
        (separator, isolation).append_to(&mut frame.summary);
        Some(RequestKind::Fetch(self.follow_fetch(frame, &body)))
    }

    pub(super) fn fetched(&mut self, frame: &mut Frame, fetch: Fetch) -> Option<Wait> {
        let body = response_body(frame)?;
        frame.summary = self.describe_fetched(&body);
        Some(self.follow_fetched(frame, fetch, &body))
    }

    pub(super) fn describe_response(&mut self, frame: &mut Frame) -> Option<()> {
        if ApiKey(frame.api_key?) == ApiKey::METADATA {
            self.learn_topics(response_body(frame)?);
        }
        Some(())
    }

    #[inline(never)]
    fn learn_topics(&mut self, body: MetadataResponse) {
        for topic in body.topics {
            if let Some(name) = topic
                .name
                .filter(|name| !name.is_empty() && topic.topic_id != Uuid::ZERO)
            {
                *self.topic_names.slot(topic.topic_id.0) = named(&name);
            }
        }
    }

    #[inline(never)]
    fn describe_fetched(&self, body: &FetchResponse) -> String {
        listed(body.responses.iter().flat_map(|topic| {
            topic
                .partitions
                .iter()
                .filter(|data| data.error_code == ErrorCode::NONE)
                .map(|data| {
                    let partition =
                        self.partition_name(&topic.topic, topic.topic_id, data.partition_index);
                    let size = data.records.as_ref().map_or(0, |records| records.len());
                    let (stable, high) = (data.last_stable_offset, data.high_watermark);
                    (
                        (counting(size as i64, "byte"), " of ", partition),
                        (", high watermark ", high),
                        ((0..high).contains(&stable)).then_some((", last stable offset ", stable)),
                    )
                })
        }))
    }
}
