//! Why a consumer group is where it is.
//!
//! `files` here, and the admin client for a live cluster, gather a [`GroupEvidence`]. Only [`judge`]
//! concludes. Both readers learn a group's past from `__consumer_offsets`, through `replay`.

mod delivery;
mod evidence;
mod files;
mod judge;
mod members;
mod owner;
mod replay;
mod report;
mod unknown;

pub use delivery::{Delivery, DeliveryEvidence, delivery_of};
pub use evidence::{
    Blocker, Description, GroupEvidence, GroupFacts, History, OwnerEvidence, PartitionFacts,
    Subtopology, Tasks, TopicNames,
};
pub use files::groups_in;
pub(crate) use files::needed;
pub use judge::{GroupJudgement, judge, places_of};
pub use members::{ClassicMember, classic_member, task_partitions};
pub use owner::{find_owner, streams_application};
pub use replay::{Wanted, replay_all};
pub use report::{
    BlockingTransaction, Cause, GroupMember, GroupPartition, GroupReport, GroupType,
    TopicPartition, TransactionOwner, TransactionStanding,
};
pub use unknown::unknown_in_cluster;
