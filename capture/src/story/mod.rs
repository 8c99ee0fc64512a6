//! Follows producers and group members across connections.

mod assignment;
mod consumers;
mod fetching;
mod findings;
mod groups;
mod heartbeats;
mod holds;
mod latency;
mod member;
mod offsets;
mod producer;
mod reading;
mod refetch;
mod transactions;
mod writers;
mod writing;

pub use member::member_machine;

use crate::limits::{
    MAX_HOLDS, MAX_LISTED_BYTES, MAX_LISTED_ITEMS, MAX_LISTED_TRANSACTIONS, MAX_REMEMBERED_ITEMS,
    MAX_STORIES, MAX_STORY_ELEMENTS, MAX_TABLE_ENTRIES,
};
use crate::phrase::Phrase;
use crate::{Consumer, Finding, Frame, Report, Step};
use kafka_xray_codec::frame::Body;
use kafka_xray_codec::{ApiKey, ApiResponse, ErrorCode, Limits, Request, Response, Str, Uuid};
use latency::Wait;
use member::MemberStory;
use producer::{Identity, ProducerStory};
use std::collections::BTreeMap;
use std::net::IpAddr;

const STORY_LIMITS: Limits = {
    let mut limits = Limits::DEFAULT;
    limits.max_elements = MAX_STORY_ELEMENTS;
    limits
};

/// The number of a story. Producers, members and other consumers share the numbering.
type Story = u32;
/// What stays the same when a client reconnects: its host and its client id.
type Client = (IpAddr, Option<String>);

#[derive(Default)]
pub(crate) struct Stories {
    producers: BTreeMap<Story, ProducerStory>,
    by_transactional_id: BTreeMap<String, Story>,
    by_producer_id: Table<i64, Story>,
    /// Idempotent producers that have asked for an id and not got one.
    awaiting_id: Table<Client, Story>,
    recent_batches: Table<(Story, writing::Place), writing::RecentBatches>,
    listed_transactions: usize,
    writers: writers::Writers,
    /// Connections that either side has closed.
    hung_up: Table<u32, ()>,

    members: BTreeMap<Story, MemberStory>,
    by_member_id: Table<(String, String), Story>,
    by_connection: Table<(String, u32), Story>,
    /// Members that were evicted, and may come back on a new connection.
    evicted: Table<(String, Client), Story>,
    by_client: Table<Client, Vec<Story>>,

    /// Those that are no known member, by client and group.
    consumers: BTreeMap<Story, Consumer>,
    by_consumer: BTreeMap<(Client, Option<String>), Story>,
    sessions: fetching::FetchSessions,
    /// The connection on which a group's client last began to read a partition.
    reading_connections: Table<(String, Client, String), u32>,
    holds: holds::Holds,

    latencies: latency::Latencies,
    topic_names: Table<[u8; 16], String>,
    findings: findings::Findings,
    has_omitted_stories: bool,
    /// The weight of every `SentRequest` that awaits a response.
    remembered: usize,
    has_omitted_answers: bool,
}

/// What a request asked, kept to make sense of its response.
#[derive(Default)]
pub(crate) struct SentRequest {
    pub(crate) frame: u32,
    time: f64,
    stories: Vec<Story>,
    transactional_ids: Vec<String>,
    kind: RequestKind,
}

#[derive(Default)]
enum RequestKind {
    #[default]
    Other,
    Init(Story),
    Add(Story, Identity, transactions::Addition),
    End(Story, Identity, bool),
    Markers(Vec<(Story, Identity, bool)>),
    Produce(Vec<writing::SentBatch>),
    Fetch(fetching::Fetch),
    OffsetFetch(offsets::OffsetFetch),
    Member(Story, groups::Call),
}

impl SentRequest {
    fn weight(&self) -> usize {
        let items = match &self.kind {
            RequestKind::Add(.., transactions::Addition::Partitions(names)) => names.len(),
            RequestKind::Add(.., transactions::Addition::Group(_, offsets)) => offsets.len(),
            RequestKind::Markers(markers) => markers.len(),
            RequestKind::Produce(batches) => batches.len(),
            _ => 0,
        };
        items + self.stories.len() + self.transactional_ids.len()
    }
}

impl Stories {
    /// `can_be_answered` is false where the capture lacks the server's side.
    #[inline(never)]
    pub(crate) fn request(&mut self, frame: &mut Frame, can_be_answered: bool) -> SentRequest {
        let kind = match ApiKey(frame.api_key.unwrap_or(-1)) {
            _ if frame.error.is_some() => None,
            ApiKey::PRODUCE => self.produce(frame),
            ApiKey::FETCH => self.fetch(frame),
            ApiKey::OFFSET_FETCH => self.offset_fetch(frame),
            ApiKey::FIND_COORDINATOR => self.find_coordinator(frame),
            key => self
                .transaction_request(key, frame)
                .or_else(|| self.group_request(key, frame)),
        };
        if let Some(
            RequestKind::Init(story) | RequestKind::Add(story, ..) | RequestKind::End(story, ..),
        ) = kind
        {
            self.attempt(story, frame, can_be_answered);
        }
        let request = SentRequest {
            frame: frame.number,
            time: frame.time,
            stories: frame.steps.iter().map(|step| step.story).collect(),
            transactional_ids: frame.transactional_ids.clone(),
            kind: kind.unwrap_or_default(),
        };
        if frame.expects_response {
            self.keep(request)
        } else {
            request
        }
    }

    fn keep(&mut self, request: SentRequest) -> SentRequest {
        if self.remembered + request.weight() <= MAX_REMEMBERED_ITEMS {
            self.remembered += request.weight();
            return request;
        }
        self.has_omitted_answers = true;
        SentRequest {
            frame: request.frame,
            ..SentRequest::default()
        }
    }

    /// The request no longer awaits a response.
    pub(crate) fn release(&mut self, request: &SentRequest) {
        self.remembered -= request.weight();
    }

    #[inline(never)]
    pub(crate) fn response(
        &mut self,
        frame: &mut Frame,
        mut request: SentRequest,
        errors: &[ErrorCode],
    ) {
        self.release(&request);
        frame.steps = request.stories.iter().map(|story| step(*story)).collect();
        frame.transactional_ids = std::mem::take(&mut request.transactional_ids);
        let mut wait = match frame.api_key.map(ApiKey) {
            Some(ApiKey::FETCH | ApiKey::SHARE_FETCH | ApiKey::JOIN_GROUP) => Wait::Maybe,
            _ => Wait::No,
        };
        match &request.kind {
            _ if frame.error.is_some() => None,
            RequestKind::Other => self.describe_response(frame),
            RequestKind::Produce(batches) => self.produced(frame, &request, batches),
            RequestKind::Fetch(fetch) => self.fetched(frame, *fetch).map(|known| wait = known),
            RequestKind::OffsetFetch(fetch) => self.offsets_fetched(frame, fetch),
            RequestKind::Member(story, call) => {
                self.group_response(frame, &request, *story, call, errors)
            }
            _ => self.transaction_response(frame, &request, errors),
        };
        self.latencies.add(frame, wait);
    }

    /// One side has closed or reset this connection.
    pub(crate) fn hung_up(&mut self, connection: u32) {
        self.hung_up.slot(connection);
    }

    /// `ending` says what came instead of the response.
    pub(crate) fn unanswered(&mut self, request: &SentRequest, ending: &str) {
        if let RequestKind::Init(story) = request.kind {
            self.findings.init_unanswered(story, request.frame, ending);
        }
    }

    pub(crate) fn findings_so_far(&self) -> Vec<(Finding, Option<&str>)> {
        let name = |story| {
            let producer = self.producers.get(&story);
            let member = || Some(self.members.get(&story)?.report.group_id.as_str());
            let consumer = || {
                let it = self.consumers.get(&story)?;
                it.group_id.as_deref().or(it.client_id.as_deref())
            };
            let id = producer.and_then(|it| it.report.transactional_id.as_deref());
            id.or_else(member).or_else(consumer)
        };
        let mut findings = self.hold_findings(false);
        findings.extend(self.findings.iter().cloned());
        findings.sort_by_key(|finding| finding.kind);
        let named = findings.into_iter().map(|it| (name(it.story), it));
        named.map(|(name, finding)| (finding, name)).collect()
    }

    pub(crate) fn finish(mut self, report: &mut Report) {
        report.findings = self.hold_findings(true);
        for mut member in std::mem::take(&mut self.members).into_values() {
            let assigned = member.assigned.as_ref();
            member.report.partitions = assigned.map(|it| self.partition_names(it));
            report.members.push(member.report);
        }
        for story in self.producers.into_values() {
            let is_gone = self.hung_up.0.contains_key(&story.connection);
            let producer = story.finish(&mut self.findings, report.end_time, is_gone);
            report.producers.push(producer);
        }
        report.findings.extend(self.findings.into_iter());
        report
            .findings
            .sort_by_key(|finding: &Finding| (finding.kind, finding.frames.first().copied()));
        for finding in &report.findings {
            (report.consumers).extend(self.consumers.remove(&finding.story));
        }
        report.latencies = self.latencies.finish();
        if self.holds.has_omitted {
            report.omissions.push(format!(
                "Only {MAX_HOLDS} waits of consumers for transactions are followed, and \
                 {MAX_LISTED_ITEMS} at once for one partition."
            ));
        }
        if self.has_omitted_stories {
            let omission =
                format!("Only the first {MAX_STORIES} producers and members are followed.");
            report.omissions.push(omission);
        }
        if self.has_omitted_answers {
            let omission =
                "Too many requests awaited a response, so the stories miss some answers.";
            report.omissions.push(omission.to_owned());
        }
        if self.listed_transactions > MAX_LISTED_TRANSACTIONS {
            report.omissions.push(format!(
                "Only the first {MAX_LISTED_TRANSACTIONS} finished transactions are listed; all are counted."
            ));
        }
    }

    fn next_story(&mut self) -> Option<Story> {
        let count = self.producers.len() + self.members.len() + self.consumers.len();
        self.has_omitted_stories |= count == MAX_STORIES;
        (count < MAX_STORIES).then_some(count as Story + 1)
    }

    /// The name as a key. It changes once, if a topic id's name is learnt late.
    fn partition_key(&self, topic: &Str, id: Uuid, index: i32) -> String {
        self.partition_name(topic, id, index).worded()
    }

    /// Such as `orders-0`. Newer versions give the topic's id instead of its name.
    fn partition_name<'a>(&'a self, topic: &'a Str, id: Uuid, index: i32) -> impl Phrase {
        let topic = match self.topic_names.0.get(&id.0) {
            _ if id == Uuid::ZERO => Topic::Named(topic),
            Some(name) => Topic::Learnt(name),
            None => Topic::Id(id),
        };
        (topic, "-", index)
    }
}

enum Topic<'a> {
    Named(&'a Str),
    Learnt(&'a str),
    Id(Uuid),
}

impl Phrase for Topic<'_> {
    fn append_to(&self, text: &mut String) {
        match self {
            Self::Named(name) => name.append_to(text),
            Self::Learnt(name) => name.append_to(text),
            Self::Id(id) => id.to_string().append_to(text),
        }
    }
}

/// A map that starts afresh when it is full. What it held is learnt again from later frames.
struct Table<K, V>(BTreeMap<K, V>);

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<K: Ord, V> Table<K, V> {
    fn slot(&mut self, key: K) -> &mut V
    where
        V: Default,
    {
        self.slot_or(key, V::default())
    }

    fn slot_or(&mut self, key: K, new: V) -> &mut V {
        if self.0.len() >= MAX_TABLE_ENTRIES && !self.0.contains_key(&key) {
            self.0.clear();
        }
        self.0.entry(key).or_insert(new)
    }
}

#[inline(never)]
fn request_body<B: Body>(frame: &Frame) -> Option<B> {
    Request::<B>::decode_leniently(&frame.bytes, &STORY_LIMITS)
        .ok()
        .map(|request| request.body)
}

#[inline(never)]
fn response_body<B: ApiResponse>(frame: &Frame) -> Option<B> {
    Response::<B>::decode_with_limits(&frame.bytes, B::API_KEY, frame.api_version?, &STORY_LIMITS)
        .ok()
        .map(|response| response.body)
}

fn client_of(frame: &Frame) -> Client {
    (frame.client.ip(), frame.client_id.clone())
}

fn step(story: Story) -> Step {
    Step {
        story,
        inferred_states: Vec::new(),
    }
}

/// Makes the frame part of a story, and gives the list for the states that it implies.
fn states_of(frame: &mut Frame, story: Story) -> &mut Vec<&'static str> {
    let index = frame
        .steps
        .iter()
        .position(|step| step.story == story)
        .unwrap_or_else(|| {
            frame.steps.push(step(story));
            frame.steps.len() - 1
        });
    &mut frame.steps[index].inferred_states
}

fn add_once<T: PartialEq + ToOwned<Owned = T>>(list: &mut Vec<T>, item: &T) {
    if list.len() < MAX_LISTED_ITEMS && !list.contains(item) {
        list.push(item.to_owned());
    }
}

fn add_name(list: &mut Vec<String>, name: &String) {
    if list.iter().map(String::len).sum::<usize>() < MAX_LISTED_BYTES {
        add_once(list, name);
    }
}
