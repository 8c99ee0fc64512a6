//! The classic protocol: members join, their leader assigns, and the coordinator passes that on.
//!
//! Cooperative rebalancing is the clients' doing. To the coordinator it is two rebalances in a row.

mod describe;
mod group;
mod heartbeat;
mod join;
mod rebalance;
mod store;
mod sync;

pub(in crate::broker) use describe::describe_groups;
pub(super) use group::ClassicGroup;
pub(in crate::broker) use heartbeat::heartbeat;
pub(in crate::broker) use join::join_group;
use kafka_xray_codec::{ErrorCode, Str};
pub(super) use store::replay;
pub(in crate::broker) use sync::sync_group;

use super::GroupCoordinator;

pub(super) const TYPE: &str = "classic";

impl GroupCoordinator {
    /// The group that a member claims to be in.
    fn joined(&mut self, id: &Str) -> Result<&mut ClassicGroup, ErrorCode> {
        self.check_id_and_coordinator(id)?;
        self.classic.get_mut(id).ok_or(ErrorCode::UNKNOWN_MEMBER_ID)
    }
}
