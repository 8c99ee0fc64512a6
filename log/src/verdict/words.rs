//! Numbers, times and shell words, written for people.

/// "1 record", "1,200 records".
pub(super) fn plural(count: u64, noun: &str) -> String {
    let mut digits = count.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    format!("{digits} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Milliseconds since 1970 as a date and time, unless they stand for no time.
pub(super) fn time(milliseconds: i64) -> Option<String> {
    let time = jiff::Timestamp::from_millisecond(milliseconds)
        .ok()
        .filter(|_| milliseconds >= 0)?;
    let it = jiff::tz::Offset::UTC.to_datetime(time);
    Some(format!(
        "{:04}-{:02}-{:02} {:02}:{:02}:{:02} UTC",
        it.year(),
        it.month(),
        it.day(),
        it.hour(),
        it.minute(),
        it.second()
    ))
}

pub(super) fn duration(milliseconds: u64) -> String {
    match milliseconds / 1000 {
        seconds @ ..120 => plural(seconds, "second"),
        seconds @ ..7200 => plural(seconds / 60, "minute"),
        seconds @ ..172_800 => plural(seconds / 3600, "hour"),
        seconds => plural(seconds / 86_400, "day"),
    }
}

/// One word of a shell command. Text that could not be shown as it is gives the placeholder.
pub(super) fn shell_word(word: Option<&str>, placeholder: &str) -> String {
    let is_bare = |it: char| it.is_ascii_alphanumeric() || "._-:@/".contains(it);
    let is_shown = |it: char| it.is_alphanumeric() || it == ' ' || it.is_ascii_graphic();
    match word.filter(|it| !it.is_empty() && !it.starts_with('-')) {
        Some(word) if word.chars().all(is_bare) => word.into(),
        Some(word) if word.chars().all(is_shown) => format!("'{}'", word.replace('\'', r"'\''")),
        _ => placeholder.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_grouped_in_threes() {
        let written = [1, 999, 1000, 1_234_567].map(|count| plural(count, "record"));
        assert_eq!(
            written,
            [
                "1 record",
                "999 records",
                "1,000 records",
                "1,234,567 records"
            ]
        );
    }

    #[test]
    fn a_time_out_of_range_is_left_out() {
        assert_eq!(time(1_709_210_096_000).unwrap(), "2024-02-29 12:34:56 UTC");
        assert_eq!((time(-1), time(i64::MAX)), (None, None));
    }

    #[test]
    fn an_id_cannot_add_to_a_command() {
        assert_eq!(shell_word(Some("a'; rm $x"), "ID"), r"'a'\''; rm $x'");
        assert_eq!(shell_word(Some("a\nb"), "ID"), "ID");
        assert_eq!(shell_word(Some("--force"), "ID"), "ID");
    }
}
