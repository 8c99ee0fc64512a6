//! One group's members, from the records of whichever protocol it speaks.

use crate::{
    Record,
    groups::{
        Description, GroupMember, GroupType, Subtopology, Tasks, TopicNames, classic_member,
        evidence::Tenure, members::places, task_partitions,
    },
    limits::TOPIC_NAME_BYTES,
};
use kafka_xray_codec::{
    Message, Str,
    messages::{
        ConsumerGroupCurrentMemberAssignmentValue, ConsumerGroupMemberMetadataKey,
        ConsumerGroupMemberMetadataValue, ConsumerGroupMetadataValue,
        ConsumerGroupPartitionMetadataValue, GroupMetadataValue,
        StreamsGroupCurrentMemberAssignmentValue, StreamsGroupMemberMetadataValue,
        StreamsGroupMetadataValue, StreamsGroupTopologyValue,
    },
    stored::{decode_key, decode_value},
};
use std::collections::{BTreeMap, BTreeSet, VecDeque};

const CLASSIC_GROUP: i16 = 2;
const CONSUMER_GROUP: i16 = 3;
const CONSUMER_TOPICS: i16 = 4;
const CONSUMER_MEMBER: i16 = 5;
const CONSUMER_ASSIGNMENT: i16 = 8;
const SHARE_GROUP: i16 = 11;
const STREAMS_GROUP: i16 = 17;
const STREAMS_MEMBER: i16 = 19;
const STREAMS_ASSIGNMENT: i16 = 22;
const STREAMS_TOPOLOGY: i16 = 23;

/// How many members that have left are remembered.
const DEPARTURES: usize = 256;

#[derive(Default)]
struct Member {
    tenure: Tenure,
    /// Whether its partitions have topic ids in place of names.
    has_topic_ids: bool,
    /// The topic that it subscribes to, if there is only one.
    only_topic: Option<String>,
    is_unreadable: bool,
    /// Its epoch, in the protocols that give it one.
    epoch: Option<i32>,
    tasks: Vec<Tasks>,
}

#[derive(Default)]
pub(super) struct Membership {
    group_type: Option<GroupType>,
    epoch: i32,
    members: BTreeMap<Str, Member>,
    departed: VecDeque<Member>,
    topology: Vec<Subtopology>,
    has_topic_pattern: bool,
    pub changed_at: Option<i64>,
}

/// `None` if the value cannot be read, and `Some(None)` for a tombstone.
fn value<M: Message>(record: &Record) -> Option<Option<M>> {
    match record.value {
        None => Some(None),
        bytes => decode_value(bytes).map(Some),
    }
}

/// The keys of all members' records are laid out alike.
fn member_id(kind: i16, record: &Record) -> Option<Str> {
    decode_key::<ConsumerGroupMemberMetadataKey>(record.key, kind).map(|it| it.member_id)
}

fn known(timeout_ms: i32) -> Option<i32> {
    (timeout_ms > 0).then_some(timeout_ms)
}

impl Member {
    fn identify(&mut self, instance_id: Option<&Str>, client_id: &Str, host: &Str) {
        let member = &mut self.tenure.member;
        member.instance_id = instance_id.map(Str::to_string);
        member.client_id = client_id.to_string();
        member.host = host.to_string();
    }
}

impl Membership {
    pub fn exists(&self) -> bool {
        self.group_type.is_some() || !self.members.is_empty()
    }

    pub fn add(&mut self, kind: i16, record: &Record, names: &mut TopicNames) -> Option<()> {
        let now = record.timestamp;
        match kind {
            CLASSIC_GROUP => self.classic(value(record)?, now),
            CONSUMER_GROUP => {
                let epoch = value::<ConsumerGroupMetadataValue>(record)?.map(|it| it.epoch);
                self.set_epoch(GroupType::Consumer, epoch);
            }
            STREAMS_GROUP => {
                let epoch = value::<StreamsGroupMetadataValue>(record)?.map(|it| it.epoch);
                self.set_epoch(GroupType::Streams, epoch);
            }
            SHARE_GROUP => self.set_epoch(GroupType::Share, record.value.map(|_| 0)),
            CONSUMER_TOPICS => {
                let topics = value::<ConsumerGroupPartitionMetadataValue>(record)?;
                let topics = topics.iter().flat_map(|it| &it.topics);
                names.extend(topics.map(|it| (it.topic_id.to_string(), it.topic_name.to_string())));
            }
            CONSUMER_MEMBER | STREAMS_MEMBER if record.value.is_none() => {
                self.depart(&member_id(kind, record)?, now);
            }
            // A member's assignment is deleted just before the member, who keeps it as its last.
            _ if record.value.is_none() => {}
            CONSUMER_MEMBER => {
                self.consumer(member_id(kind, record)?, decode_value(record.value)?, now)
            }
            STREAMS_MEMBER => {
                self.thread(member_id(kind, record)?, decode_value(record.value)?, now)
            }
            CONSUMER_ASSIGNMENT => {
                self.assign(member_id(kind, record)?, decode_value(record.value)?, now)
            }
            STREAMS_ASSIGNMENT => {
                self.assign_tasks(member_id(kind, record)?, decode_value(record.value)?, now)
            }
            STREAMS_TOPOLOGY => self.set_topology(decode_value(record.value)?),
            _ => {}
        }
        Some(())
    }

    /// A group that changes its protocol has the old one's record deleted, before or after.
    fn set_epoch(&mut self, group_type: GroupType, epoch: Option<i32>) {
        if epoch.is_some() || self.group_type.is_none_or(|it| it == group_type) {
            self.group_type = epoch.map(|_| group_type);
            self.epoch = epoch.unwrap_or_default();
        }
    }

    fn member(&mut self, id: Str, now: i64) -> &mut Member {
        self.members.entry(id).or_insert_with_key(|id| {
            self.changed_at = Some(now);
            let member = GroupMember {
                member_id: id.to_string(),
                ..GroupMember::default()
            };
            let tenure = Tenure {
                member,
                assigned_at: now,
                ..Tenure::default()
            };
            Member {
                tenure,
                ..Member::default()
            }
        })
    }

    fn depart(&mut self, id: &Str, now: i64) {
        self.changed_at = Some(now);
        if let Some(mut member) = self.members.remove(id) {
            member.tenure.left_at = Some(now);
            self.departed.push_back(member);
        }
        if self.departed.len() > DEPARTURES {
            self.departed.pop_front();
        }
    }

    /// The coordinator writes the whole group when a rebalance ends.
    fn classic(&mut self, group: Option<GroupMetadataValue>, now: i64) {
        self.set_epoch(GroupType::Classic, group.as_ref().map(|it| it.generation));
        if self.group_type.is_some_and(|it| it != GroupType::Classic) {
            return;
        }
        let group = group.unwrap_or_default();
        let staying: BTreeSet<_> = group.members.iter().map(|it| &it.member_id).collect();
        let gone: Vec<_> = self
            .members
            .keys()
            .filter(|it| !staying.contains(it))
            .cloned()
            .collect();
        for id in gone {
            self.depart(&id, now);
        }
        self.changed_at = Some(now);
        let protocol = group.protocol.clone().unwrap_or_default();
        let protocols = (
            &*group.protocol_type.to_string_lossy(),
            &*protocol.to_string_lossy(),
        );
        for it in &group.members {
            let read = classic_member(protocols, &it.subscription, &it.assignment);
            let member = self.member(it.member_id.clone(), now);
            member.identify(
                it.group_instance_id.as_ref(),
                &it.client_id,
                &it.client_host,
            );
            (member.epoch, member.has_topic_ids) = (None, false);
            member.is_unreadable = read.partitions.is_none();
            let (tenure, partitions) = (&mut member.tenure, read.partitions.unwrap_or_default());
            if tenure.member.partitions != partitions {
                (tenure.member.partitions, tenure.assigned_at) = (partitions, now);
            }
            tenure.member.process_id = read.process_id;
            tenure.session_timeout_ms = known(it.session_timeout);
            tenure.rebalance_timeout_ms = known(it.rebalance_timeout);
        }
    }

    fn consumer(&mut self, id: Str, it: ConsumerGroupMemberMetadataValue, now: i64) {
        let member = self.member(id, now);
        member.identify(it.instance_id.as_ref(), &it.client_id, &it.client_host);
        member.tenure.rebalance_timeout_ms = known(it.rebalance_timeout_ms);
        member.tenure.session_timeout_ms =
            it.classic_member_metadata.map(|it| it.session_timeout_ms);
        let has_pattern = it.subscribed_topic_regex.is_some_and(|it| !it.is_empty());
        member.only_topic = match &it.subscribed_topic_names[..] {
            [topic] if !has_pattern => Some(topic.to_string()),
            _ => None,
        };
    }

    fn thread(&mut self, id: Str, it: StreamsGroupMemberMetadataValue, now: i64) {
        let member = self.member(id, now);
        member.identify(it.instance_id.as_ref(), &it.client_id, &it.client_host);
        member.tenure.rebalance_timeout_ms = known(it.rebalance_timeout_ms);
        member.tenure.member.process_id = Some(it.process_id.to_string());
    }

    fn assign(&mut self, id: Str, it: ConsumerGroupCurrentMemberAssignmentValue, now: i64) {
        let topics = it.assigned_partitions.iter();
        let partitions = places(topics.map(|it| (it.topic_id.to_string(), &it.partitions)));
        let member = self.member(id, now);
        (member.epoch, member.has_topic_ids) = (Some(it.member_epoch), true);
        if member.tenure.member.partitions != partitions {
            (member.tenure.member.partitions, member.tenure.assigned_at) = (partitions, now);
            self.changed_at = Some(now);
        }
    }

    fn assign_tasks(&mut self, id: Str, it: StreamsGroupCurrentMemberAssignmentValue, now: i64) {
        let tasks = it.active_tasks.into_iter().map(|it| Tasks {
            subtopology_id: it.subtopology_id.to_string(),
            partitions: it.partitions,
        });
        let tasks: Vec<_> = tasks.collect();
        let member = self.member(id, now);
        member.epoch = Some(it.member_epoch);
        if member.tasks != tasks {
            (member.tasks, member.tenure.assigned_at) = (tasks, now);
            self.changed_at = Some(now);
        }
    }

    fn set_topology(&mut self, topology: StreamsGroupTopologyValue) {
        let parts = &topology.subtopologies;
        self.has_topic_pattern = parts.iter().any(|it| !it.source_topic_regex.is_empty());
        let parts = parts.iter().map(|it| {
            let repartitioned = it.repartition_source_topics.iter().map(|it| &it.name);
            Subtopology {
                subtopology_id: it.subtopology_id.to_string(),
                topics: it
                    .source_topics
                    .iter()
                    .chain(repartitioned)
                    .map(Str::to_string)
                    .collect(),
            }
        });
        self.topology = parts.collect();
    }

    /// A classic group's rebalance leaves no record until it ends.
    fn state(&self) -> &'static str {
        // A static member that is away has a negative epoch, and keeps its partitions.
        let is_behind = |it: &Member| {
            it.epoch
                .is_some_and(|epoch| (0..self.epoch).contains(&epoch))
        };
        match self.members.values().any(is_behind) {
            _ if self.members.is_empty() => "Empty",
            true => "Reconciling",
            false => "Stable",
        }
    }

    /// `None` if the members have more partitions than there is `room` for. Few tasks can stand for many.
    pub fn finish(
        self,
        names: &TopicNames,
        room: &mut usize,
    ) -> Option<(Description, Vec<Tenure>)> {
        let mut description = Description {
            group_type: self.group_type.unwrap_or(GroupType::Classic),
            state: self.state().into(),
            members: Vec::new(),
            has_assignments: !self.has_topic_pattern,
        };
        let mut tenures = Vec::new();
        for mut it in self.departed.into_iter().chain(self.members.into_values()) {
            let partitions = &mut it.tenure.member.partitions;
            partitions.extend(task_partitions(&self.topology, &it.tasks));
            let count = partitions.len();
            *room = room.checked_sub(count)?;
            partitions.retain_mut(|place| {
                if !it.has_topic_ids {
                    return true;
                }
                let name = names.get(&place.topic).or(it.only_topic.as_ref());
                let name = name.filter(|name| name.len() <= TOPIC_NAME_BYTES);
                name.inspect(|name| place.topic.clone_from(name)).is_some()
            });
            partitions.sort_unstable();
            if it.tenure.left_at.is_none() {
                description.has_assignments &= !it.is_unreadable && partitions.len() == count;
                description.members.push(it.tenure.member.clone());
            }
            tenures.push(it.tenure);
        }
        Some((description, tenures))
    }
}
