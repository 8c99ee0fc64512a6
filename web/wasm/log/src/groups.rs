//! Consumer groups: those in an opened log, and the rules for what a live cluster says of one.

use crate::{files::Reader, promise};
use js_sys::Promise;
use kafka_xray_log::{Partition, groups};
use kafka_xray_wasm_support::{Thrown, from_js, to_js};
use std::rc::Rc;
use wasm_bindgen::prelude::*;

/// All the partitions that were opened together.
#[wasm_bindgen]
pub struct LogHandle(pub(crate) Vec<Rc<Partition>>);

#[wasm_bindgen]
impl LogHandle {
    /// Resolves to a `GroupReport` for each group, or for this one.
    pub fn groups(&self, reader: Reader, only: Option<String>) -> Promise {
        let partitions = self.0.clone();
        promise(async move {
            let partitions: Vec<_> = partitions.iter().map(Rc::as_ref).collect();
            Ok(to_js(
                &groups::groups_in(&reader, &partitions, only.as_deref()).await?,
            )?)
        })
    }
}

/// Resolves to the `GroupFacts` of the wanted groups in a stretch of `__consumer_offsets`.
#[wasm_bindgen(js_name = replayGroups)]
pub fn replay_groups(reader: Reader, wanted: JsValue, topic_names: JsValue) -> Promise {
    promise(async move {
        let (wanted, names) = (from_js(wanted)?, from_js(topic_names)?);
        Ok(to_js(&groups::replay_all(&reader, &wanted, &names).await?)?)
    })
}

/// From a `GroupEvidence` to a `GroupJudgement`.
#[wasm_bindgen(js_name = judgeGroup)]
pub fn judge_group(evidence: JsValue) -> Result<JsValue, Thrown> {
    to_js(&groups::judge(&from_js(evidence)?))
}

/// From a `GroupFacts` to the `TopicPartition`s to ask about.
#[wasm_bindgen(js_name = groupPlaces)]
pub fn group_places(facts: JsValue) -> Result<JsValue, Thrown> {
    to_js(&groups::places_of(&from_js(facts)?))
}

/// From an `OwnerEvidence` to a `TransactionOwner`, or null.
#[wasm_bindgen(js_name = findOwner)]
pub fn find_owner(evidence: JsValue) -> Result<JsValue, Thrown> {
    to_js(&groups::find_owner(&from_js(evidence)?))
}

/// From a `DeliveryEvidence` to a `Delivery`.
#[wasm_bindgen(js_name = deliveryOf)]
pub fn delivery_of(evidence: JsValue) -> Result<JsValue, Thrown> {
    to_js(&groups::delivery_of(&from_js(evidence)?))
}

/// The group of the Streams application that would have this transactional id.
#[wasm_bindgen(js_name = streamsApplication)]
pub fn streams_application(transactional_id: &str) -> Option<String> {
    groups::streams_application(transactional_id).map(String::from)
}

/// A `ClassicMember`.
#[wasm_bindgen(js_name = classicMember)]
pub fn classic_member(
    protocol_type: &str,
    protocol: &str,
    subscription: &[u8],
    assignment: &[u8],
) -> Result<JsValue, Thrown> {
    to_js(&groups::classic_member(
        (protocol_type, protocol),
        subscription,
        assignment,
    ))
}

/// From `Subtopology`s and `Tasks` to `TopicPartition`s.
#[wasm_bindgen(js_name = taskPartitions)]
pub fn task_partitions(topology: JsValue, tasks: JsValue) -> Result<JsValue, Thrown> {
    let (topology, tasks): (Vec<_>, Vec<_>) = (from_js(topology)?, from_js(tasks)?);
    to_js(&groups::task_partitions(&topology, &tasks))
}

/// Says that a cluster lacks a group, and which it has.
#[wasm_bindgen(js_name = unknownGroup)]
pub fn unknown_group(group: &str, others: Vec<String>) -> String {
    groups::unknown_in_cluster(group, &others)
}
