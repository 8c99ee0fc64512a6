//! AlterConfigs, which replaces all of a topic's settings, and its incremental successor.

use std::collections::BTreeSet;

use kafka_xray_codec::messages::{
    AlterConfigsRequest, AlterConfigsResponse, IncrementalAlterConfigsRequest,
    IncrementalAlterConfigsResponse, alter_configs_response, incremental_alter_configs_response,
};
use kafka_xray_codec::{ErrorCode, Str};

use super::{TOPIC, check_not_internal};
use crate::broker::TopicMetadata;
use crate::broker::metadata::topic_config::{Kind, TopicConfig, list_items, setting};
use crate::broker::node::{Call, Node};
use crate::broker::refusal::{Refusal, code_and_message, insist, valid_if};

const SET: i8 = 0;
const DELETE: i8 = 1;
const APPEND: i8 = 2;
const SUBTRACT: i8 = 3;

/// What a request does to one resource.
struct Alteration<'a> {
    resource: (i8, &'a Str),
    /// Each an operation, a setting's name and a value.
    changes: Vec<(i8, &'a Str, Option<&'a Str>)>,
    keeps_the_rest: bool,
}

pub(in crate::broker) fn alter_configs(
    node: &mut Node,
    _: &Call,
    request: AlterConfigsRequest,
) -> AlterConfigsResponse {
    let alterations = request.resources.iter().map(|it| Alteration {
        resource: (it.resource_type, &it.resource_name),
        changes: it
            .configs
            .iter()
            .map(|c| (SET, &c.name, c.value.as_ref()))
            .collect(),
        keeps_the_rest: false,
    });
    let results = carry_out(node, alterations.collect(), request.validate_only);
    let responses = results.map(|((resource_type, name), (error_code, error_message))| {
        alter_configs_response::AlterConfigsResourceResponse {
            error_code,
            error_message,
            resource_type,
            resource_name: name.clone(),
            ..Default::default()
        }
    });
    AlterConfigsResponse {
        responses: responses.collect(),
        ..Default::default()
    }
}

pub(in crate::broker) fn incremental_alter_configs(
    node: &mut Node,
    _: &Call,
    request: IncrementalAlterConfigsRequest,
) -> IncrementalAlterConfigsResponse {
    let alterations = request.resources.iter().map(|it| Alteration {
        resource: (it.resource_type, &it.resource_name),
        changes: it
            .configs
            .iter()
            .map(|c| (c.config_operation, &c.name, c.value.as_ref()))
            .collect(),
        keeps_the_rest: true,
    });
    let results = carry_out(node, alterations.collect(), request.validate_only);
    let responses = results.map(|((resource_type, name), (error_code, error_message))| {
        incremental_alter_configs_response::AlterConfigsResourceResponse {
            error_code,
            error_message,
            resource_type,
            resource_name: name.clone(),
            ..Default::default()
        }
    });
    IncrementalAlterConfigsResponse {
        responses: responses.collect(),
        ..Default::default()
    }
}

fn carry_out<'a>(
    node: &Node,
    alterations: Vec<Alteration<'a>>,
    validate_only: bool,
) -> impl Iterator<Item = ((i8, &'a Str), (ErrorCode, Option<Str>))> {
    let mut seen = BTreeSet::new();
    let resources = alterations.iter().map(|alteration| alteration.resource);
    let repeated: BTreeSet<_> = resources
        .filter(|resource| !seen.insert(*resource))
        .collect();
    alterations.into_iter().map(move |alteration| {
        let is_single = !repeated.contains(&alteration.resource);
        let planned = valid_if(is_single, "the request names it more than once")
            .and_then(|()| alteration.plan(node));
        let outcome = code_and_message(&planned);
        if let (Ok(topic), false) = (planned, validate_only) {
            node.controller.put(topic);
        }
        (alteration.resource, outcome)
    })
}

impl Alteration<'_> {
    fn plan(&self, node: &Node) -> Result<TopicMetadata, Refusal> {
        let (resource_type, name) = self.resource;
        let names: BTreeSet<_> = self.changes.iter().map(|(_, name, _)| name).collect();
        valid_if(
            names.len() == self.changes.len(),
            "the request names a setting more than once",
        )?;
        let has_value =
            |&(operation, _, value): &(i8, _, Option<_>)| operation == DELETE || value.is_some();
        valid_if(self.changes.iter().all(has_value), "a setting has no value")?;
        valid_if(
            resource_type == TOPIC,
            "on this broker, only a topic's settings can be changed",
        )?;
        // Kafka checks the settings before it checks that the topic exists.
        let topic = node.image.find_valid(name);
        let mut config = match &topic {
            Ok(topic) if self.keeps_the_rest => topic.config.clone(),
            Err(refusal) if refusal.error == ErrorCode::INVALID_TOPIC_EXCEPTION => {
                return Err(refusal.clone());
            }
            _ => TopicConfig::new(&node.config),
        };
        for &(operation, name, value) in &self.changes {
            let value = value.map(Str::to_string_lossy).unwrap_or_default();
            change(&mut config, operation, &name.to_string_lossy(), &value)?;
        }
        let (config, topic) = (config.checked()?, topic?);
        check_not_internal(topic)?;
        Ok(TopicMetadata {
            config,
            ..TopicMetadata::clone(topic)
        })
    }
}

fn change(config: &mut TopicConfig, operation: i8, name: &str, value: &str) -> Result<(), Refusal> {
    match operation {
        SET => config.set(name, value),
        DELETE => {
            config.reset(name);
            Ok(())
        }
        APPEND | SUBTRACT => {
            let is_list = matches!(setting(name)?.1, Kind::List(_));
            insist(
                is_list,
                ErrorCode::INVALID_CONFIG,
                &format!("{name} is not a list"),
            )?;
            let mut items: Vec<_> = list_items(config.get(name)).collect();
            for item in list_items(value) {
                if operation == SUBTRACT {
                    items.retain(|present| *present != item);
                } else if !items.contains(&item) {
                    items.push(item);
                }
            }
            let list = items.join(",");
            config.set(name, &list)
        }
        _ => valid_if(false, &format!("there is no operation {operation}")),
    }
}
