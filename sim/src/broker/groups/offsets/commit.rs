//! OffsetCommit, and TxnOffsetCommit, whose offsets count only once their transaction commits.

use kafka_xray_codec::messages::offset_commit_response::{
    OffsetCommitResponsePartition, OffsetCommitResponseTopic,
};
use kafka_xray_codec::messages::txn_offset_commit_response::{
    TxnOffsetCommitResponsePartition, TxnOffsetCommitResponseTopic,
};
use kafka_xray_codec::messages::{
    OffsetCommitRequest, OffsetCommitResponse, TxnOffsetCommitRequest, TxnOffsetCommitResponse,
};
use kafka_xray_codec::records::BatchOptions;
use kafka_xray_codec::{ErrorCode, Str};

use super::{Commit, store};
use crate::broker::GroupState::{CompletingRebalance, Empty};
use crate::broker::TopicPartition;
use crate::broker::groups::GroupCoordinator;
use crate::broker::log::Origin;
use crate::broker::metadata::TopicRef;
use crate::broker::node::{Call, Node, require};
use crate::broker::partitions::verification::{Claim, Verifications, Verifier, Write};

/// `offset.metadata.max.bytes`.
const MAX_METADATA_BYTES: usize = 4096;
/// From these versions on, a client knows GROUP_ID_NOT_FOUND and STALE_MEMBER_EPOCH.
const FIRST_EPOCH_VERSION: i16 = 9;
const FIRST_TXN_EPOCH_VERSION: i16 = 6;
const FIRST_TOPIC_ID_VERSION: i16 = 10;
const FIRST_TXN_TOPIC_ID_VERSION: i16 = 6;

/// Both requests list their offsets alike, but in structs of their own.
macro_rules! commits_in {
    ($request:expr, $image:expr, $uses_ids:expr) => {{
        let mut commits = Vec::new();
        for topic in &$request.topics {
            let named = TopicRef::new($uses_ids, &topic.name, topic.topic_id);
            commits.extend(topic.partitions.iter().map(|partition| {
                Ok::<_, ErrorCode>(Commit {
                    group_id: $request.group_id.clone(),
                    partition: $image.resolve(named, partition.partition_index)?,
                    topic_id: $image.find(named)?.id,
                    offset: partition.committed_offset,
                    leader_epoch: partition.committed_leader_epoch,
                    metadata: partition.committed_metadata.clone().unwrap_or_default(),
                })
            }));
        }
        commits
    }};
}

/// And so do both responses.
macro_rules! results {
    ($request:expr, $errors:expr, $topic:ident, $partition:ident) => {{
        let mut errors = $errors.into_iter();
        let topics = $request.topics.iter().map(|topic| {
            let partitions = topic.partitions.iter().zip(errors.by_ref());
            $topic {
                name: topic.name.clone(),
                topic_id: topic.topic_id,
                partitions: Vec::from_iter(partitions.map(|(asked, error_code)| $partition {
                    partition_index: asked.partition_index,
                    error_code,
                    ..Default::default()
                })),
                ..Default::default()
            }
        });
        topics.collect()
    }};
}

/// Who commits. A consumer that assigns its own partitions has no member id and generation -1.
struct Committer<'a> {
    group_id: &'a Str,
    member_id: &'a Str,
    instance_id: &'a Option<Str>,
    generation: i32,
    is_transactional: bool,
    knows_epochs: bool,
}

pub(in crate::broker) fn offset_commit(
    groups: &mut GroupCoordinator,
    node: &mut Node,
    call: &Call,
    request: OffsetCommitRequest,
) -> OffsetCommitResponse {
    let committer = Committer {
        group_id: &request.group_id,
        member_id: &request.member_id,
        instance_id: &request.group_instance_id,
        generation: request.generation_id_or_member_epoch,
        is_transactional: false,
        knows_epochs: call.version >= FIRST_EPOCH_VERSION,
    };
    let commits = commits_in!(request, node.image, call.version >= FIRST_TOPIC_ID_VERSION);
    let errors = each_error(&commits, |fitting| {
        groups.admit(node, &committer, fitting)?;
        groups.write(
            node,
            fitting,
            BatchOptions::default(),
            Origin::Coordinator(None),
        )
    });
    let topics = results!(
        request,
        errors,
        OffsetCommitResponseTopic,
        OffsetCommitResponsePartition
    );
    OffsetCommitResponse {
        topics,
        ..Default::default()
    }
}

fn txn_commits(
    node: &Node,
    call: &Call,
    request: &TxnOffsetCommitRequest,
) -> Vec<Result<Commit, ErrorCode>> {
    commits_in!(
        request,
        node.image,
        call.version >= FIRST_TXN_TOPIC_ID_VERSION
    )
}

pub(in crate::broker) fn txn_offset_commit(
    groups: &mut GroupCoordinator,
    node: &mut Node,
    verifier: &mut Verifier,
    call: Call,
    request: TxnOffsetCommitRequest,
) {
    let has_offsets = txn_commits(node, &call, &request).iter().any(Result::is_ok);
    if !has_offsets || groups.check_id_and_coordinator(&request.group_id).is_err() {
        return finish_txn_offset_commit(groups, node, &call, &request, &Verifications::default());
    }
    let claim = Claim {
        transactional_id: request.transactional_id.clone(),
        producer_id: request.producer_id,
        epoch: request.producer_epoch,
        sequences: [(TopicPartition::consumer_offsets(), -1)].into(),
    };
    verifier.begin(node, call, Write::Offsets(request), claim);
}

pub(in crate::broker) fn finish_txn_offset_commit(
    groups: &mut GroupCoordinator,
    node: &mut Node,
    call: &Call,
    request: &TxnOffsetCommitRequest,
    verifications: &Verifications,
) {
    let committer = Committer {
        group_id: &request.group_id,
        member_id: &request.member_id,
        instance_id: &request.group_instance_id,
        generation: request.generation_id_or_member_epoch,
        is_transactional: true,
        knows_epochs: call.version >= FIRST_TXN_EPOCH_VERSION,
    };
    let options = BatchOptions {
        producer_id: request.producer_id,
        producer_epoch: request.producer_epoch,
        base_sequence: 0,
        is_transactional: true,
        ..Default::default()
    };
    let errors = each_error(&txn_commits(node, call, request), |fitting| {
        groups.check_id_and_coordinator(&request.group_id)?;
        let guard = verifications
            .of(&TopicPartition::consumer_offsets())
            .map_err(|refusal| refusal.error)?;
        groups.admit(node, &committer, fitting)?;
        groups.write(node, fitting, options, Origin::Coordinator(guard))
    });
    let topics = results!(
        request,
        errors,
        TxnOffsetCommitResponseTopic,
        TxnOffsetCommitResponsePartition
    );
    node.respond(
        call,
        TxnOffsetCommitResponse {
            topics,
            ..Default::default()
        },
    );
}

/// Writes the commits that are fit to store, and gives every commit its error code.
fn each_error(
    commits: &[Result<Commit, ErrorCode>],
    write: impl FnOnce(&[&Commit]) -> Result<(), ErrorCode>,
) -> Vec<ErrorCode> {
    let fits = |commit: &&Commit| commit.metadata.as_bytes().len() <= MAX_METADATA_BYTES;
    let fitting: Vec<_> = commits.iter().flatten().filter(fits).collect();
    let written = if commits.iter().any(Result::is_ok) {
        write(&fitting)
    } else {
        Ok(())
    };
    let error = |commit: &Result<Commit, ErrorCode>| match (commit, written) {
        (&Err(error), _) | (_, Err(error)) => error,
        (Ok(commit), _) if fits(&commit) => ErrorCode::NONE,
        _ => ErrorCode::OFFSET_METADATA_TOO_LARGE,
    };
    commits.iter().map(error).collect()
}

impl Committer<'_> {
    /// An older client gets the error that it understands.
    fn refusal(&self, error: ErrorCode) -> ErrorCode {
        if self.knows_epochs {
            error
        } else {
            ErrorCode::ILLEGAL_GENERATION
        }
    }

    /// A producer need not say whose offsets it sends, and is then not fenced by the group.
    fn is_anonymous_producer(&self) -> bool {
        self.is_transactional
            && self.generation < 0
            && self.member_id.is_empty()
            && self.instance_id.is_none()
    }
}

impl GroupCoordinator {
    /// Checks the committer's membership.
    fn admit(
        &mut self,
        node: &Node,
        committer: &Committer,
        commits: &[&Commit],
    ) -> Result<(), ErrorCode> {
        self.check_coordinator()?;
        let Committer {
            group_id,
            member_id,
            generation,
            ..
        } = *committer;
        let is_exempt =
            |state| generation < 0 && state == Empty || committer.is_anonymous_producer();
        match (self.classic.get_mut(group_id), self.consumer.get(group_id)) {
            (Some(group), _) if !is_exempt(group.state) => {
                let state = group.state;
                let member = group.current_member(member_id, committer.instance_id, generation)?;
                if !committer.is_transactional {
                    require(
                        state != CompletingRebalance,
                        ErrorCode::REBALANCE_IN_PROGRESS,
                    )?;
                    member.renew_session(node);
                }
                Ok(())
            }
            (_, Some(group)) if !is_exempt(group.state()) => {
                let member = group.member(member_id)?;
                require(
                    committer.knows_epochs || committer.is_transactional,
                    ErrorCode::UNSUPPORTED_VERSION,
                )?;
                let partitions = commits.iter().map(|c| (c.topic_id, c.partition.partition));
                require(
                    member.current.may_commit(generation, partitions),
                    committer.refusal(ErrorCode::STALE_MEMBER_EPOCH),
                )
            }
            (None, None) if generation >= 0 => {
                Err(committer.refusal(ErrorCode::GROUP_ID_NOT_FOUND))
            }
            _ => Ok(()),
        }
    }

    fn write(
        &mut self,
        node: &mut Node,
        commits: &[&Commit],
        options: BatchOptions,
        origin: Origin,
    ) -> Result<(), ErrorCode> {
        if commits.is_empty() {
            return Ok(());
        }
        let producer_id = options.producer_id;
        let first_position = store::write_commits(node, commits, options, origin)?;
        for (position, &commit) in (first_position..).zip(commits) {
            if producer_id == -1 {
                node.emit(commit.event());
            }
            self.ensure_group(&commit.group_id);
            self.offsets.record(position, producer_id, commit.clone());
        }
        Ok(())
    }
}
