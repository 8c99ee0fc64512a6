use kafka_xray_codec::messages::ListTransactionsRequest;
use kafka_xray_codec::{ErrorCode, ErrorKind};
use kafka_xray_sim::broker::{Config, Output};

use crate::rig::Rig;

/// How many ids match, or the kind of failure. An invalid pattern is `InvalidValue`.
fn count(id: &str, pattern: &str) -> Result<usize, ErrorKind> {
    let mut rig = Rig::new(Config::default());
    rig.init(id);
    let request = ListTransactionsRequest {
        transactional_id_pattern: Some(pattern.into()),
        ..Default::default()
    };
    let response = rig.ask(1, 2, request);
    match rig.other.last() {
        Some(Output::Failed(error)) => Err(error.kind()),
        _ if response.error_code == ErrorCode::INVALID_REGULAR_EXPRESSION => {
            Err(ErrorKind::InvalidValue)
        }
        _ => Ok(response.transaction_states.len()),
    }
}

#[test]
fn a_random_pattern_is_one_branch_of_a_choice_like_any_other() {
    let pieces = r"a a b é . .* \w \pL \p{ \b ^ $ * + ? {2} {0,} { } , 0 ( ( ) ) (?: (?i) (?P<n> | [ [^ ] - [:alpha:] \ \Q \E \x";
    let pieces: Vec<_> = pieces.split(' ').collect();
    let mut random = fastrand::Rng::with_seed(1);
    let (mut matched, mut refused) = (0, 0);
    for _ in 0..3000 {
        let id = ["a", "aa", "ab", "É", "a{0"][random.usize(..5)];
        let pattern: String = (0..random.usize(1..7))
            .map(|_| pieces[random.usize(..pieces.len())])
            .collect();
        let alone = count(id, &pattern);
        assert_eq!(
            count(id, &format!("other|{pattern}")),
            alone,
            "{pattern} on {id}"
        );
        assert_eq!(
            count(id, &format!(r"\Q{id}\E|{pattern}")),
            alone.map(|_| 1),
            "{pattern} on {id}"
        );
        matched += usize::from(alone == Ok(1));
        refused += usize::from(alone.is_err());
    }
    assert!(matched > 20 && refused > 500, "{matched}, {refused}");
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
