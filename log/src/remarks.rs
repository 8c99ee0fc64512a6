//! Collects damage and remarks, up to a limit.

use crate::{
    Count, Damage, Note, Summary,
    limits::{LISTED_DOUBTS, LISTED_REMARKS},
};
use kafka_xray_codec::Error;

#[derive(Default)]
pub(crate) struct Remarks {
    damage: Vec<Damage>,
    disagreements: Vec<Note>,
    notices: Vec<Note>,
    unlisted: u64,
}

impl Remarks {
    pub fn damage(&mut self, file: &str, position: u64, size: u64, error: &Error) {
        let damage = Damage {
            file: file.into(),
            position: Count(position),
            size: Count(size),
            code: error.kind().code().into(),
            message: error.message().into(),
        };
        push(&mut self.damage, damage, &mut self.unlisted);
    }

    /// Adds to the last entry, if that ends at `position` and has the same kind of cause.
    pub fn extend_damage(&mut self, file: &str, position: u64, size: u64, error: &Error) -> bool {
        let adjoins = |last: &&mut Damage| {
            last.position.0 + last.size.0 == position
                && last.code == error.kind().code()
                && last.file == file
        };
        let last = self.damage.last_mut().filter(adjoins);
        last.map(|last| last.size.0 += size).is_some()
    }

    /// Reports a file that is of no use from the error's position on.
    pub fn unreadable(&mut self, file: &str, size: u64, error: &Error) {
        let position = error.offset().unwrap_or(0) as u64;
        self.damage(file, position, size.saturating_sub(position), error);
    }

    pub fn disagreement(&mut self, file: &str, message: String) {
        push(
            &mut self.disagreements,
            note(file, message),
            &mut self.unlisted,
        );
    }

    pub fn notice(&mut self, file: &str, message: impl Into<String>) {
        push(&mut self.notices, note(file, message), &mut self.unlisted);
    }

    pub fn report(mut self, summary: &mut Summary) {
        if self.unlisted > 0 {
            let message = format!("{} more remarks are not listed", self.unlisted);
            self.notices.push(note(&summary.directory, message));
        }
        summary.damage = self.damage;
        summary.disagreements = self.disagreements;
        summary.notices = self.notices;
    }
}

pub(crate) fn note(file: &str, message: impl Into<String>) -> Note {
    Note {
        file: file.into(),
        message: message.into(),
    }
}

/// Adds to a short list of doubts or advice, unless it is full or has the item already.
pub(crate) fn push_distinct<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if list.len() < LISTED_DOUBTS && !list.contains(&item) {
        list.push(item);
    }
}

fn push<T>(list: &mut Vec<T>, item: T, unlisted: &mut u64) {
    if list.len() < LISTED_REMARKS {
        list.push(item);
    } else {
        *unlisted += 1;
    }
}
