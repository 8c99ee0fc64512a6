//! An inflater at some point of a stream. A copy goes on from the same point.

use super::{
    Fault,
    inflate::{End, Framing},
};
use crate::{Files, files::Stored};
use crc32fast::Hasher;
use kafka_xray_codec::{Bytes, ErrorKind, crc::crc32};
use miniz_oxide::{
    DataFormat, MZError, MZFlush, MZStatus,
    inflate::stream::{InflateState, inflate},
};

/// Also room for the longest gzip header.
const INPUT_BYTES: usize = 128 << 10;
const TRAILER_BYTES: usize = 8;

#[derive(Clone)]
enum Step {
    Header,
    Body,
    Trailer,
    Done(Option<Fault>),
}

#[derive(Clone)]
pub(super) struct Cursor {
    framing: Framing,
    step: Step,
    inflater: Box<InflateState>,
    crc: Hasher,
    /// In the packed bytes.
    position: u64,
    /// Those from `position` on that have been read already.
    input: Bytes,
}

impl Cursor {
    pub fn new(framing: Framing) -> Self {
        Self {
            framing,
            step: match framing {
                Framing::Gzip => Step::Header,
                Framing::Raw => Step::Body,
            },
            inflater: InflateState::new_boxed(DataFormat::Raw),
            crc: Hasher::new(),
            position: 0,
            input: Bytes::new(),
        }
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    /// A copy to keep for long, which holds on to no input.
    pub fn parked(&self) -> Self {
        let input = Bytes::new();
        Self {
            input,
            ..self.clone()
        }
    }

    /// How the stream ended after `size` bytes, if it has.
    pub fn end(&self, size: u64) -> Option<End> {
        let Step::Done(fault) = &self.step else {
            return None;
        };
        Some(End {
            size,
            packed_size: self.position,
            crc: self.crc.clone().finalize(),
            fault: fault.clone(),
        })
    }

    /// Returns how many bytes it filled: fewer than all at the end.
    pub async fn fill<F: Files>(
        &mut self,
        files: &F,
        packed: &Stored,
        output: &mut [u8],
    ) -> Result<usize, F::Error> {
        let mut filled = 0;
        while filled < output.len() {
            let needed = match self.step {
                Step::Header => INPUT_BYTES / 2,
                Step::Body => 1,
                Step::Trailer => TRAILER_BYTES + 2,
                Step::Done(_) => break,
            };
            let read_to = self.position + self.input.len() as u64;
            if self.input.len() < needed && read_to < packed.size {
                self.input = packed.read(files, self.position, INPUT_BYTES).await?.into();
            }
            self.step = match self.step {
                Step::Header => self.header(),
                Step::Trailer => self.trailer(),
                _ => self.body(output, &mut filled),
            };
        }
        Ok(filled)
    }

    fn consume(&mut self, count: usize) {
        self.input = self.input.slice(count..);
        self.position += count as u64;
    }

    fn cut(&self) -> Step {
        Step::Done(Some(Fault::cut(self.position + self.input.len() as u64)))
    }

    fn damaged(&self, kind: ErrorKind, cause: &str) -> Step {
        Step::Done(Some(Fault::damaged(self.position, kind, cause)))
    }

    fn header(&mut self) -> Step {
        let mut rest = &self.input[..];
        match gzip_header::read_gz_header(&mut rest) {
            Ok(_) => self.consume(self.input.len() - rest.len()),
            Err(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => return self.cut(),
            Err(_) => return self.damaged(ErrorKind::Malformed, "a gzip header cannot be read"),
        }
        self.inflater.reset(DataFormat::Raw);
        self.crc.reset();
        Step::Body
    }

    fn body(&mut self, output: &mut [u8], filled: &mut usize) -> Step {
        let output = &mut output[*filled..];
        let result = inflate(&mut self.inflater, &self.input, output, MZFlush::None);
        self.consume(result.bytes_consumed);
        *filled += result.bytes_written;
        // The codec's CRC uses simd128, and crc32fast's does not.
        let written = &output[..result.bytes_written];
        let piece = Hasher::new_with_initial_len(crc32(written), written.len() as u64);
        self.crc.combine(&piece);
        match result.status {
            Ok(MZStatus::StreamEnd) if self.framing == Framing::Gzip => Step::Trailer,
            Ok(MZStatus::StreamEnd) => Step::Done(None),
            Err(MZError::Data) => {
                self.damaged(ErrorKind::Malformed, "its compressed data is damaged")
            }
            _ if result.bytes_consumed + result.bytes_written == 0 => self.cut(),
            _ => Step::Body,
        }
    }

    fn trailer(&mut self) -> Step {
        let Some(&[a, b, c, d, ..]) = self.input.first_chunk::<TRAILER_BYTES>() else {
            return self.cut();
        };
        if u32::from_le_bytes([a, b, c, d]) != self.crc.clone().finalize() {
            return self.damaged(ErrorKind::BadChecksum, "its gzip checksum is wrong");
        }
        self.consume(TRAILER_BYTES);
        match self.input.first() {
            // tar fills its output out to a whole block.
            None | Some(0) => Step::Done(None),
            Some(_) => Step::Header,
        }
    }
}
