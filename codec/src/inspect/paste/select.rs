//! Chooses among the pieces of a text, joins them, and says which were left out.

use super::{
    MOST_PIECES, Paste, Piece, base64, dump, dump_row, flaw_at, hex, indexes, line_and_column,
    list, literal, packet, piece::Claim, text, too_much,
};
use crate::{Error, ErrorKind, Limits, Result, records::peek_size, text::counted};
use alloc::{format, string::String, vec::Vec};
use core::ops::Range;

/// A shorter piece in another form than the chosen ones is more likely an address or an id.
const SHORTEST_OTHER: usize = 8;
/// In a text that is mostly bytes, with room for `0x`, casts and a label.
const MOST_LETTERS_PER_BYTE: usize = 10;

/// The pieces that a text holds.
#[derive(Default)]
pub(super) struct Found {
    /// All of one form, in order.
    pub chosen: Vec<Piece>,
    /// Others that may be Kafka data too.
    others: Vec<Piece>,
    /// The chosen ones are dumps with offsets.
    are_dumps: bool,
}

impl Found {
    /// `original` is the text as it was pasted.
    pub fn in_text(original: &[u8], limits: &Limits) -> Result<Self> {
        let mut text = original.to_vec();
        text::blank_decoration(&mut text);
        let mut found = Self::in_part(original, &mut text, 0..original.len(), limits)?;
        if !found.are_dumps {
            return Ok(found);
        }
        let (mut start, end) = (0, original.len());
        for index in 0..=found.chosen.len() {
            let dump = found
                .chosen
                .get(index)
                .map_or(end..end, |it| it.place.clone());
            let between = start.min(dump.start)..dump.start;
            // What cannot be read there must not cost the dumps.
            let more = Self::in_part(original, &mut text, between, limits).unwrap_or_default();
            found
                .others
                .extend(more.chosen.into_iter().filter(is_worth_a_note));
            found.others.extend(more.others);
            start = dump.end;
        }
        Ok(found)
    }

    /// `text` is `original` with its decoration blanked.
    fn in_part(
        original: &[u8],
        text: &mut [u8],
        part: Range<usize>,
        limits: &Limits,
    ) -> Result<Self> {
        let (start, text) = (part.start, &mut text[part.clone()]);
        let chosen = dump::scan(text, limits)?;
        let mut found = match chosen.is_empty() {
            true => choose(scan_forms(&original[part], text)?, text),
            false => Self {
                chosen,
                others: Vec::new(),
                are_dumps: true,
            },
        };
        for Piece { place, .. } in found.chosen.iter_mut().chain(&mut found.others) {
            *place = start + place.start..start + place.end;
        }
        Ok(found)
    }

    /// Whether the chosen pieces show by themselves that they are bytes, whatever text they are in.
    pub fn is_proven(&self) -> bool {
        self.are_dumps || self.chosen.iter().any(is_whole)
    }

    pub fn join<'a>(self, text: &[u8]) -> Result<Paste<'a>> {
        let (mut pieces, mut others) = (self.chosen, self.others);
        if let Some((position, problem)) = pieces.iter().find_map(|piece| piece.flaw.as_ref()) {
            return Err(flaw_at(text, *position, problem));
        }
        let mut paste = Paste::binary(&[]);
        if packet::keep_payloads(&mut pieces, &mut others) {
            let note = "Skipped the packet headers, up to the end of the TCP header.";
            paste.notes.push(note.into());
        } else if !others.is_empty() && pieces.iter().chain(&others).all(is_whole) {
            pieces.append(&mut others);
            sort(&mut pieces);
        }
        // What follows a gap would be read at the wrong position.
        if let Some(gap) = pieces.iter().position(|piece| piece.cut.is_some()) {
            others.extend(pieces.drain(gap + 1..));
        }
        let note = pieces.iter().find_map(|piece| piece.note);
        paste.notes.extend(note.map(String::from));
        if let count @ 2.. = pieces.len() {
            let note = format!("Joined {count} runs of bytes in the order they appear.");
            paste.notes.push(note);
        }
        paste.notes.extend(left_out(&others, text));
        paste.form = pieces.first().map_or("", |piece| piece.form);
        for mut piece in pieces {
            paste.cut = piece.cut;
            paste.bytes.to_mut().append(&mut piece.bytes);
        }
        if paste.bytes.is_empty() {
            let message = "the packets in this text carry no TCP payload";
            return Err(Error::new(ErrorKind::NotKafka, message));
        }
        Ok(paste)
    }
}

/// The pieces of each form that has no offsets.
fn scan_forms(original: &[u8], text: &mut [u8]) -> Result<[Vec<Piece>; 4]> {
    let literals = literal::scan(&text::without_prefixes(original, text));
    dump_row::blank_characters(text);
    indexes::blank(text);
    text::blank_file_names(text);
    let forms = [
        literals,
        list::scan(text),
        hex::scan(text),
        base64::scan(text),
    ];
    if forms.iter().any(|pieces| pieces.len() > MOST_PIECES) {
        return Err(too_much("holds more than 500,000 separate runs of bytes"));
    }
    Ok(forms)
}

/// Keeps the form with the best piece, and of its pieces the best on each line.
fn choose(mut forms: [Vec<Piece>; 4], text: &[u8]) -> Found {
    let best_of = |pieces: &Vec<Piece>| pieces.iter().map(Piece::merit).max();
    // Reversed so that the earlier form wins a tie.
    let pieces = forms.iter_mut().rev().max_by_key(|it| best_of(it));
    let mut pieces = pieces.map(core::mem::take).unwrap_or_default();
    sort(&mut pieces);
    let best = best_of(&pieces);
    let (mut found, mut rest) = (Found::default(), Vec::new());
    let mut previous_end = 0;
    let whole = text.trim_ascii().len();
    let letters = text.iter().filter(|it| it.is_ascii_alphanumeric()).count();
    // An id on every line of a log stretches over most of it too, but has few of its letters.
    let is_most = |piece: &Piece| {
        let letters_per_byte = if piece.is_incidental {
            3
        } else {
            MOST_LETTERS_PER_BYTE
        };
        piece.place.len() * 2 > whole && piece.bytes.len() * letters_per_byte > letters
    };
    for mut piece in pieces {
        let wanted = match best {
            // With nothing in its favour, a piece must be most of the text.
            Some((Claim::None, _)) => Some(piece.merit()) == best && is_most(&piece),
            _ => Some(piece.claim()) == best.map(|best| best.0),
        };
        if !wanted {
            rest.push(piece);
            continue;
        }
        let between = text.get(previous_end..piece.place.start);
        previous_end = piece.place.end.max(previous_end);
        match found.chosen.last_mut() {
            Some(last) if !between.unwrap_or_default().contains(&b'\n') => {
                if piece.merit() > last.merit() {
                    core::mem::swap(last, &mut piece);
                }
                found.others.push(piece);
            }
            _ => found.chosen.push(piece),
        }
    }
    rest.extend(forms.into_iter().flatten());
    rest.retain(|piece| is_worth_a_note(piece) && !overlaps(&found.chosen, piece));
    rest.append(&mut found.others);
    sort(&mut rest);
    // Two scanners may have read the same words.
    for piece in rest {
        match found.others.last_mut() {
            Some(last) if piece.place.start < last.place.end => {
                if piece.merit() > last.merit() {
                    *last = piece;
                }
            }
            _ => found.others.push(piece),
        }
    }
    found
}

#[inline(never)]
fn sort(pieces: &mut Vec<Piece>) {
    // A heap's code is a fraction of the size of the slice sorts'.
    let starts = pieces.iter().map(|piece| piece.place.start).zip(0..);
    let order: alloc::collections::BinaryHeap<(usize, usize)> = starts.collect();
    let order = order.into_sorted_vec().into_iter();
    *pieces = order
        .map(|(_, at)| core::mem::take(&mut pieces[at]))
        .collect();
}

fn overlaps(in_order: &[Piece], piece: &Piece) -> bool {
    let next = in_order.partition_point(|it| it.place.end <= piece.place.start);
    (in_order.get(next)).is_some_and(|it| it.place.start < piece.place.end)
}

#[inline(never)]
fn is_worth_a_note(piece: &Piece) -> bool {
    piece.is_labelled || (piece.claim() != Claim::None && piece.bytes.len() >= SHORTEST_OTHER)
}

/// Whether a piece is just one frame or batch, so that another may follow it.
#[inline(never)]
fn is_whole(piece: &Piece) -> bool {
    let length = piece.bytes.len();
    let is_frame = length >= 8 && piece.bytes[..4] == (length as u32 - 4).to_be_bytes();
    piece.flaw.is_none() && (is_frame || peek_size(&piece.bytes) == Ok(Some(length)))
}

fn left_out(others: &[Piece], text: &[u8]) -> Option<String> {
    let first = others.iter().min_by_key(|piece| piece.place.start)?;
    let (line, _) = line_and_column(text, first.place.start);
    let (form, size) = (first.form, counted(first.bytes.len(), "byte"));
    let more = match others.len() - 1 {
        0 => ". Paste it alone".into(),
        more => format!(
            ", and {} of bytes. Paste each alone",
            counted(more, "more run")
        ),
    };
    Some(format!(
        "Left out the {form} on line {line} ({size}){more}."
    ))
}
