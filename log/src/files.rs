//! How the caller lends its files.

use kafka_xray_codec::{Error, ErrorKind};

/// A file's path and length.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileInfo {
    /// The path, with `/` or `\` between directories. The last directory names the partition.
    pub path: String,
    /// The length in bytes. Nothing past it is read, so a file may grow meanwhile.
    pub size: u64,
}

/// Read-only, random access to a set of files, wherever they are.
///
/// Reads are `async` so that a browser or an object store can serve them. If yours never wait,
/// any minimal executor will do.
#[allow(async_fn_in_trait)]
pub trait Files {
    /// A failed read, or a problem with the input.
    type Error: From<Error>;

    /// Every file. [`read`](Self::read) refers to them by their place in this list.
    fn list(&self) -> Vec<FileInfo>;

    /// Fills `buffer` from `position` in a file.
    async fn read(&self, file: usize, position: u64, buffer: &mut [u8]) -> Result<(), Self::Error>;
}

/// Files held in memory, as pairs of path and contents.
impl<P: AsRef<str>, B: AsRef<[u8]>> Files for Vec<(P, B)> {
    type Error = Error;

    fn list(&self) -> Vec<FileInfo> {
        let info = |(path, bytes): &(P, B)| FileInfo {
            path: path.as_ref().into(),
            size: bytes.as_ref().len() as u64,
        };
        self.iter().map(info).collect()
    }

    async fn read(&self, file: usize, position: u64, buffer: &mut [u8]) -> Result<(), Error> {
        let wanted = self.get(file).and_then(|(_, bytes)| {
            let rest = bytes.as_ref().get(usize::try_from(position).ok()?..)?;
            rest.get(..buffer.len())
        });
        let past_end = || Error::new(ErrorKind::Truncated, "a read passed the end of a file");
        buffer.copy_from_slice(wanted.ok_or_else(past_end)?);
        Ok(())
    }
}

/// One of the caller's files.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stored {
    pub index: usize,
    pub size: u64,
}

impl Stored {
    /// Reads up to `length` bytes, fewer at the end of the file.
    pub async fn read<F: Files>(
        self,
        files: &F,
        position: u64,
        length: usize,
    ) -> Result<Vec<u8>, F::Error> {
        let mut bytes = vec![0; self.available(position, length)];
        if !bytes.is_empty() {
            files.read(self.index, position, &mut bytes).await?;
        }
        Ok(bytes)
    }

    /// Reads a file that is only useful whole.
    pub async fn read_all<F: Files>(self, files: &F, name: &str) -> Result<Vec<u8>, F::Error> {
        let limit = crate::limits::WHOLE_FILE_BYTES;
        if self.size > limit as u64 {
            let message = format!(
                "{name} holds {} bytes; the limit for any file but a segment is {limit}",
                self.size
            );
            return Err(Error::new(ErrorKind::LimitExceeded, message).into());
        }
        self.read(files, 0, limit).await
    }

    fn available(self, position: u64, length: usize) -> usize {
        self.size.saturating_sub(position).min(length as u64) as usize
    }
}

/// A buffer that slides over one file.
pub(crate) struct Window<'a, F> {
    pub files: &'a F,
    pub file: Stored,
    buffer: Vec<u8>,
    start: u64,
}

impl<'a, F: Files> Window<'a, F> {
    /// Small enough to stay in the processor's cache between the read and the checksum.
    pub const CHUNK: usize = 1 << 20;

    pub fn new(files: &'a F, file: Stored) -> Self {
        Self {
            files,
            file,
            buffer: Vec::new(),
            start: 0,
        }
    }

    /// The bytes from `position` on: at least `length` of them, unless the file ends first.
    pub async fn at(&mut self, position: u64, length: usize) -> Result<&[u8], F::Error> {
        let length = self.file.available(position, length);
        if length == 0 {
            return Ok(&[]);
        }
        let end = self.start + self.buffer.len() as u64;
        if position < self.start || position + length as u64 > end {
            let size = self.file.available(position, length.max(Self::CHUNK));
            if size > self.buffer.capacity() {
                // Growing in place would copy the old bytes and could double the capacity.
                self.buffer = Vec::new();
                self.buffer = vec![0; size];
            }
            self.buffer.resize(size, 0);
            self.start = position;
            let index = self.file.index;
            self.files.read(index, position, &mut self.buffer).await?;
        }
        let skipped = (position - self.start) as usize;
        Ok(self.buffer.get(skipped..).unwrap_or_default())
    }

    /// The position of the first byte from `position` on that is not zero.
    pub async fn skip_zeros(&mut self, mut position: u64) -> Result<u64, F::Error> {
        while position < self.file.size {
            let bytes = self.at(position, 1).await?;
            // The compiler vectorises this test, unlike a search for the byte itself.
            let is_zero = |block: &&[u8]| block.iter().fold(0, |all, byte| all | byte) == 0;
            let zeros: usize = bytes.chunks(256).take_while(is_zero).map(<[u8]>::len).sum();
            if let Some(more) = bytes.iter().skip(zeros).position(|&byte| byte != 0) {
                return Ok(position + (zeros + more) as u64);
            }
            position += bytes.len() as u64;
        }
        Ok(position)
    }
}
