//! OffsetFetch, which a consumer must have answered before it can read.

use super::holds::Hold;
use super::{RequestKind, Stories, request_body, response_body};
use crate::Frame;
use crate::phrase::listed;
use crate::wording::named;
use kafka_xray_codec::messages::{OffsetFetchRequest, OffsetFetchResponse};
use kafka_xray_codec::{ErrorCode, Str, Uuid};

pub(super) struct OffsetFetch {
    /// From version 8, the response names its groups.
    group: String,
    /// Only then does a broker say that a transaction's offsets are pending.
    requires_stable: bool,
}

impl Stories {
    #[inline(never)]
    pub(super) fn offset_fetch(&mut self, frame: &mut Frame) -> Option<RequestKind> {
        let body: OffsetFetchRequest = request_body(frame)?;
        let only = body.groups.is_empty().then_some(&body.group_id);
        let groups = body.groups.iter().map(|it| &it.group_id).chain(only);
        frame.summary = listed(groups.map(|group| ("group ", group)));
        if let Some(group) = body.groups.first()
            && let Some(member_id) = &group.member_id
        {
            self.involve_member(frame, &group.group_id, member_id);
        }
        Some(RequestKind::OffsetFetch(OffsetFetch {
            group: named(&body.group_id),
            requires_stable: body.require_stable,
        }))
    }

    #[inline(never)]
    pub(super) fn offsets_fetched(
        &mut self,
        frame: &mut Frame,
        request: &OffsetFetch,
    ) -> Option<()> {
        let body: OffsetFetchResponse = response_body(frame)?;
        let older = body.topics.iter().flat_map(|topic| {
            topic.partitions.iter().map(move |it| {
                let place = (&topic.name, Uuid::ZERO, it.partition_index);
                (None, place, it.committed_offset, it.error_code)
            })
        });
        let newer = body.groups.iter().flat_map(|group| {
            group.topics.iter().flat_map(move |topic| {
                topic.partitions.iter().map(move |it| {
                    let place = (&topic.name, topic.topic_id, it.partition_index);
                    let group: Option<&Str> = Some(&group.group_id);
                    (group, place, it.committed_offset, it.error_code)
                })
            })
        });
        let results = older.chain(newer);
        frame.summary = listed(
            results
                .clone()
                .map(|(_, (topic, id, index), offset, error)| {
                    let is_known = error == ErrorCode::NONE;
                    (
                        self.partition_name(topic, id, index),
                        (is_known && offset >= 0).then_some((" at offset ", offset)),
                        (is_known && offset < 0).then_some(" has no committed offset"),
                    )
                }),
        );
        for (group, (topic, id, index), _, error) in results {
            let group = group.map_or_else(|| request.group.clone(), named);
            let partition = self.partition_key(topic, id, index);
            if error == ErrorCode::UNSTABLE_OFFSET_COMMIT {
                self.hold(frame, Hold::for_offsets(group, partition));
            } else if error == ErrorCode::NONE && request.requires_stable {
                self.end_waits(frame, Some(&group), &partition, |_| true);
            }
        }
        Some(())
    }
}
