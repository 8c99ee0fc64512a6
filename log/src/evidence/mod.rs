//! Gathers what the files show of each open transaction, and what they lack, for the judge.

mod coordinator;
mod copies;
pub(crate) mod coverage;
mod identity;

use crate::{CoordinatorView, Files, Finding, InternalTopic, OpenTransaction, Partition};
use coordinator::{CoordinatorLog, Known, Questions};
pub(crate) use identity::Name;
use kafka_xray_codec::semantics::transaction::{
    Evidence, Fate, Gap, Judgement, LastWrite, Naming, Source, Timeline, judge,
};

/// What was gathered about one partition.
#[derive(Default)]
pub(crate) struct Gathered {
    /// Why its files may lack a marker.
    faults: Vec<String>,
    /// That another copy goes further.
    behind: Option<String>,
    /// Why its name may be wrong.
    pub misnamed: Option<String>,
    /// How it compares with other copies, where that casts no doubt on it.
    pub comparisons: Vec<String>,
    /// One for each listed open transaction, if any coordinator's log was given.
    pub judged: Vec<Judged>,
}

pub(crate) struct Judged {
    pub judgement: Judgement,
    pub view: Option<CoordinatorView>,
    pub times_out: bool,
}

impl Gathered {
    /// The doubts that hold for every transaction in the partition.
    pub fn doubts(&self) -> impl Iterator<Item = &String> {
        self.misnamed.iter().chain(&self.behind).chain(&self.faults)
    }

    /// What any finding from files rests on.
    pub fn assumption(&self) -> Option<&'static str> {
        self.judged.iter().any(|it| it.view.is_some()).then_some(
            "The brokers' clocks agree, and records are stamped when they are written unless these logs \
             suggest otherwise.",
        )
    }
}

fn is_coordinator_log(partition: &Partition) -> bool {
    partition.summary.internal_topic == Some(InternalTopic::TransactionState)
}

/// One for each of `partitions`, which this sorts so that the coordinators' logs come last.
pub(crate) async fn gather<F: Files>(
    files: &F,
    partitions: &mut [Partition],
) -> Result<Vec<Gathered>, F::Error> {
    partitions.sort_by_key(is_coordinator_log);
    let alone = |partition| Gathered {
        faults: coverage::faults(partition),
        ..Gathered::default()
    };
    let mut gathered: Vec<_> = partitions.iter().map(alone).collect();
    copies::compare(files, partitions, &mut gathered).await?;
    for (index, doubt) in identity::clashing_topic_ids(partitions) {
        gathered[index].misnamed = Some(doubt);
    }

    let count = partitions.partition_point(|it| !is_coordinator_log(it));
    let ((subjects, logs), (of_subjects, of_logs)) =
        (partitions.split_at(count), gathered.split_at_mut(count));
    let questions = questions(subjects);
    if !questions.epochs.is_empty() && !logs.is_empty() {
        let mut coordinators = Coordinators::default();
        for (partition, gathered) in logs.iter().zip(of_logs) {
            let log = CoordinatorLog::read(files, partition, &questions).await?;
            coordinators.flaws.push(flaw(&log, gathered));
            coordinators.logs.push(log);
        }
        for (subject, gathered) in subjects.iter().zip(of_subjects) {
            coordinators.judge_all(subject, gathered);
        }
    }
    Ok(gathered)
}

fn questions(subjects: &[Partition]) -> Questions {
    let mut questions = Questions::default();
    for subject in subjects
        .iter()
        .filter(|it| !it.summary.open_transactions.is_empty())
    {
        let open = subject.summary.open_transactions.iter();
        (questions.epochs).extend(open.map(|it| (it.producer_id, it.producer_epoch)));
        questions.markers.extend(identity::witnesses(subject));
    }
    questions
}

/// Why a coordinator's log may not hold the latest state.
fn flaw(log: &CoordinatorLog, gathered: &Gathered) -> Option<String> {
    let cause = match gathered.faults.first() {
        Some(fault) => fault,
        None if log.unread == 0 => return None,
        None if log.partition.summary.from_dump => {
            "Some records are not in the form that --transaction-log-decoder prints. A whole dump made \
             with that flag settles it."
        }
        None => "Some records could not be decoded. Asking the cluster settles it.",
    };
    let label = copies::label(log.partition);
    Some(format!(
        "The coordinator's log, {label}, may lack the latest state. {cause}"
    ))
}

#[derive(Default)]
struct Coordinators<'a> {
    logs: Vec<CoordinatorLog<'a>>,
    /// One for each log.
    flaws: Vec<Option<String>>,
}

impl Coordinators<'_> {
    fn judge_all(&self, subject: &Partition, gathered: &mut Gathered) {
        let Some(blocker) = subject.summary.open_transactions.first() else {
            return;
        };
        let name = Name::of(&subject.summary);
        let naming = self.naming(subject, blocker).unwrap_or_else(|doubt| {
            gathered.misnamed = Some(doubt);
            Naming::Unchallenged
        });
        let open = subject.summary.open_transactions.iter();
        let writes = open.zip(&subject.scanned.last_writes);
        let judged = writes.map(|(open, &write)| {
            let (known, doubt) = self.known(open, name);
            let gaps = gathered.doubts().cloned().chain(doubt).map(Gap::InFiles);
            judge_one(subject, write, naming, known, gaps.collect())
        });
        gathered.judged = judged.collect();
    }

    /// How well the logs bear out the partition's name, or else how they contradict it.
    fn naming(&self, subject: &Partition, blocker: &OpenTransaction) -> Result<Naming, String> {
        let naming = identity::check(subject, &self.logs)?;
        let may_be_its_own = |began| Timeline::may_follow(blocker.last_timestamp, began);
        if naming == Naming::Unchallenged
            && let (Some(known), _) = self.known(blocker, Name::of(&subject.summary))
            && let Some(others) = &known.others_only
            && known.state.started.is_none_or(may_be_its_own)
        {
            let whose = "its producer's transaction is";
            return Err(identity::contradiction(whose, others));
        }
        Ok(naming)
    }

    /// What the newest log that knows the producer holds, and why that may not be the latest state.
    fn known(&self, open: &OpenTransaction, name: Name) -> (Option<Known<'_>>, Option<String>) {
        let knowing = self
            .logs
            .iter()
            .filter_map(|log| Some((log, log.knows(open.producer_id)?)));
        let recency = |log: &CoordinatorLog| {
            (
                log.partition.scanned.clock.time(),
                log.partition.summary.log_end_offset,
            )
        };
        let Some((newest, id)) = knowing.clone().max_by_key(|it| recency(it.0)) else {
            return (None, self.flaws.iter().flatten().next().cloned());
        };
        let number_of = |log: &CoordinatorLog| Name::of(&log.partition.summary).partition;
        let doubt = self.logs.iter().zip(&self.flaws).find_map(|(log, flaw)| {
match number_of(log).zip(number_of(newest)) {
Some((one, other)) if one != other => None,
Some(_) if flaw.is_none() && recency(log) > recency(newest) => Some(format!(
"The newest copy of the coordinator's log, {}, does not name this producer. A whole copy settles it.",
copies::label(log.partition)
)),
_ => flaw.clone(),
}
});
        let mixed = || {
            "The coordinators' logs give this producer two transactional ids, so they are from different \
             clusters. Giving one cluster's files settles it."
                .into()
        };
        let doubt = doubt.or_else(|| knowing.clone().any(|it| it.1 != id).then(mixed));
        (
            newest.known(open.producer_id, open.producer_epoch, name),
            doubt,
        )
    }
}

fn judge_one(
    subject: &Partition,
    write: LastWrite,
    naming: Naming,
    known: Option<Known>,
    gaps: Vec<Gap>,
) -> Judged {
    let judgement = judge(Evidence {
        coordinator: known.as_ref().map(|it| it.state),
        source: Source::Files(Timeline {
            write,
            partition_time: subject.scanned.clock.time(),
            naming,
            history: known.as_ref().map(|it| it.history).unwrap_or_default(),
        }),
        gaps,
    });
    Judged {
        times_out: known
            .as_ref()
            .is_some_and(|it| it.state.timeout().is_some()),
        view: known.and_then(|it| view(&it, &judgement)),
        judgement,
    }
}

fn view(known: &Known, judgement: &Judgement) -> Option<CoordinatorView> {
    let finding = match judgement.fate {
        Fate::Running => Finding::Running,
        Fate::Ending => Finding::Ending,
        Fate::Ended => Finding::Ended,
        Fate::Hanging => Finding::Hanging,
        Fate::Unconfirmed => Finding::Unconfirmed,
        Fate::Unknown => return None,
    };
    let is_its_own = matches!(finding, Finding::Running | Finding::Ending);
    Some(CoordinatorView {
        transactional_id: known.transactional_id.to_string_lossy().into(),
        state: known.state.state.map_or("Unknown", |it| it.name()).into(),
        finding,
        updated_timestamp: known.updated,
        start_timestamp: known
            .state
            .started
            .filter(|_| is_its_own && judgement.doubts.is_empty()),
        timeout_timestamp: known.state.deadline().filter(|_| is_its_own),
    })
}
