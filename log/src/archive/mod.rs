//! Finds the files in gzip, tar and zip archives, which it reads where they lie.
//!
//! A member's path is only a label: nothing is written anywhere.

mod cursor;
pub(crate) mod inflate;
mod tar;
mod zip;

use crate::{
    Files, Note,
    files::Stored,
    layout::{is_index, is_known_by_name, split_path, topic_partition},
    limits::{ARCHIVE_DEPTH, ARCHIVE_ENTRIES, ARCHIVE_PATH_BYTES, INDEX_DISCOUNT, exceeded},
    remarks::note,
};
use inflate::{End, Framing, Pages, Stream};
use kafka_xray_codec::{Error, ErrorKind, input::Archive};
use std::{fmt::Display, sync::Arc};

/// A file that is no archive, given by the caller or found in one.
pub(crate) struct Member {
    pub path: String,
    pub file: Stored,
    pub flaw: Option<Arc<Flaw>>,
}

/// Why an archive may lack files, or hold wrong ones.
pub(crate) struct Flaw {
    pub archive: String,
    pub fault: Fault,
}

/// What is wrong at a position in an archive.
#[derive(Clone)]
pub(crate) struct Fault {
    pub position: u64,
    pub error: Error,
}

impl Fault {
    fn cut(position: u64) -> Self {
        let message = "the archive is cut short; what it holds was read, but more may be missing";
        let error = Error::new(ErrorKind::Truncated, message);
        Self { position, error }
    }

    fn damaged(position: u64, kind: ErrorKind, cause: impl Display) -> Self {
        let message = format!("the archive's files may be wrong or missing: {cause}");
        let error = Error::new(kind, message);
        Self { position, error }
    }
}

struct Unpacker<'a, F> {
    files: &'a F,
    members: Vec<Member>,
    notes: Vec<Note>,
    pages: Pages,
    entries: usize,
    held_bytes: usize,
    /// The archives around the file at hand.
    depth: usize,
}

/// The caller's files, with each archive's members in its place, and notes on what was left out.
pub(crate) async fn unpack<F: Files>(files: &F) -> Result<(Vec<Member>, Vec<Note>), F::Error> {
    let mut unpacker = Unpacker {
        files,
        members: Vec::new(),
        notes: Vec::new(),
        pages: Pages::default(),
        entries: 0,
        held_bytes: 0,
        depth: 0,
    };
    for (index, info) in files.list().into_iter().enumerate() {
        let file = Stored::given(index, info.size);
        // Whoever reads the file next meets a failure again, and knows whether it matters.
        let format = unpacker.format_of(&info.path, &file).await.ok().flatten();
        unpacker.add(info.path, file, format).await?;
    }
    Ok((unpacker.members, unpacker.notes))
}

impl<F: Files> Unpacker<'_, F> {
    async fn format_of(&self, path: &str, file: &Stored) -> Result<Option<Archive>, F::Error> {
        if is_known_by_name(path) {
            return Ok(None);
        }
        let head = file.read(self.files, 0, tar_core::HEADER_SIZE).await?;
        let is_readable = |it: &Archive| matches!(it, Archive::Gzip | Archive::Tar | Archive::Zip);
        Ok(Archive::of(&head).filter(is_readable))
    }

    async fn add(
        &mut self,
        path: String,
        file: Stored,
        format: Option<Archive>,
    ) -> Result<(), F::Error> {
        if self.depth > 0 && path.len() > ARCHIVE_PATH_BYTES {
            return Err(exceeded(
                ARCHIVE_PATH_BYTES,
                "bytes in the path of an archive's entry",
            )
            .into());
        }
        let Some(format) = format else {
            let flaw = None;
            self.members.push(Member { path, file, flaw });
            return Ok(());
        };
        if self.depth == ARCHIVE_DEPTH {
            return Err(exceeded(ARCHIVE_DEPTH, "layers of archives, one inside another").into());
        }
        let first = self.members.len();
        self.depth += 1;
        let fault = match format {
            Archive::Gzip => Box::pin(self.add_gzip(&path, file)).await?,
            Archive::Tar => Box::pin(self.add_tar(&path, file)).await?,
            _ => Box::pin(self.add_zip(&path, file)).await?,
        };
        self.depth -= 1;
        if let Some(fault) = fault {
            self.notes.push(note(&path, fault.error.message()));
            let archive = split_path(&path).1.into();
            let flaw = Arc::new(Flaw { archive, fault });
            for member in self.members.iter_mut().skip(first) {
                member.flaw.get_or_insert_with(|| flaw.clone());
            }
        } else if self.members.len() == first {
            self.notes.push(note(&path, "ignored: it holds no file"));
        }
        Ok(())
    }

    async fn add_gzip(&mut self, path: &str, packed: Stored) -> Result<Option<Fault>, F::Error> {
        let stream = self.pages.stream(packed, Framing::Gzip, self.depth);
        let inner = path.strip_suffix(".gz").unwrap_or(path);
        Ok(self.add_stream(path, inner, stream).await?.fault)
    }

    /// Adds what a stream holds: a tar archive under `path`, or any other file under `inner`.
    async fn add_stream(
        &mut self,
        path: &str,
        inner: &str,
        stream: Arc<Stream>,
    ) -> Result<End, F::Error> {
        let file = Stored::inflated(stream.clone());
        let format = self.format_of(inner, &file).await?;
        if let Some(Archive::Tar) = format {
            // It is walked as it is inflated, so that one pass does both.
            let fault = self.add_tar(path, file).await?;
            let end = stream.finish(self.files).await?;
            let fault = end.fault.or(fault);
            return Ok(End { fault, ..end });
        }
        let end = stream.finish(self.files).await?;
        self.credit_index(inner, end.size);
        let file = file.slice(0, end.size);
        self.add(inner.into(), file, format).await?;
        Ok(end)
    }

    fn count_entry(&mut self) -> Result<(), Error> {
        self.entries += 1;
        if self.entries > ARCHIVE_ENTRIES {
            return Err(exceeded(ARCHIVE_ENTRIES, "entries in archives"));
        }
        Ok(())
    }

    /// A running broker fills its indexes out with zeros, which shrink as much as a bomb's do.
    fn credit_index(&self, path: &str, size: u64) {
        if is_index(path) {
            self.pages.allow(size - size / INDEX_DISCOUNT);
        }
    }
}

/// The path under which an archive's member is listed.
fn member_path(archive: &str, name: &[u8]) -> String {
    let name = String::from_utf8_lossy(name);
    let parts = name.split(['/', '\\']).filter(|it| !["", "."].contains(it));
    let name = parts.collect::<Vec<_>>().join("/");
    let suffixes = [".zip", ".tar", ".tgz", ".tar.gz"];
    let stem = suffixes.iter().find_map(|it| archive.strip_suffix(it));
    match stem.filter(|_| !name.contains('/')) {
        // One file, packed where it lay.
        Some(stem) if split_path(stem).1 == name => stem.into(),
        // A partition's files, packed from inside its directory.
        Some(stem) if topic_partition(stem).is_some() => format!("{stem}/{name}"),
        _ => format!("{archive}/{name}"),
    }
}
