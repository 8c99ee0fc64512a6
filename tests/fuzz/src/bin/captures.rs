//! Input: a pcap or pcapng file, gzipped or not.
#![no_main]

use kafka_xray_capture::{Capture, Event};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (whole, piecemeal) = (frames(data, usize::MAX), frames(data, 97));
    // How much comes out of damaged gzip data before the damage shows depends on the pieces.
    if !data.starts_with(b"\x1f\x8b") {
        assert_eq!(whole, piecemeal);
    }
});

fn frames(data: &[u8], piece: usize) -> Vec<Vec<u8>> {
    let (mut capture, mut frames) = (Capture::new(), Vec::new());
    for chunk in data.chunks(piece).map(Some).chain([None]) {
        match chunk {
            Some(chunk) => capture.push(chunk),
            None => capture.end(),
        }
        while let Some(event) = capture.next_event() {
            if let Event::Frame(frame) = event {
                frames.push(frame.bytes.to_vec());
            }
        }
    }
    capture.finish();
    frames
}
