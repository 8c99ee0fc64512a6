use crate::{Bytes, Limits, Result, frame::declared_size};
use bytes::BytesMut;

/// Cuts one direction of a connection at its size prefixes.
#[derive(Debug)]
pub struct Splitter {
    buffer: BytesMut,
    position: usize,
    limits: Limits,
}

impl Default for Splitter {
    fn default() -> Self {
        Self::new(&Limits::DEFAULT)
    }
}

impl Splitter {
    pub(super) fn new(limits: &Limits) -> Self {
        Self {
            buffer: BytesMut::new(),
            position: 0,
            limits: *limits,
        }
    }

    /// Adds bytes. Room grows with what arrives, to at most twice that, whatever size a peer declares.
    pub fn push(&mut self, bytes: &[u8]) {
        if let (true, Some(size)) = (self.buffer.is_empty(), bytes.first_chunk()) {
            // Spares a frame that comes in a few large pieces from being moved.
            let wanted = (u32::from_be_bytes(*size) as usize).saturating_add(4);
            self.buffer
                .reserve(wanted.min(bytes.len().saturating_mul(2)).max(bytes.len()));
        }
        self.buffer.extend_from_slice(bytes);
    }

    /// The bytes that are in no frame yet.
    pub fn buffered(&self) -> &[u8] {
        &self.buffer
    }

    /// The next frame with its size, once all of it is here.
    pub fn next_frame(&mut self) -> Result<Option<Bytes>> {
        if self.buffer.len() < 4 {
            return Ok(None);
        }
        let size =
            declared_size(&self.buffer, &self.limits).map_err(|error| error.at(self.position))?;
        Ok((size <= self.buffer.len() - 4).then(|| self.take(4 + size)))
    }

    /// Removes up to `count` bytes, whatever they are.
    pub fn take(&mut self, count: usize) -> Bytes {
        self.position = self.position.wrapping_add(count);
        if count >= self.buffer.len() {
            return core::mem::take(&mut self.buffer).freeze();
        }
        let taken = self.buffer.split_to(count).freeze();
        // What is left must not keep a large allocation alive while the connection idles.
        if self.buffer.len() <= count {
            self.buffer = BytesMut::from(&self.buffer[..]);
        }
        taken
    }
}
