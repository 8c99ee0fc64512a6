//! A consumer group in `__consumer_offsets`: two records for the group, three for each member, and
//! one for each regular expression.

use std::collections::{BTreeMap, BTreeSet};

use kafka_xray_codec::messages::consumer_group_current_member_assignment_value::TopicPartitions;
use kafka_xray_codec::messages::consumer_group_target_assignment_member_value::TopicPartition as TargetTopic;
use kafka_xray_codec::messages::{
    ConsumerGroupCurrentMemberAssignmentValue as CurrentAssignmentValue,
    ConsumerGroupMemberMetadataKey as MemberKey,
    ConsumerGroupMemberMetadataValue as SubscriptionValue, ConsumerGroupMetadataKey as GroupKey,
    ConsumerGroupMetadataValue as EpochValue, ConsumerGroupRegularExpressionValue as RegexValue,
    ConsumerGroupTargetAssignmentMemberValue as TargetValue,
    ConsumerGroupTargetAssignmentMetadataValue as TargetEpochValue,
};
use kafka_xray_codec::records::Record;
use kafka_xray_codec::stored::{decode_key, decode_value};
use kafka_xray_codec::{Message, Result, Str};

use super::ConsumerGroup;
use super::member::{
    CurrentAssignment, Holdings, Member, MemberState, Partitions, Subscription, by_topic_id,
};
use super::subscriptions::ResolvedRegex;
use crate::broker::stored::Entry;
use crate::broker::{TopicPartition, node::Node};

/// Key types. These two have the layout of [`GroupKey`],
const EPOCH: i16 = 3;
const TARGET_EPOCH: i16 = 6;
/// and these that of [`MemberKey`], the last with an expression in the member's place.
const SUBSCRIPTION: i16 = 5;
const TARGET: i16 = 7;
const CURRENT_ASSIGNMENT: i16 = 8;
const REGEX: i16 = 16;

impl ConsumerGroup {
    /// Writes a record for each part that differs, in the order that Kafka needs to load them.
    pub fn store_changes(&self, node: &mut Node, before: &Self) {
        let mut entries = Vec::new();
        let gone = before
            .members
            .keys()
            .filter(|id| !self.members.contains_key(*id));
        for key in gone.map(|id| self.key_for(id)) {
            entries.extend(
                [CURRENT_ASSIGNMENT, TARGET, SUBSCRIPTION].map(|kind| Entry::tombstone(kind, &key)),
            );
        }
        entries.extend(self.changed(
            before,
            SUBSCRIPTION,
            |it| &it.subscription,
            subscription_value,
        ));
        for regex in BTreeSet::from_iter(before.regexes.keys().chain(self.regexes.keys())) {
            entries.extend(match self.regexes.get(regex) {
                now if now == before.regexes.get(regex) => None,
                Some(now) => Some(Entry::new(
                    REGEX,
                    &self.key_for(regex),
                    0,
                    &regex_value(now),
                )),
                None => Some(Entry::tombstone(REGEX, &self.key_for(regex))),
            });
        }
        if self.epoch != before.epoch {
            let value = EpochValue {
                epoch: self.epoch,
                metadata_hash: self.topics_hash,
                ..Default::default()
            };
            entries.push(Entry::new(EPOCH, &self.key(), 0, &value));
        }
        entries.extend(self.changed(before, TARGET, |it| &it.target, target_value));
        if self.assignment_epoch != before.assignment_epoch {
            let value = TargetEpochValue {
                assignment_epoch: self.assignment_epoch,
                assignment_timestamp: self.assigned_at,
                ..Default::default()
            };
            entries.push(Entry::new(TARGET_EPOCH, &self.key(), 0, &value));
        }
        entries.extend(self.changed(
            before,
            CURRENT_ASSIGNMENT,
            |it| &it.current,
            current_assignment_value,
        ));
        node.append_entries(&TopicPartition::consumer_offsets(), entries);
    }

    /// For a group that has no members.
    pub fn store_deletion(&self, node: &mut Node) {
        let entries = [TARGET_EPOCH, EPOCH].map(|kind| Entry::tombstone(kind, &self.key()));
        node.append_entries(&TopicPartition::consumer_offsets(), entries);
    }

    /// The records of one kind for the members in whom that part is new.
    fn changed<P: PartialEq, V: Message>(
        &self,
        before: &Self,
        kind: i16,
        part: fn(&Member) -> &P,
        value: fn(&P) -> V,
    ) -> Vec<Result<Entry>> {
        let members = self.members.iter();
        let changed =
            members.filter(|(id, member)| before.members.get(*id).map(part) != Some(part(member)));
        changed
            .map(|(id, member)| Entry::new(kind, &self.key_for(id), 0, &value(part(member))))
            .collect()
    }

    fn key(&self) -> GroupKey {
        GroupKey {
            group_id: self.id.clone(),
            ..Default::default()
        }
    }

    fn key_for(&self, member_id: &Str) -> MemberKey {
        MemberKey {
            group_id: self.id.clone(),
            member_id: member_id.clone(),
            ..Default::default()
        }
    }
}

fn subscription_value(subscription: &Subscription) -> SubscriptionValue {
    let it = subscription.clone();
    SubscriptionValue {
        instance_id: it.instance_id,
        rack_id: it.rack_id,
        client_id: it.client_id,
        client_host: it.client_host,
        subscribed_topic_names: it.topics.into_iter().collect(),
        subscribed_topic_regex: Some(it.regex),
        rebalance_timeout_ms: it.rebalance_timeout_ms,
        server_assignor: it.assignor,
        classic_member_metadata: None,
        ..Default::default()
    }
}

fn regex_value(regex: &ResolvedRegex) -> RegexValue {
    RegexValue {
        topics: regex.topics.iter().cloned().collect(),
        version: regex.version,
        timestamp: regex.timestamp,
        ..Default::default()
    }
}

fn target_value(target: &Partitions) -> TargetValue {
    let topic_partitions = by_topic_id(target, |topic_id, partitions| TargetTopic {
        topic_id,
        partitions,
        ..Default::default()
    });
    TargetValue {
        topic_partitions,
        ..Default::default()
    }
}

fn current_assignment_value(current: &CurrentAssignment) -> CurrentAssignmentValue {
    let topics = |holdings: &Holdings| {
        by_topic_id(holdings.keys(), |topic_id, partitions| TopicPartitions {
            topic_id,
            assignment_epochs: partitions
                .iter()
                .map(|&index| holdings.get(&(topic_id, index)).copied())
                .collect(),
            partitions,
            ..Default::default()
        })
    };
    CurrentAssignmentValue {
        member_epoch: current.epoch,
        previous_member_epoch: current.previous_epoch,
        state: current.state as i8,
        assigned_partitions: topics(&current.assigned),
        partitions_pending_revocation: topics(&current.revoking),
        ..Default::default()
    }
}

/// Applies a record, if it is a consumer group's. After compaction, any may come first.
pub fn replay(
    groups: &mut BTreeMap<Str, ConsumerGroup>,
    node: &Node,
    record: &Record,
) -> Option<()> {
    let kind = i16::from_be_bytes(*record.key?.first_chunk()?);
    let (group_id, name) = match kind {
        EPOCH | TARGET_EPOCH => (
            decode_key::<GroupKey>(record.key, kind)?.group_id,
            Str::default(),
        ),
        SUBSCRIPTION | TARGET | CURRENT_ASSIGNMENT | REGEX => {
            decode_key(record.key, kind).map(|key: MemberKey| (key.group_id, key.member_id))?
        }
        _ => return None,
    };
    if record.value.is_none() {
        return match kind {
            EPOCH => groups.remove(&group_id).map(drop),
            SUBSCRIPTION => groups.get_mut(&group_id)?.members.remove(&name).map(drop),
            REGEX => groups.get_mut(&group_id)?.regexes.remove(&name).map(drop),
            _ => None,
        };
    }
    let group = groups
        .entry(group_id.clone())
        .or_insert_with(|| ConsumerGroup::new(group_id));
    match kind {
        EPOCH => {
            let value: EpochValue = decode_value(record.value)?;
            (group.epoch, group.topics_hash) = (value.epoch, value.metadata_hash);
        }
        TARGET_EPOCH => {
            let value: TargetEpochValue = decode_value(record.value)?;
            (group.assignment_epoch, group.assigned_at) =
                (value.assignment_epoch, value.assignment_timestamp);
        }
        REGEX => {
            let RegexValue {
                topics,
                version,
                timestamp,
                ..
            } = decode_value(record.value)?;
            let topics = topics.into_iter().collect();
            group.regexes.insert(
                name,
                ResolvedRegex {
                    topics,
                    version,
                    timestamp,
                },
            );
        }
        _ => replay_member(
            group.members.entry(name).or_default(),
            node,
            kind,
            record.value,
        )?,
    }
    Some(())
}

fn replay_member(member: &mut Member, node: &Node, kind: i16, value: Option<&[u8]>) -> Option<()> {
    match kind {
        SUBSCRIPTION => member.subscription = read_subscription(decode_value(value)?),
        CURRENT_ASSIGNMENT => member.current = read_current_assignment(decode_value(value)?),
        _ => {
            let topics = decode_value::<TargetValue>(value)?
                .topic_partitions
                .into_iter();
            member.target = topics
                .flat_map(|it| {
                    it.partitions
                        .into_iter()
                        .map(move |index| (it.topic_id, index))
                })
                .collect();
        }
    }
    member.session_ends = node.after(node.config.consumer_session_timeout);
    let must_revoke = !member.current.revoking.is_empty();
    member.revocation_ends =
        must_revoke.then(|| node.after(member.subscription.rebalance_timeout_ms));
    Some(())
}

fn read_subscription(value: SubscriptionValue) -> Subscription {
    Subscription {
        instance_id: value.instance_id,
        rack_id: value.rack_id,
        client_id: value.client_id,
        client_host: value.client_host,
        topics: value.subscribed_topic_names.into_iter().collect(),
        regex: value.subscribed_topic_regex.unwrap_or_default(),
        rebalance_timeout_ms: value.rebalance_timeout_ms,
        assignor: value.server_assignor,
    }
}

fn read_current_assignment(value: CurrentAssignmentValue) -> CurrentAssignment {
    let holdings = |topics: Vec<TopicPartitions>| {
        Holdings::from_iter(topics.into_iter().flat_map(|it| {
            let partitions = it
                .partitions
                .into_iter()
                .map(move |index| (it.topic_id, index));
            partitions.zip(it.assignment_epochs.unwrap_or_default())
        }))
    };
    let waiting = [
        MemberState::UnrevokedPartitions,
        MemberState::UnreleasedPartitions,
    ];
    CurrentAssignment {
        state: (waiting
            .into_iter()
            .find(|state| *state as i8 == value.state))
        .unwrap_or_default(),
        epoch: value.member_epoch,
        previous_epoch: value.previous_member_epoch,
        assigned: holdings(value.assigned_partitions),
        revoking: holdings(value.partitions_pending_revocation),
    }
}
