//! ConsumerGroupHeartbeat, with which a member joins, subscribes, reports what it has, and leaves.

use std::collections::BTreeSet;

use kafka_xray_codec::messages::consumer_group_heartbeat_response::{Assignment, TopicPartitions};
use kafka_xray_codec::messages::{
    ConsumerGroupHeartbeatRequest as Request, ConsumerGroupHeartbeatResponse as Response,
};
use kafka_xray_codec::{ErrorCode, ErrorKind, Str};

use super::ConsumerGroup;
use super::assignors::Assignor;
use super::member::{Member, MemberState, Partitions, STATIC_LEAVE, Situation, by_topic_id};
use crate::broker::GroupState::Empty;
use crate::broker::groups::GroupCoordinator;
use crate::broker::node::{Call, Node};
use crate::broker::pattern::Pattern;
use crate::broker::refusal::{Refusal, insist, valid_if};

/// The member epochs with which a member joins, and leaves for good.
const JOINING: i32 = 0;
const LEAVING: i32 = -1;
/// From this version on, a member makes up its own id.
const FIRST_OWN_ID_VERSION: i16 = 1;

pub(in crate::broker) fn consumer_group_heartbeat(
    groups: &mut GroupCoordinator,
    node: &mut Node,
    call: &Call,
    mut request: Request,
) -> Response {
    let result = check(&request, call.version).and_then(|()| {
        groups.check_coordinator().map_err(refusal)?;
        if request.member_id.is_empty() {
            request.member_id = groups.new_member_uuid().into();
        }
        let group = groups.consumer_group(node, &request)?;
        if request.member_epoch < JOINING {
            return group.depart(node, &request).map_err(refusal);
        }
        let response = group.change(node, |group, node| group.heartbeat(node, call, &request))?;
        // Kafka does this in the background, so a member hears the result in its next heartbeat.
        if group.should_resolve_regexes(node) {
            let resolved = group.change(node, |group, node| group.resolve_regexes(node));
            node.succeeded(resolved);
        }
        Ok(response)
    });
    match result {
        Ok(response) => Response {
            member_id: Some(request.member_id),
            ..response
        },
        Err(refusal) => Response {
            error_code: refusal.error,
            error_message: refusal.message(),
            ..Default::default()
        },
    }
}

fn refusal(error: ErrorCode) -> Refusal {
    let reason = match error {
        ErrorCode::NOT_COORDINATOR => "another broker coordinates the group",
        ErrorCode::GROUP_ID_NOT_FOUND => "there is no consumer group with this id",
        ErrorCode::FENCED_INSTANCE_ID => "another member has taken over the instance id",
        ErrorCode::UNRELEASED_INSTANCE_ID => "a member that has not left has the instance id",
        ErrorCode::FENCED_MEMBER_EPOCH => {
            "the epoch is not the member's: it must give up its partitions and rejoin"
        }
        _ => "the group has no such member",
    };
    Refusal::new(error, reason)
}

/// What can be told from the request alone.
fn check(request: &Request, version: i16) -> Result<(), Refusal> {
    let is_blank = |text: &Str| text.as_bytes().trim_ascii().is_empty();
    let epoch = request.member_epoch;
    let needs_id = version >= FIRST_OWN_ID_VERSION || !matches!(epoch, JOINING | STATIC_LEAVE);
    valid_if(
        !(needs_id && is_blank(&request.member_id)),
        "the member id is empty",
    )?;
    valid_if(!is_blank(&request.group_id), "the group id is empty")?;
    valid_if(
        !request.instance_id.as_ref().is_some_and(is_blank),
        "the instance id is empty",
    )?;
    valid_if(
        !request.rack_id.as_ref().is_some_and(is_blank),
        "the rack id is empty",
    )?;
    valid_if(epoch >= STATIC_LEAVE, "there is no such member epoch")?;
    valid_if(
        epoch != STATIC_LEAVE || request.instance_id.is_some(),
        "only a static member can leave for a while",
    )?;
    let owns_nothing = request.topic_partitions.as_ref().is_some_and(Vec::is_empty);
    valid_if(
        epoch != JOINING || is_complete(request) && owns_nothing,
        "a member joins with a rebalance timeout, a subscription and an empty list of partitions",
    )?;
    let is_known = |name: &Str| {
        Assignor::ALL
            .iter()
            .any(|assignor| *name == assignor.name())
    };
    insist(
        request.server_assignor.as_ref().is_none_or(is_known),
        ErrorCode::UNSUPPORTED_ASSIGNOR,
        "the assignors are uniform and range",
    )
}

/// A member leaves out what has not changed, except when it joins and after an error.
fn is_complete(request: &Request) -> bool {
    request.rebalance_timeout_ms != -1
        && (request.subscribed_topic_names.is_some() || request.subscribed_topic_regex.is_some())
        && request.topic_partitions.is_some()
}

fn check_regex(regex: &Str) -> Result<(), Refusal> {
    Pattern::compile(&regex.to_string_lossy())
        .map(drop)
        .map_err(|error| {
            let code = match error.kind() {
                ErrorKind::LimitExceeded => ErrorCode::UNKNOWN_SERVER_ERROR,
                _ => ErrorCode::INVALID_REGULAR_EXPRESSION,
            };
            Refusal::new(code, error.message())
        })
}

impl GroupCoordinator {
    /// A member that joins creates the group, if need be in place of an empty classic one.
    fn consumer_group(
        &mut self,
        node: &mut Node,
        request: &Request,
    ) -> Result<&mut ConsumerGroup, Refusal> {
        let id = &request.group_id;
        if request.member_epoch == JOINING && !self.consumer.contains_key(id) {
            insist(
                self.classic
                    .get(id)
                    .is_none_or(|group| group.state == Empty),
                ErrorCode::GROUP_ID_NOT_FOUND,
                "the group has members that use the classic protocol, and this broker does not mix the two",
            )?;
            // The one way in which the first heartbeat can still fail, and it must leave no group.
            request
                .subscribed_topic_regex
                .as_ref()
                .map_or(Ok(()), check_regex)?;
            self.remove_empty(node, id);
            self.consumer
                .insert(id.clone(), ConsumerGroup::new(id.clone()));
        }
        self.consumer
            .get_mut(id)
            .ok_or_else(|| refusal(ErrorCode::GROUP_ID_NOT_FOUND))
    }
}

impl ConsumerGroup {
    /// A static member that means to come back keeps its partitions until its session ends.
    fn depart(&mut self, node: &mut Node, request: &Request) -> Result<Response, ErrorCode> {
        let id = &request.member_id;
        self.identified(id, request.instance_id.as_ref())?;
        if request.member_epoch == LEAVING {
            self.remove(node, std::slice::from_ref(id));
        } else {
            self.change(node, |group, _| {
                let member = group
                    .members
                    .get_mut(id)
                    .ok_or(ErrorCode::UNKNOWN_MEMBER_ID)?;
                (member.current.epoch, member.revocation_ends) = (STATIC_LEAVE, None);
                member.current.revoking.clear();
                member
                    .current
                    .assigned
                    .values_mut()
                    .for_each(|since| *since = 0);
                Ok::<_, ErrorCode>(())
            })?;
        }
        Ok(Response {
            member_epoch: request.member_epoch,
            ..Default::default()
        })
    }

    fn heartbeat(
        &mut self,
        node: &Node,
        call: &Call,
        request: &Request,
    ) -> Result<Response, Refusal> {
        let id = &request.member_id;
        let owned = request.topic_partitions.as_ref().map(|topics| {
            Partitions::from_iter(topics.iter().flat_map(|topic| {
                topic
                    .partitions
                    .iter()
                    .map(|&index| (topic.topic_id, index))
            }))
        });
        let assignor = self.assignor();
        let before = self.admit(request, owned.as_ref()).map_err(refusal)?;
        let mut member = before.clone();
        subscribe(&mut member, node, call, request);
        let (old, new) = (&before.subscription, &member.subscription);
        let (has_new_topics, has_new_regex) = (new.topics != old.topics, new.regex != old.regex);
        if has_new_regex {
            check_regex(&new.regex)?;
        }
        let is_resolved = new.regex.is_empty() || self.regexes.contains_key(&new.regex);
        self.members.insert(id.clone(), member.clone());
        self.forget_unused_regexes();

        let have_topics_changed = std::mem::take(&mut self.should_check_topics)
            && self.hash_topics(&node.image) != self.topics_hash;
        if has_new_topics
            || has_new_regex && is_resolved
            || self.assignor() != assignor
            || have_topics_changed
        {
            self.begin_epoch(node);
        }
        self.assign(node);

        let member = self
            .reconciled(node, id, owned.as_ref(), has_new_topics || has_new_regex)
            .map_err(refusal)?;
        let current = &member.current;
        let is_news = is_complete(request) || current.assigned != before.current.assigned;
        let response = Response {
            member_epoch: current.epoch,
            heartbeat_interval_ms: node.config.consumer_heartbeat_interval,
            assignment: is_news.then(|| Assignment {
                topic_partitions: by_topic_id(current.assigned.keys(), |topic_id, partitions| {
                    TopicPartitions {
                        topic_id,
                        partitions,
                        ..Default::default()
                    }
                }),
                ..Default::default()
            }),
            ..Default::default()
        };
        self.members.insert(id.clone(), member);
        Ok(response)
    }

    /// The member as it was. One that takes over an instance id takes its partitions too.
    fn admit(
        &mut self,
        request: &Request,
        owned: Option<&Partitions>,
    ) -> Result<Member, ErrorCode> {
        let (id, instance_id) = (&request.member_id, request.instance_id.as_ref());
        if request.member_epoch != JOINING {
            let member = self.identified(id, instance_id)?;
            let is_current = member
                .current
                .accepts_heartbeat(request.member_epoch, owned);
            return is_current
                .then(|| member.clone())
                .ok_or(ErrorCode::FENCED_MEMBER_EPOCH);
        }
        let Some(owner) = instance_id.and_then(|it| self.static_member(it)).cloned() else {
            return Ok(self.members.get(id).cloned().unwrap_or_default());
        };
        let away = self
            .members
            .remove(&owner)
            .filter(|member| member.current.epoch == STATIC_LEAVE);
        let mut member = away.ok_or(ErrorCode::UNRELEASED_INSTANCE_ID)?;
        (member.current.epoch, member.current.previous_epoch) = (0, 0);
        Ok(member)
    }

    /// The member after one step towards its target.
    fn reconciled(
        &self,
        node: &Node,
        id: &Str,
        owned: Option<&Partitions>,
        has_subscription_changed: bool,
    ) -> Result<Member, ErrorCode> {
        let member = self.member(id)?;
        let subscribed: BTreeSet<_> = self
            .existing_topics(member, &node.image)
            .map(|topic| topic.id)
            .collect();
        let target = member
            .target
            .iter()
            .filter(|(topic, _)| subscribed.contains(topic));
        let situation = Situation {
            target_epoch: self.assignment_epoch,
            target: target.copied().collect(),
            subscribed: &subscribed,
            owned,
            is_held_by_another: &|partition| {
                self.members
                    .iter()
                    .any(|(other, it)| other != id && it.current.holds(partition))
            },
        };
        let current = member.current.next(&situation, has_subscription_changed);
        let mut revocation_ends = member.revocation_ends;
        if current != member.current {
            let must_revoke = current.state == MemberState::UnrevokedPartitions;
            revocation_ends =
                must_revoke.then(|| node.after(member.subscription.rebalance_timeout_ms));
        }
        Ok(Member {
            current,
            revocation_ends,
            ..member.clone()
        })
    }
}

/// Takes over what the request says, and renews the session.
fn subscribe(member: &mut Member, node: &Node, call: &Call, request: &Request) {
    member.session_ends = node.after(node.config.consumer_session_timeout);
    let it = &mut member.subscription;
    it.client_id = call.client_id.clone();
    it.client_host = node.client_host(call);
    it.instance_id = request.instance_id.clone().or(it.instance_id.take());
    it.rack_id = request.rack_id.clone().or(it.rack_id.take());
    it.assignor = request.server_assignor.clone().or(it.assignor.take());
    if request.rebalance_timeout_ms != -1 {
        it.rebalance_timeout_ms = request.rebalance_timeout_ms;
    }
    if let Some(topics) = &request.subscribed_topic_names {
        it.topics = topics.iter().cloned().collect();
    }
    if let Some(regex) = &request.subscribed_topic_regex {
        it.regex = regex.clone();
    }
}
