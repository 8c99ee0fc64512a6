//! Goes through a dump's lines, and accounts for each.

mod closing;
mod records;

use super::{
    Dump, DumpedFile, Loss,
    entry::{Entry, Joined},
    fields::{Field, number, resembles_batch},
    lines::{Line, Lines, Prefix, Start, dumped_path},
    payload::Style,
};
use crate::limits::{COSTLY_LINE, DUMP_LINES, exceeded};
use kafka_xray_codec::{Bytes, Result};
use memchr::{memchr_iter, memmem};

/// How many lines a path may be folded into.
const PATH_LINES: usize = 4;

struct Reader<'a> {
    text: &'a Bytes,
    lines: Lines<'a>,
    /// The lines so far, over all the dumps of one input.
    counted: &'a mut usize,
    dump: Dump,
    file: DumpedFile,
    /// Whether the next records belong to the file's last batch.
    in_batch: bool,
    /// What that batch's size leaves for keys and payloads that have not been printed yet.
    room: usize,
    /// That of the last line that was read.
    prefix: Prefix<'a>,
    style: Style,
    /// Lines before this position may be part of a payload that is shorter than its size.
    shadow: usize,
    /// The first such line in this file, unless a later one has borne it out.
    unproven: Option<Unproven<'a>>,
    skipped: closing::Skipped,
}

struct Unproven<'a> {
    line: Line<'a>,
    /// How many batches come before it. `None` if it names the file.
    before: Option<usize>,
}

/// `counted` holds the lines so far, over all the dumps of one input.
pub(crate) fn parse(text: &Bytes, counted: &mut usize) -> Result<Dump> {
    let mut reader = Reader {
        text,
        lines: Lines::of(text),
        counted,
        dump: Dump::default(),
        file: DumpedFile::default(),
        in_batch: false,
        room: 0,
        prefix: Prefix::default(),
        style: Style::default(),
        shadow: 0,
        unproven: None,
        skipped: closing::Skipped::default(),
    };
    let counts = [b'\n', b'\r'].map(|end| memchr_iter(end, text).count());
    *reader.counted += counts[0].max(counts[1]);
    while *reader.counted <= DUMP_LINES {
        let Some(line) = reader.lines.next() else {
            return Ok(reader.finish());
        };
        reader.read(line);
    }
    let what = "lines of dump; give the segments themselves";
    Err(exceeded(DUMP_LINES, what))
}

impl<'a> Reader<'a> {
    fn read(&mut self, line: Line<'a>) {
        let Some((start, at)) = Start::of(line.text) else {
            return self.read_other(line);
        };
        match start {
            Start::Dumping => return self.read_path(line, at),
            Start::StartingOffset => return self.read_base_offset(line, at),
            _ => {}
        }
        let entry = Entry::read(self.text, line, (start, at), &mut self.lines);
        self.prefix = entry.prefix;
        self.style.is_folded |= entry.is_folded;
        if !entry.fields.has_contents() {
            self.style.is_padded = entry.text.last().is_some_and(u8::is_ascii_whitespace);
        }
        match start {
            Start::Batch => self.read_batch(&entry),
            Start::Offset if entry.is_index_entry() && self.file.is_index() => {}
            Start::Offset
                if entry.is_index_entry()
                    && self.file.path.is_none()
                    && entry.rest().trim_ascii().is_empty() =>
            {
                self.skip(line)
            }
            Start::Offset if entry.stands_alone() => self.read_batch(&entry),
            Start::Offset => self.read_record(&entry),
            Start::Contents if self.in_batch => self.read_contents(&entry),
            Start::Producer | Start::Abort => return self.read_state(&entry),
            _ => return self.read_other(line),
        }
        if !entry.fields.has_contents() {
            self.check_rest(line, &entry.rest());
        }
    }

    /// Reports the end of a line, if a line break was lost before it.
    fn check_rest(&mut self, line: Line, rest: &[u8]) {
        if resembles_batch(rest) {
            self.lose(line, "it runs on into another line of the dump");
        }
    }

    fn read_path(&mut self, line: Line<'a>, at: usize) {
        let prefix = Prefix::of(line, Start::Dumping, at);
        let own = &line.text[at..];
        let mut joined = Joined::new(own);
        let mut following = self.lines.clone().take(PATH_LINES);
        let mut path = dumped_path(own).map(<[u8]>::to_vec);
        while path.is_none() {
            let Some(next) = following.next().filter(|it| Start::of(it.text).is_none()) else {
                return self.read_other(line);
            };
            joined.push(prefix.strip(next).unwrap_or(next.text));
            path = dumped_path(&joined.text).map(<[u8]>::to_vec);
        }
        joined.take_up_to(usize::MAX, &mut self.lines);
        self.prefix = prefix;
        self.begin_file(line);
        self.file.path = path.map(|it| String::from_utf8_lossy(&it).into());
        self.check_rest(line, own);
    }

    fn read_base_offset(&mut self, line: Line<'a>, at: usize) {
        let file = &self.file;
        if !file.is_segment() || file.base_offset.is_some() || !file.batches.is_empty() {
            self.begin_file(line);
        }
        let own = &line.text[at..];
        let value = own
            .splitn(2, |&byte| byte == b':')
            .nth(1)
            .unwrap_or_default();
        self.file.base_offset = number(value.trim_ascii_start()).map(|it| it.0);
        self.prefix = Prefix::of(line, Start::StartingOffset, at);
        self.check_rest(line, own);
    }

    fn begin_file(&mut self, line: Line<'a>) {
        *self.counted += COSTLY_LINE;
        self.finish_file();
        self.in_batch = false;
        self.unproven = (line.position < self.shadow).then_some(Unproven { line, before: None });
    }

    /// Keeps track of whether the file rests on lines that may be payload. One that cannot be,
    /// and goes on from them, shows that they were not.
    fn weigh(&mut self, line: Line<'a>, goes_on: bool) {
        if line.position < self.shadow {
            let before = Some(self.file.batches.len());
            self.unproven.get_or_insert(Unproven { line, before });
        } else if goes_on {
            self.unproven = None;
        }
    }

    fn read_batch(&mut self, entry: &Entry<'a>) {
        let line = entry.line;
        let mut batch = match entry.batch() {
            Ok(batch) => batch,
            Err(name) => {
                self.in_batch = false;
                let cause = format!("it has no readable {name}; was it wrapped or cut short?");
                self.lose(line, cause);
                return self.read_contents(entry);
            }
        };
        let (head, position) = (batch.head, entry.fields.get::<u64>(Field::Position));
        let previous = self.file.batches.last().map(|it| it.head);
        let starts_over = self.file.path.is_none()
            && position == Some(0)
            && previous.is_some_and(|it| head.base_offset <= it.last_offset);
        if starts_over || !self.file.is_segment() || !self.file.producers.is_empty() {
            self.begin_file(line);
        }
        let previous = self.file.batches.last().map(|it| it.head);
        let expected = match previous {
            None => Some(0),
            // Where "Dumping" lines were left out, position 0 starts the next segment.
            Some(it) if it.size == 0 || position == Some(0) => None,
            Some(it) => Some(it.position + u64::from(it.size)),
        };
        batch.is_adjacent = position.zip(expected).map(|(at, expected)| at == expected);
        let is_next =
            previous.is_some_and(|it| head.base_offset.checked_sub(1) == Some(it.last_offset));
        self.weigh(line, batch.is_adjacent.unwrap_or(is_next));
        self.file.batches.push(batch);
        self.begin_records(entry);
    }

    /// A line of a snapshot or a `.txnindex`.
    fn read_state(&mut self, entry: &Entry<'a>) {
        let path = self.file.path.as_deref();
        let is_in = |suffix| path.is_some_and(|it| it.ends_with(suffix));
        let is_alone = path.is_none() && self.file.batches.is_empty();
        match (entry.producer(), entry.abort()) {
            (Some(producer), _) if is_in(".snapshot") || is_alone => {
                self.file.producers.push(producer);
            }
            (_, Some(abort)) if is_in(".txnindex") => self.file.aborts.push(abort),
            (None, None) if is_in(".snapshot") || is_in(".txnindex") => {
                return self.lose(entry.line, "it lacks a field; was it cut short?");
            }
            (None, None) if resembles_batch(&entry.text) => {
                return self.lose(entry.line, closing::UNREADABLE);
            }
            _ => return self.skip(entry.line),
        }
        self.weigh(entry.line, true);
    }

    /// A line that does not start as any of Kafka's do.
    fn read_other(&mut self, line: Line<'a>) {
        let text = self.prefix.strip(line).unwrap_or(line.text).trim_ascii();
        let holds = |words: &str| memmem::find(text, words.as_bytes()).is_some();
        if text.is_empty() {
            return;
        }
        if resembles_batch(text) {
            self.in_batch = false;
            self.lose(line, closing::UNREADABLE);
        } else if let Some(cause) = self.sign_of_a_cut(text) {
            self.lose(line, cause);
        } else if !(self.file.is_index() && holds("timestamp: ")) {
            self.skip(line);
        }
    }

    /// Reports a line that is no batch or marker, with any that were joined to it.
    fn skip(&mut self, line: Line) {
        self.skipped.add((line.number, self.lines.number));
    }

    /// Reports a line that might have been a batch or a marker, with any that were joined to it.
    fn lose(&mut self, line: Line, cause: impl Into<String>) {
        *self.counted += COSTLY_LINE;
        let before = self.file.batches.len();
        let end = self.lines.position.min(self.text.len()) as u64;
        let last = self.file.losses.last_mut();
        if let Some(last) = last.filter(|it| it.before == before && it.lines.1 + 1 >= line.number) {
            (last.lines.1, last.size) = (self.lines.number, end - last.position);
            return;
        }
        self.file.losses.push(Loss {
            before,
            lines: (line.number, self.lines.number),
            position: line.position as u64,
            size: end - line.position as u64,
            cause: cause.into(),
        });
    }

    fn finish(mut self) -> Dump {
        self.finish_file();
        self.dump.notices.extend(self.skipped.notice());
        self.dump
    }
}
