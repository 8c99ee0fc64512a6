//! Numbers in sentences.

pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(crate) fn duration(millis: f64) -> String {
    if millis < 1000.0 {
        format!("{} ms", millis.round() as u64)
    } else {
        let tenths = (millis / 100.0).round() as u64;
        format!("{}.{} s", tenths / 10, tenths % 10)
    }
}
