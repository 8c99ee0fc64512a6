//! A real capture, rewritten as other tools, links and networks would have left it.
#![allow(clippy::unwrap_used, clippy::panic)]

mod damage;
mod formats;
mod packets;
mod reassembly;
mod stories;

use kafka_xray_capture::{Capture, Event, Frame, Notice, NoticeKind, Report};

struct Reading {
    frames: Vec<Frame>,
    notices: Vec<Notice>,
    report: Report,
}

fn read(file: &[u8]) -> Reading {
    read_in_chunks(file, usize::MAX)
}

fn read_in_chunks(file: &[u8], size: usize) -> Reading {
    let mut capture = Capture::new();
    let (mut frames, mut notices) = (Vec::new(), Vec::new());
    for chunk in file.chunks(size).map(Some).chain([None]) {
        match chunk {
            Some(chunk) => capture.push(chunk),
            None => capture.end(),
        }
        while let Some(event) = capture.next_event() {
            match event {
                Event::Frame(frame) => frames.push(*frame),
                Event::Notice(notice) => notices.push(notice),
                _ => panic!("an event of a new kind"),
            }
        }
    }
    Reading {
        frames,
        notices,
        report: capture.finish(),
    }
}

/// What makes a frame the same in another capture: its ports, its API and its bytes.
type Essence = (u16, u16, bool, Option<&'static str>, Vec<u8>);

impl Reading {
    fn essence(&self) -> Vec<Essence> {
        let of = |frame: &Frame| {
            let is_paired = frame.request.is_some();
            (
                frame.client.port(),
                frame.server.port(),
                is_paired,
                frame.api,
                frame.bytes.to_vec(),
            )
        };
        self.frames
            .iter()
            .filter(|frame| frame.error.is_none())
            .map(of)
            .collect()
    }

    fn sorted_essence(&self) -> Vec<Essence> {
        let mut essence = self.essence();
        essence.sort();
        essence
    }

    fn messages(&self, kind: NoticeKind) -> Vec<&str> {
        self.notices
            .iter()
            .filter(|notice| notice.kind == kind)
            .map(|notice| &notice.message[..])
            .collect()
    }
}

/// Draws numbers below its argument.
fn seeded(mut state: u64) -> impl FnMut(usize) -> usize {
    move |bound| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound
    }
}
