//! Reads a deflate stream by position, in bounded memory.
//!
//! A log is read more than once, and deflate can only be read from its start. So a stream is
//! inflated a page at a time, and the inflater's state is saved now and then, to go on from.

use super::{Fault, cursor::Cursor};
use crate::{
    Files,
    files::{Stored, copy_start},
    limits::{BOOKMARKS, EXPANDED_BYTES, EXPANSION},
};
use kafka_xray_codec::{Bytes, Error, ErrorKind};
use std::{
    collections::{BTreeMap, VecDeque},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

pub(super) const PAGE: usize = 256 << 10;
/// For each layer of archives. More than a segment's reader ever steps back.
const CACHED_PAGES: usize = 16;
/// The spacing of saved states is the pages so far divided by this, so each doubling of the inflated
/// bytes adds only about 180 states.
const SPACING_DIVISOR: u64 = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Framing {
    Gzip,
    /// As in a zip entry.
    Raw,
}

/// How a stream ends.
#[derive(Clone)]
pub(super) struct End {
    pub size: u64,
    pub packed_size: u64,
    /// The CRC-32 of a raw stream. A gzip stream's has been checked.
    pub crc: u32,
    pub fault: Option<Fault>,
}

/// What the streams of one set of files share.
#[derive(Clone, Default)]
pub(super) struct Pages(Arc<Mutex<Cache>>);

#[derive(Default)]
struct Cache {
    /// The latest pages of each layer, so that an inner stream does not push out its source's.
    layers: BTreeMap<usize, VecDeque<Page>>,
    streams: Vec<Progress>,
    expanded: u64,
    allowed: u64,
    bookmarks: usize,
}

struct Page {
    stream: usize,
    number: u64,
    bytes: Bytes,
    /// The state at its end.
    next: Cursor,
}

#[derive(Default)]
struct Progress {
    /// The state at the start of some pages.
    saved: BTreeMap<u64, Cursor>,
    /// How many pages have ever been inflated.
    reached: u64,
    end: Option<End>,
}

impl Pages {
    fn lock(&self) -> MutexGuard<'_, Cache> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn stream(&self, packed: Stored, framing: Framing, layer: usize) -> Arc<Stream> {
        let streams = &mut self.lock().streams;
        streams.push(Progress::default());
        Arc::new(Stream {
            id: streams.len() - 1,
            layer,
            packed,
            framing,
            pages: self.clone(),
        })
    }

    /// Raises the limit on expansion.
    pub fn allow(&self, bytes: u64) {
        let mut cache = self.lock();
        cache.allowed = cache.allowed.saturating_add(bytes);
    }

    /// Counts bytes towards the limit on expansion.
    pub fn expand(&self, bytes: u64) -> Result<(), Error> {
        let mut cache = self.lock();
        cache.expanded = cache.expanded.saturating_add(bytes);
        if cache.expanded.saturating_sub(cache.allowed) > EXPANDED_BYTES {
            let message = format!(
                "an archive expands to more than 1 GiB plus {EXPANSION} times its size; if you trust it, unpack it first"
            );
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        Ok(())
    }
}

impl Cache {
    fn page(&self, stream: &Stream, number: u64) -> Option<&Page> {
        let pages = self.layers.get(&stream.layer)?;
        (pages.iter().rev()).find(|it| (it.stream, it.number) == (stream.id, number))
    }

    /// The nearest state from which the page can be reached, and the page that it starts.
    fn nearest(&self, stream: &Stream, number: u64) -> Option<(u64, Cursor)> {
        let saved = self.streams[stream.id].saved.range(..=number);
        let pages = self.layers.get(&stream.layer).into_iter().flatten();
        let before = pages.filter(|it| it.stream == stream.id && it.number < number);
        let states = before.map(|it| (it.number + 1, &it.next));
        let states = states.chain(saved.map(|(&at, state)| (at, state)).next_back());
        let (at, state) = states.max_by_key(|it| it.0)?;
        Some((at, state.clone()))
    }
}

/// The inflated bytes of a gzip file or a zip entry.
pub(crate) struct Stream {
    id: usize,
    layer: usize,
    packed: Stored,
    framing: Framing,
    pages: Pages,
}

impl Stream {
    /// Returns how many bytes it filled: fewer than all at the end.
    pub(crate) async fn fill<F: Files>(
        &self,
        files: &F,
        position: u64,
        buffer: &mut [u8],
    ) -> Result<usize, F::Error> {
        let mut filled = 0;
        while filled < buffer.len() {
            let at = position.saturating_add(filled as u64);
            let page = self.page(files, at / PAGE as u64).await?;
            let rest = page.get((at % PAGE as u64) as usize..).unwrap_or_default();
            if rest.is_empty() {
                break;
            }
            filled += copy_start(rest, &mut buffer[filled..]);
        }
        Ok(filled)
    }

    /// Inflates whatever has not been yet.
    pub(super) async fn finish<F: Files>(&self, files: &F) -> Result<End, F::Error> {
        loop {
            let (reached, end) = {
                let progress = &self.pages.lock().streams[self.id];
                (progress.reached, progress.end.clone())
            };
            match end {
                Some(end) => return Ok(end),
                None => self.page(files, reached).await?,
            };
        }
    }

    /// Saves the state before a position that was just read, and will be read again.
    pub(super) fn bookmark(&self, position: u64) {
        let number = position / PAGE as u64;
        let mut cache = self.pages.lock();
        let before = number.checked_sub(1).and_then(|it| cache.page(self, it));
        if let Some(state) = before.map(|it| it.next.parked())
            && cache.bookmarks < BOOKMARKS
        {
            cache.bookmarks += 1;
            cache.streams[self.id].saved.insert(number, state);
        }
    }

    /// Empty past the end.
    async fn page<F: Files>(&self, files: &F, wanted: u64) -> Result<Bytes, F::Error> {
        let nearest = {
            let cache = self.pages.lock();
            let progress = &cache.streams[self.id];
            if progress.end.is_some() && wanted >= progress.reached {
                return Ok(Bytes::new());
            }
            if let Some(page) = cache.page(self, wanted) {
                return Ok(page.bytes.clone());
            }
            cache.nearest(self, wanted)
        };
        let (mut number, mut cursor) = nearest.unwrap_or_else(|| (0, Cursor::new(self.framing)));
        loop {
            let (mut bytes, before) = (vec![0; PAGE], cursor.position());
            let filled = cursor.fill(files, &self.packed, &mut bytes).await?;
            bytes.truncate(filled);
            let bytes = Bytes::from(bytes);
            if number == self.pages.lock().streams[self.id].reached {
                self.advance(number, filled, &cursor, before)?;
            }
            self.remember(number, &bytes, &cursor);
            match number == wanted {
                true => return Ok(bytes),
                false if filled < PAGE => return Ok(Bytes::new()),
                false => number += 1,
            }
        }
    }

    /// Takes note of a page that was inflated for the first time.
    fn advance(&self, number: u64, size: usize, cursor: &Cursor, before: u64) -> Result<(), Error> {
        if self.packed.is_given() {
            self.pages.allow(EXPANSION * (cursor.position() - before));
        }
        self.pages.expand(size as u64)?;
        let mut cache = self.pages.lock();
        let spacing = (cache.expanded / PAGE as u64 / SPACING_DIVISOR).max(CACHED_PAGES as u64 / 2);
        let progress = &mut cache.streams[self.id];
        progress.reached = number + 1;
        progress.end = cursor.end(number * PAGE as u64 + size as u64);
        let last = progress.saved.last_key_value().map_or(0, |it| *it.0);
        if progress.end.is_none() && progress.reached >= last + spacing {
            progress.saved.insert(progress.reached, cursor.parked());
        }
        Ok(())
    }

    fn remember(&self, number: u64, bytes: &Bytes, cursor: &Cursor) {
        let mut cache = self.pages.lock();
        let pages = cache.layers.entry(self.layer).or_default();
        if pages.len() == CACHED_PAGES {
            pages.pop_front();
        }
        pages.push_back(Page {
            stream: self.id,
            number,
            bytes: bytes.clone(),
            next: cursor.clone(),
        });
    }
}
