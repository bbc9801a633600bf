//! Why a request failed, and whether another could succeed.

use std::time::Duration;

use reqwest::header::HeaderMap;
use serde_json::Value;

/// A gateway's error page can be long, and its start says enough.
const MAX_MESSAGE_BYTES: usize = 600;

/// How servers say that a request does not fit the model's context.
const OVERFLOW: &[&str] = &[
    "prompt is too long",
    "prompt too long",
    "input is too long",
    "context length",
    "context_length",
    "context window",
    "context_window",
    "context size",
    "context limit",
    "request_too_large",
    "maximum number of tokens allowed",
    "maximum prompt length",
    "reduce the length of the messages",
    "exceeded model token limit",
    "prompt token count of",
    "range of input length",
    "too many input tokens",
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

    /// An error that came in the stream.
    pub(super) fn in_stream(error: &Value) -> Self {
        Self::answered(None, &error.to_string(), None)
    }

    fn answered(status: Option<u16>, body: &str, retry_after: Option<Duration>) -> Self {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        // Gemini puts its error in a list.
        let json = json.get(0).unwrap_or(&json);
        let error = json.get("error").unwrap_or(json);
        let said = error["message"].as_str().or(error.as_str()).unwrap_or(body).trim();
        let lower = body.to_lowercase();
        let mentions = |words: &[&str]| words.iter().any(|word| lower.contains(word));
        let passing = match status.map(u64::from).or(error["code"].as_u64()) {
            Some(code) => matches!(code, 408 | 429 | 500..),
            None => !mentions(&REJECTED),
        };
        let retry_after = retry_after.or_else(|| stated_wait(&lower));
        // A quota for each minute is worded like one that is spent, but comes with a time to wait.
        let kind = if mentions(&QUOTA) && retry_after.is_none() {
            FailureKind::Final
        } else if status == Some(413) || (status != Some(429) && mentions(OVERFLOW)) {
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
            Error::ChatResponse { body, .. } => Self::in_stream(body),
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

/// The wait that an error's text asks for, as in "retry in 2.5s" or "try again in 1m30s".
fn stated_wait(body: &str) -> Option<Duration> {
    ["retry in ", "try again in ", "retry after ", "\"retrydelay\":"].iter().find_map(|lead| {
        let rest = body.split_once(lead)?.1.trim_start_matches([' ', '"']);
        let mut words = rest.split([' ', '"', ',', '\\']).map(|word| word.trim_end_matches('.'));
        let (first, second) = (words.next()?, words.next().unwrap_or_default());
        let wait = first.parse::<jiff::SignedDuration>().or_else(|_| format!("{first} {second}").parse());
        wait.ok()?.try_into().ok()
    })
}

/// The size of the context, in the words of one provider or another.
fn stated_window(body: &str) -> Option<usize> {
    let leads = [
        "tokens > ",
        "maximum context length is ",
        "\"n_ctx\":",
        "maximum number of tokens allowed (",
        "maximum prompt length is ",
        "model token limit: ",
    ];
    leads.iter().find_map(|lead| {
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
    fn each_provider_has_its_words_for_an_overflow() {
        for (body, window) in [
            (
                r#"[{"error":{"message":"The input token count (9) exceeds the maximum number of tokens allowed (8)."}}]"#,
                Some(8),
            ),
            ("This model's maximum prompt length is 8 but the request contains 9 tokens.", Some(8)),
            ("Please reduce the length of the messages or completion.", None),
            (r#"{"message":"Input is too long for requested model."}"#, None),
            ("Invalid request: Your request exceeded model token limit: 8 (requested: 9)", Some(8)),
        ] {
            let failure = Failure::answered(Some(400), body, None);
            assert_eq!(failure.kind, Overflow { window }, "{body}");
            assert!(!failure.message.contains('{'), "{failure:?}");
        }
    }

    #[test]
    fn a_quota_with_a_time_to_wait_passes() {
        for (words, millis) in [
            ("Please retry in 2.5s.", 2500),
            (r#"[{"retryDelay": "2s"}]"#, 2000),
            ("Please try again in 1m30s. Visit", 90_000),
            ("Please retry after 2 seconds.", 2000),
        ] {
            let failure = Failure::answered(Some(429), &format!("You exceeded your current quota. {words}"), None);
            assert_eq!(
                failure.kind,
                FailureKind::Passing { retry_after: Some(Duration::from_millis(millis)) },
                "{words}"
            );
        }
        assert_eq!(
            Failure::answered(Some(429), "You exceeded your current quota. Try again in a while", None).kind,
            Final
        );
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
