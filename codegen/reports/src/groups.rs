use crate::Declarations;
use kafka_xray_log::groups;
use ts_rs::TypeVisitor;

pub fn add_roots(types: &mut Declarations) {
    types.visit::<groups::ClassicMember>();
    types.visit::<groups::Delivery>();
    types.visit::<groups::DeliveryEvidence>();
    types.visit::<groups::GroupEvidence>();
    types.visit::<groups::GroupJudgement>();
    types.visit::<groups::OwnerEvidence>();
    types.visit::<groups::Subtopology>();
    types.visit::<groups::Tasks>();
}
