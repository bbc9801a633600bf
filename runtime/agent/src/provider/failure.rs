//! Why a request failed, and whether another could succeed.

use std::time::Duration;

use reqwest::header::HeaderMap;
use serde_json::Value;

/// A gateway's error page can be long, and its start says enough.
const MAX_MESSAGE_BYTES: usize = 600;

/// How servers say that a request does not fit the model's context.
const OVERFLOW: [&str; 7] = [
    "prompt is too long",
    "context length",
    "context_length",
    "context window",
    "context size",
    "context limit",
    "request_too_large",
];
/// How servers say that the account, not the moment, is the trouble.
const QUOTA: [&str; 3] = ["insufficient_quota", "billing_error", "exceeded your current quota"];
/// The types of error in a stream that would have had a status of 4xx before it.
const REJECTED: [&str; 6] =
    ["invalid_", "authentication", "permission", "not_found", "content_filter", "content_policy"];

/// A request that gave no reply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Failure {
    pub kind: FailureKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FailureKind {
    /// No connection was made.
    Unreachable,
    /// Overload, a rate limit, a timeout, or a stream that was cut or malformed.
    Passing { retry_after: Option<Duration> },
    /// The request does not fit the model's context, whose size in tokens the server may have stated.
    Overflow { window: Option<usize> },
    /// The same request would fail again.
    Final,
}

impl Failure {
    pub(super) fn passing(message: impl Into<String>) -> Self {
        Self { kind: FailureKind::Passing { retry_after: None }, message: message.into() }
    }

    /// Call this after keys have been removed, or half of one could be left.
    pub(super) fn shorten(&mut self) {
        if self.message.len() > MAX_MESSAGE_BYTES {
            self.message.truncate(self.message.floor_char_boundary(MAX_MESSAGE_BYTES));
            self.message.push('…');
        }
    }

    fn answered(status: Option<u16>, body: &str, retry_after: Option<Duration>) -> Self {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let error = json.get("error").unwrap_or(&json);
        let said = error["message"].as_str().or(error.as_str()).unwrap_or(body).trim();
        let lower = body.to_lowercase();
        let mentions = |words: &[&str]| words.iter().any(|word| lower.contains(word));
        let passing = match status.map(u64::from).or(error["code"].as_u64()) {
            Some(code) => matches!(code, 408 | 429 | 500..),
            None => !mentions(&REJECTED),
        };
        let kind = if mentions(&QUOTA) {
            FailureKind::Final
        } else if status == Some(413) || (status != Some(429) && mentions(&OVERFLOW)) {
            FailureKind::Overflow { window: stated_window(&lower) }
        } else if passing {
            FailureKind::Passing { retry_after }
        } else {
            FailureKind::Final
        };
        let message = match status {
            Some(status) => format!("the provider answered {status}: {said}"),
            None => format!("the provider broke off: {said}"),
        };
        Self { kind, message }
    }

    fn transport(error: &(dyn std::error::Error + 'static)) -> Self {
        // The outer errors repeat the address, which may hold a password. The innermost names the cause.
        let cause = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
        match error.downcast_ref::<reqwest::Error>() {
            Some(error) if error.is_connect() => Self { kind: FailureKind::Unreachable, message: cause.to_string() },
            Some(error) if error.is_timeout() => Self::passing("the request timed out"),
            _ => Self::passing(format!("the connection to the provider broke: {cause}")),
        }
    }
}

impl From<&genai::Error> for Failure {
    fn from(error: &genai::Error) -> Self {
        use genai::Error;
        match error {
            Error::HttpError { status, body, headers, .. } => {
                Self::answered(Some(status.as_u16()), body, retry_after(headers))
            }
            Error::ChatResponse { body, .. } => Self::answered(None, &body.to_string(), None),
            Error::WebStream { error, .. } => {
                error.downcast_ref::<Error>().map_or_else(|| Self::transport(error.as_ref()), Self::from)
            }
            Error::StreamParse { serde_error, .. } => {
                Self::passing(format!("the provider's stream is malformed: {serde_error}"))
            }
            Error::JsonValueExt(error) => Self::passing(format!("the provider's stream is malformed: {error}")),
            other => Self { kind: FailureKind::Final, message: other.to_string() },
        }
    }
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    let seconds = |text: &str| Duration::try_from_secs_f64(text.parse().ok()?).ok();
    let until = |date| {
        let moment = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(date).ok()?;
        Some(jiff::Timestamp::now().duration_until(moment).try_into().unwrap_or_default())
    };
    let precise = header("retry-after-ms").and_then(seconds).map(|wait| wait / 1000);
    precise.or_else(|| header("retry-after").and_then(|text| seconds(text).or_else(|| until(text))))
}

/// The limit in the words of Anthropic, of `OpenAI` and vLLM, or of llama.cpp.
fn stated_window(body: &str) -> Option<usize> {
    ["tokens > ", "maximum context length is ", "\"n_ctx\":"].iter().find_map(|lead| {
        let rest = body.split_once(lead)?.1.trim_start();
        rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok().filter(|&window| window > 0)
    })
}

#[cfg(test)]
mod tests {
    use super::FailureKind::{Final, Overflow};
    use super::*;

    const PASSING: FailureKind = FailureKind::Passing { retry_after: None };

    #[test]
    fn only_what_may_pass_is_tried_again() {
        let cases = [
            (Some(429), r#"{"error":{"type":"rate_limit_error","message":"reduce the context length"}}"#, PASSING),
            (Some(529), r#"{"error":{"type":"overloaded_error"}}"#, PASSING),
            (Some(502), "<html>Bad gateway</html>", PASSING),
            (Some(408), "", PASSING),
            (None, r#"{"type":"error","error":{"type":"overloaded_error"}}"#, PASSING),
            (None, r#"{"code":400,"message":"no"}"#, Final),
            (None, r#"{"type":"error","error":{"type":"invalid_request_error"}}"#, Final),
            (Some(429), r#"{"error":{"code":"insufficient_quota"}}"#, Final),
            (Some(401), r#"{"error":{"type":"authentication_error"}}"#, Final),
            (Some(404), r#"{"error":{"code":"model_not_found"}}"#, Final),
            (Some(400), r#"{"error":{"code":"content_policy_violation"}}"#, Final),
            (Some(400), "prompt is too long: 210000 tokens > 200000 maximum", Overflow { window: Some(200_000) }),
            (Some(400), "This model's maximum context length is 8192 tokens", Overflow { window: Some(8192) }),
            (
                Some(400),
                r#"{"error":{"message":"exceeds the context size","n_ctx":512}}"#,
                Overflow { window: Some(512) },
            ),
            (Some(413), "", Overflow { window: None }),
        ];
        for (status, body, kind) in cases {
            assert_eq!(Failure::answered(status, body, None).kind, kind, "{status:?} {body}");
        }
    }

    #[test]
    fn retry_after_is_seconds_milliseconds_or_a_date() {
        let wait = |name: &str, value: &str| {
            retry_after(&HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())]))
        };
        assert_eq!(wait("retry-after", "1.5"), Some(Duration::from_millis(1500)));
        assert_eq!(wait("retry-after-ms", "20"), Some(Duration::from_millis(20)));
        assert_eq!(wait("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT"), Some(Duration::ZERO));
        assert_eq!(wait("retry-after", "-1"), None);
        assert_eq!(wait("retry-after", "soon"), None);
    }
}
