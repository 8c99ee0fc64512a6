//! The topics that a consumer group's members subscribe to, by name or by regular expression.

use std::collections::BTreeSet;

use kafka_xray_codec::{Result, Str, crc::crc32c};

use super::ConsumerGroup;
use super::member::Member;
use crate::broker::metadata::{Image, TopicRef};
use crate::broker::node::Node;
use crate::broker::pattern::Pattern;
use crate::broker::{Millis, TopicMetadata};

/// Kafka matches a group's expressions again no sooner than this.
const REGEX_REFRESH_INTERVAL: Millis = 10_000;

/// The topics that an expression matched.
#[derive(Clone, Debug, PartialEq)]
pub struct ResolvedRegex {
    pub topics: BTreeSet<Str>,
    /// The image's version, and the Unix time, when it did.
    pub version: i64,
    pub timestamp: i64,
}

impl ConsumerGroup {
    /// With repeats.
    pub fn subscribed_topics(&self) -> impl Iterator<Item = &Str> {
        self.members
            .values()
            .flat_map(|member| self.topics_of(member))
    }

    fn topics_of<'a>(&'a self, member: &'a Member) -> impl Iterator<Item = &'a Str> {
        let matched = self.regexes.get(&member.subscription.regex);
        member
            .subscription
            .topics
            .iter()
            .chain(matched.into_iter().flat_map(|regex| &regex.topics))
    }

    pub fn existing_topics<'a>(
        &'a self,
        member: &'a Member,
        image: &'a Image,
    ) -> impl Iterator<Item = &'a TopicMetadata> {
        let names = self.topics_of(member);
        names.filter_map(|name| Some(&**image.find(TopicRef::Name(name)).ok()?))
    }

    /// Changes when a subscribed topic is created, grown or deleted. With no such topic it is 0.
    pub fn hash_topics(&self, image: &Image) -> i64 {
        let topics = self
            .members
            .values()
            .flat_map(|member| self.existing_topics(member, image));
        let sizes: BTreeSet<_> = topics
            .map(|topic| (topic.id, topic.partitions.len()))
            .collect();
        // It is stored in the log, so it must not depend on the platform or on Rust's version.
        let mut bytes = Vec::new();
        for (id, size) in sizes {
            bytes.extend(id.0);
            bytes.extend((size as u32).to_be_bytes());
        }
        crc32c(&bytes).into()
    }

    fn regexes_in_use(&self) -> BTreeSet<Str> {
        let regexes = self
            .members
            .values()
            .map(|member| member.subscription.regex.clone());
        regexes.filter(|regex| !regex.is_empty()).collect()
    }

    pub fn forget_unused_regexes(&mut self) {
        let used = self.regexes_in_use();
        self.regexes.retain(|regex, _| used.contains(regex));
    }

    /// Whether an expression is new or a topic has been created, and Kafka would look by now.
    pub fn should_resolve_regexes(&self, node: &Node) -> bool {
        let last = self.regexes.values().next();
        let is_due = last.is_none_or(|last| {
            node.wall_clock().saturating_sub(last.timestamp) > REGEX_REFRESH_INTERVAL
        });
        let is_outdated = last.is_some_and(|last| last.version < node.image.version);
        is_due && (is_outdated || self.regexes_in_use().len() > self.regexes.len())
    }

    pub fn resolve_regexes(&mut self, node: &Node) -> Result<()> {
        let mut has_changed = false;
        for regex in self.regexes_in_use() {
            let mut pattern = Pattern::compile(&regex.to_string_lossy())?;
            let mut topics = BTreeSet::new();
            for topic in node.image.topics() {
                topics.extend(
                    pattern
                        .matches(&topic.name)?
                        .then(|| topic.name.as_str().into()),
                );
            }
            has_changed |= self
                .regexes
                .get(&regex)
                .map_or(!topics.is_empty(), |old| old.topics != topics);
            let (version, timestamp) = (node.image.version, node.wall_clock());
            self.regexes.insert(
                regex,
                ResolvedRegex {
                    topics,
                    version,
                    timestamp,
                },
            );
        }
        if has_changed || self.hash_topics(&node.image) != self.topics_hash {
            self.begin_epoch(node);
        }
        Ok(())
    }
}
