use kafka_xray_codec::{Error, ErrorCode, Str};

/// Why a broker will not do what it was asked.
#[derive(Clone, Debug)]
pub(super) struct Refusal {
    pub error: ErrorCode,
    pub reason: String,
}

impl Refusal {
    pub fn new(error: ErrorCode, reason: impl Into<String>) -> Self {
        let reason = reason.into();
        Self { error, reason }
    }

    pub fn not_led_here(error: ErrorCode) -> Self {
        Self::new(error, "this broker does not lead such a partition")
    }

    pub fn corrupt(error: Error) -> Self {
        Self::new(ErrorCode::CORRUPT_MESSAGE, error.to_string())
    }

    /// The reason as a response carries it. It may quote a request, so it is cut to fit.
    pub fn message(&self) -> Option<Str> {
        const MAX_CHARS: usize = 1000;
        Some(String::from_iter(self.reason.chars().take(MAX_CHARS)).into())
    }
}

/// Refuses unless the condition holds.
pub(super) fn insist(condition: bool, error: ErrorCode, reason: &str) -> Result<(), Refusal> {
    condition
        .then_some(())
        .ok_or_else(|| Refusal::new(error, reason))
}

/// Refuses the request as invalid unless the condition holds.
pub(super) fn valid_if(condition: bool, reason: &str) -> Result<(), Refusal> {
    insist(condition, ErrorCode::INVALID_REQUEST, reason)
}

/// The error code and message that a response carries for this outcome.
pub(super) fn code_and_message<T>(result: &Result<T, Refusal>) -> (ErrorCode, Option<Str>) {
    match result {
        Ok(_) => (ErrorCode::NONE, None),
        Err(refusal) => (refusal.error, refusal.message()),
    }
}
