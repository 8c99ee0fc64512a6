use kafka_xray_codec::ErrorKind;
use kafka_xray_codec::messages::ListTransactionsRequest;
use kafka_xray_sim::broker::{Config, Output};

use crate::rig::Rig;

/// How many ids match, or the kind of failure.
fn count(id: &str, pattern: &str) -> Result<usize, ErrorKind> {
    let mut rig = Rig::new(Config::default());
    rig.init(id);
    let request = ListTransactionsRequest {
        transactional_id_pattern: Some(pattern.into()),
        ..Default::default()
    };
    let listed = rig.ask(1, 2, request).transaction_states.len();
    match rig.other.last() {
        Some(Output::Failed(error)) => Err(error.kind()),
        _ => Ok(listed),
    }
}

#[test]
fn nothing_backtracks() {
    let id = "a".repeat(10_000);
    assert_eq!(count(&id, "(a*)*(a|aa)+b"), Ok(0));
    assert_eq!(count(&id, "(a{100}){100}"), Ok(1));
}

#[test]
fn a_pattern_that_is_too_large_is_not_called_invalid() {
    let too_large = [
        "((a{1000}){1000}){1000}".into(),
        "(((){1000}){1000}){1000}".into(),
        "(".repeat(30_000),
        format!("a{}", "*(?i)".repeat(6000)),
        format!(
            "{}a{}",
            "(".repeat(199),
            format!("){}", "*(?i)".repeat(30)).repeat(199)
        ),
    ];
    for pattern in too_large {
        assert_eq!(count("a", &pattern), Err(ErrorKind::LimitExceeded));
    }
    assert_eq!(
        count("a", &format!("{}a{}", "(".repeat(200), ")*".repeat(200))),
        Ok(1)
    );
}

#[test]
fn matching_that_would_take_minutes_is_cut_short() {
    let wide_class = format!(r"[\w{}]*", "-".repeat(30_000));
    assert_eq!(
        count(&"a".repeat(30_000), &wide_class),
        Err(ErrorKind::LimitExceeded)
    );
}
