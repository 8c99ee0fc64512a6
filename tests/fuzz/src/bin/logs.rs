//! Input: a byte of flags, then files. Each is `SEPARATOR`, a path, a newline and the contents.
#![no_main]

use kafka_xray_codec::crc::crc32c;
use kafka_xray_fuzz::{partition, with_valid_crcs};

const SEPARATOR: &[u8] = b"\n==> ";

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [flags, rest @ ..] = data else { return };
    let starts = (0..rest.len()).filter(|&at| rest[at..].starts_with(SEPARATOR));
    let bounds: Vec<usize> = starts.chain([rest.len()]).collect();
    let parts = bounds.windows(2).map(|pair| &rest[pair[0]..pair[1]]);
    let files = parts.filter_map(file).collect();
    partition::read(&files, flags & 1 == 1);
    partition::print(&files, *flags);
});

fn file(part: &[u8]) -> Option<(String, Vec<u8>)> {
    let mut pieces = part[SEPARATOR.len()..].splitn(2, |&byte| byte == b'\n');
    let path = String::from_utf8_lossy(pieces.next()?).into_owned();
    let mut bytes = with_valid_crcs(pieces.next()?);
    if path.ends_with(".snapshot") && bytes.len() >= 6 {
        let crc = crc32c(&bytes[6..]);
        bytes[2..6].copy_from_slice(&crc.to_be_bytes());
    }
    Some((path, bytes))
}
