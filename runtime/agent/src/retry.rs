//! How long to wait before another attempt.

use std::time::Duration;

use crate::provider::{Failure, FailureKind};

const RETRIES: u32 = 3;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(16);
/// A server that asks for more has in effect refused, and nobody wants a run that hangs for hours.
const LONGEST_ASKED_WAIT: Duration = Duration::from_mins(10);

/// The wait after this attempt, counted from 1, or `None` to give up.
pub(crate) fn wait(failure: &Failure, attempt: u32) -> Option<Duration> {
    if attempt > RETRIES {
        return None;
    }
    match failure.kind {
        FailureKind::Passing { retry_after: Some(asked) } => (asked <= LONGEST_ASKED_WAIT).then_some(asked),
        FailureKind::Passing { retry_after: None } | FailureKind::Unreachable => {
            let jitter = 0.75 + fastrand::f64() / 2.0;
            Some((FIRST_WAIT * 2u32.pow(attempt - 1)).mul_f64(jitter).min(LONGEST_WAIT))
        }
        FailureKind::Overflow { .. } | FailureKind::Final => None,
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn passing(retry_after: Option<u64>) -> Failure {
        let kind = FailureKind::Passing { retry_after: retry_after.map(Duration::from_secs) };
        Failure { kind, message: String::new() }
    }

    #[test]
    fn a_burst_of_failures_backs_off_exponentially_with_jitter() {
        for (attempt, middle) in [(1, 500), (2, 1000), (3, 2000)] {
            let waits: HashSet<_> = (0..200).map(|_| wait(&passing(None), attempt).unwrap().as_millis()).collect();
            assert!(waits.iter().all(|wait| (middle * 3 / 4..=middle * 5 / 4).contains(wait)), "{waits:?}");
            assert!(waits.len() > 20);
        }
        assert_eq!(wait(&passing(None), 4), None);
    }

    #[test]
    fn the_wait_that_the_server_asks_for_wins() {
        assert_eq!(wait(&passing(Some(40)), 1), Some(Duration::from_secs(40)));
        assert_eq!(wait(&passing(Some(0)), 3), Some(Duration::ZERO));
        assert_eq!(wait(&passing(Some(86_400)), 1), None);
    }
}
