//! Undoes gzip a little at a time, so that a small file cannot fill memory in one step.

use super::ByteQueue;
use flate2::{Decompress, FlushDecompress, Status};
use kafka_xray_codec::{Error, ErrorKind, Result};

pub(super) const MAGIC: [u8; 2] = [0x1f, 0x8b];
const WINDOW_BITS: u8 = 15;
const STEP_BYTES: usize = 256 * 1024;

#[derive(Default)]
pub(super) struct Gunzip {
    pub(super) input: ByteQueue,
    /// `None` between members: joined gzip files are one gzip file.
    member: Option<Decompress>,
}

impl Gunzip {
    /// Appends to `output`, even when it then fails. Returns whether it made progress.
    pub(super) fn step(&mut self, output: &mut ByteQueue) -> Result<bool> {
        if self.member.is_none() {
            // Like gzip itself, accept zero padding after a member.
            let padding = self.input.iter().take_while(|byte| **byte == 0).count();
            self.input.advance(padding);
            if self.input.is_empty() {
                return Ok(false);
            }
        }
        let member = self
            .member
            .get_or_insert_with(|| Decompress::new_gzip(WINDOW_BITS));
        let (read_before, written_before) = (member.total_in(), member.total_out());
        let room = self.input.len().saturating_mul(8).clamp(1024, STEP_BYTES);
        let status = member.decompress(&self.input, output.room(room), FlushDecompress::None);
        let read = (member.total_in() - read_before) as usize;
        let written = (member.total_out() - written_before) as usize;
        output.fill(written);
        self.input.advance(read);
        match status {
            Ok(Status::StreamEnd) => self.member = None,
            Ok(_) => {}
            Err(cause) => {
                let message = format!("the gzip data is damaged ({cause})");
                return Err(Error::new(ErrorKind::Malformed, message));
            }
        }
        Ok(read > 0 || written > 0)
    }

    pub(super) fn is_inside_member(&self) -> bool {
        self.member.is_some()
    }
}
