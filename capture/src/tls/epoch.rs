//! Finds the key and the sequence number of each record that one side sends.
//!
//! A record's tag proves which key sealed it. So the handshake is not followed message by message:
//! when the current key fails, the keys that may come next are tried. That covers Finished, client
//! certificates and key updates alike, and works when their records were not captured.

use super::cipher::{Key, Plain};
use super::hello::Agreed;
use super::key_log::{Label, Secret};
use super::{Keys, Unreadable};
use crate::limits::MAX_LOST_RECORDS;

/// A header, a tag and one byte.
const MIN_RECORD_BYTES: u64 = 22;

/// One key's run of records.
struct Epoch {
    key: Key,
    secret: Secret,
    is_traffic: bool,
}

#[derive(Default)]
pub(super) struct Epochs {
    current: Option<Box<Epoch>>,
    /// The number after that of the last record opened.
    sequence: u64,
    /// Whole records since then.
    pub(super) passed: u64,
    /// Bytes since then in which records could not be counted.
    uncounted_bytes: u64,
}

pub(super) struct Opened {
    pub(super) plain: Plain,
    /// Whether only the handshake came before it.
    pub(super) is_first_data: bool,
}

impl Epochs {
    /// Whether a key for application data has opened a record.
    pub(super) fn has_traffic(&self) -> bool {
        self.current.as_ref().is_some_and(|epoch| epoch.is_traffic)
    }

    pub(super) fn has_opened(&self) -> bool {
        self.current.is_some()
    }

    pub(super) fn lose_count(&mut self, bytes: u64) {
        self.uncounted_bytes = self.uncounted_bytes.saturating_add(bytes);
    }

    pub(super) fn open(
        &mut self,
        record: &[u8],
        agreed: &Agreed,
        is_client: bool,
        keys: &mut Keys,
    ) -> Result<Opened, Unreadable> {
        let expected = self.sequence + self.passed;
        match self.open_current(record, expected, keys) {
            Some(opened) => Ok(opened),
            None => self.search(record, agreed, is_client, keys),
        }
    }

    fn open_current(&mut self, record: &[u8], sequence: u64, keys: &Keys) -> Option<Opened> {
        let key = &self.current.as_ref()?.key;
        let plain = key.open(record, sequence, keys.fast_cipher)?;
        Some(self.note_opened(plain, sequence, false))
    }

    #[inline(never)]
    fn search(
        &mut self,
        record: &[u8],
        agreed: &Agreed,
        is_client: bool,
        keys: &mut Keys,
    ) -> Result<Opened, Unreadable> {
        let mut next = self.successors(agreed, is_client, keys);
        let had_traffic = self.has_traffic();
        let failure = match had_traffic || next.iter().any(|epoch| epoch.is_traffic) {
            true => Unreadable::WrongKey,
            false => Unreadable::NoKey,
        };
        let uncounted = self.uncounted_bytes.div_ceil(MIN_RECORD_BYTES);
        let farthest = match (next.is_empty(), self.has_opened()) {
            (true, false) => return Err(failure),
            (true, true) => uncounted,
            (false, _) => uncounted + self.passed,
        };
        for distance in 0..=farthest.min(MAX_LOST_RECORDS) {
            if distance > 0 && !keys.afford_trial(record) {
                break;
            }
            if (1..=uncounted).contains(&distance)
                && let Some(opened) =
                    self.open_current(record, self.sequence + self.passed + distance, keys)
            {
                return Ok(opened);
            }
            let fast = keys.fast_cipher;
            let found = (next.iter().enumerate())
                .find_map(|(index, epoch)| Some((index, epoch.key.open(record, distance, fast)?)));
            if let Some((index, plain)) = found {
                let epoch = self.current.insert(Box::new(next.swap_remove(index)));
                // In TLS 1.2, the first record under the key is Finished.
                let first_data = u64::from(!agreed.suite.is_tls13);
                if !agreed.suite.is_tls13 {
                    keys.note_used(epoch.secret);
                }
                return Ok(self.note_opened(
                    plain,
                    distance,
                    !had_traffic && distance <= first_data,
                ));
            }
        }
        Err(failure)
    }

    fn note_opened(&mut self, plain: Plain, sequence: u64, is_first_data: bool) -> Opened {
        (self.sequence, self.passed, self.uncounted_bytes) = (sequence + 1, 0, 0);
        Opened {
            plain,
            is_first_data,
        }
    }

    /// Looks in the log each time, as a log may grow while its capture is read.
    fn successors(&self, agreed: &Agreed, is_client: bool, keys: &Keys) -> Vec<Epoch> {
        let suite = agreed.suite;
        let logged = |label| keys.log.get(label, &agreed.client_random).copied();
        let [handshake, traffic] = match is_client {
            true => [Label::ClientHandshake, Label::ClientTraffic],
            false => [Label::ServerHandshake, Label::ServerTraffic],
        };
        let [handshake, traffic] = match (&self.current, suite.is_tls13) {
            (None, false) => [None, master(agreed, keys)],
            (Some(_), false) => [None, None],
            (None, true) => [logged(handshake), logged(traffic)],
            (Some(epoch), true) if epoch.is_traffic => [None, suite.updated(&epoch.secret)],
            (Some(_), true) => [None, logged(traffic)],
        };
        let epoch = |(secret, is_traffic): (Option<Secret>, bool)| {
            let secret = secret?;
            Some(Epoch {
                key: Key::derive(&secret, agreed, is_client)?,
                secret,
                is_traffic,
            })
        };
        let candidates = [(handshake, false), (traffic, true)];
        candidates.into_iter().filter_map(epoch).collect()
    }
}

pub(super) fn master(agreed: &Agreed, keys: &Keys) -> Option<Secret> {
    let mut ids = [agreed.client_random].into_iter().chain(agreed.session_id);
    ids.find_map(|id| keys.log.get(Label::Master, &id).copied())
}
