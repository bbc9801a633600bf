//! A scripted model on loopback. It speaks a provider's wire format and, like the provider, rejects a malformed history.

mod anthropic;
mod openai;
mod responses;
mod script;

use std::collections::{BTreeMap, VecDeque};
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

pub use self::script::{Ending, Finish, Step, call, fail, say};

/// A wire format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wire {
    Anthropic,
    /// Chat Completions.
    OpenAi,
    Responses,
}

impl Wire {
    pub const ALL: [Self; 3] = [Self::Anthropic, Self::OpenAi, Self::Responses];

    /// The value of `--provider`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Anthropic => "anthropic",
            Self::OpenAi | Self::Responses => "openai",
        }
    }
}

/// What the server was sent.
#[derive(Clone, Debug)]
pub struct Request {
    /// By their names in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: Value,
}

impl Request {
    /// The texts of all tool results, in any format.
    pub fn results(&self) -> Vec<&str> {
        let messages = items(&self.body["messages"]).iter();
        let parts = messages.flat_map(|message| items(&message["content"]).iter().chain([message]));
        let results = parts.filter(|part| part["type"] == "tool_result" || part["role"] == "tool");
        let outputs = items(&self.body["input"]).iter().filter_map(|item| item["output"].as_str());
        results.map(|result| result["content"].as_str().unwrap()).chain(outputs).collect()
    }

    /// Whether the text occurs anywhere in the body.
    pub fn mentions(&self, text: &str) -> bool {
        self.body.to_string().contains(text)
    }
}

#[derive(Default)]
struct State {
    script: VecDeque<Step>,
    requests: Vec<Request>,
    rejections: Vec<String>,
}

/// Answers each request with the next step. Dropping it fails the test if it had to reject one.
pub struct ModelServer {
    pub wire: Wire,
    /// The value of `--base-url`.
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl ModelServer {
    pub fn start(wire: Wire, script: impl IntoIterator<Item = Step>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let path = match wire {
            Wire::Anthropic => "",
            Wire::OpenAi => "/v1",
            Wire::Responses => "/v1/responses",
        };
        let url = format!("http://{}{path}", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State { script: script.into_iter().collect(), ..State::default() }));
        let shared = Arc::clone(&state);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = Arc::clone(&shared);
                // A client may hang up at any time, and some tests make it.
                std::thread::spawn(move || serve(wire, &stream, &state).ok());
            }
        });
        Self { wire, url, state }
    }

    /// The variables that point `backseat agent` at this server.
    pub fn env(&self) -> [(&str, &str); 2] {
        [("BACKSEAT_PROVIDER", self.wire.name()), ("BACKSEAT_BASE_URL", &self.url)]
    }

    /// All that has come in so far.
    pub fn requests(&self) -> Vec<Request> {
        self.state.lock().unwrap().requests.clone()
    }

    /// The latest request.
    pub fn last(&self) -> Request {
        self.requests().pop().expect("no request came in")
    }
}

impl Drop for ModelServer {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(self.state.lock().unwrap().rejections, [""; 0], "the {:?} server rejected requests", self.wire);
        }
    }
}

fn serve(wire: Wire, mut stream: &TcpStream, state: &Mutex<State>) -> io::Result<()> {
    let (target, request) = read_request(stream)?;
    let checked = match (wire, target.as_str()) {
        (Wire::Anthropic, "POST /v1/messages HTTP/1.1") => anthropic::check(&request),
        (Wire::OpenAi, "POST /v1/chat/completions HTTP/1.1") => openai::check(&request),
        (Wire::Responses, "POST /v1/responses HTTP/1.1") => responses::check(&request),
        _ => Err(format!("no such route: {target}")),
    };
    let (step, number) = {
        let mut state = state.lock().unwrap();
        state.requests.push(request.clone());
        let step = checked.and_then(|()| state.script.pop_front().ok_or("the script has ended".into()));
        let step = step.unwrap_or_else(|reason| {
            state.rejections.push(reason.clone());
            fail(400, "invalid_request_error", &reason)
        });
        (step, state.requests.len())
    };
    if let Some((status, kind, message)) = &step.error
        && *status != 200
    {
        let body = if wire == Wire::Anthropic { anthropic::error(kind, message) } else { openai::error(kind, message) };
        let wait = step.retry_after.map(|seconds| format!("retry-after: {seconds}\r\n")).unwrap_or_default();
        return write!(
            stream,
            "HTTP/1.1 {status} Error\r\ncontent-type: application/json\r\n{wait}connection: close\r\n\r\n{body}"
        );
    }
    stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\r\n")?;
    let (mut frames, closing) = match wire {
        Wire::Anthropic => anthropic::frames(&step, &request, number),
        Wire::OpenAi => openai::frames(&step, &request, number),
        Wire::Responses => responses::frames(&step, &request, number),
    };
    match step.ending {
        Ending::Whole => frames.extend(closing),
        Ending::WithoutLastFrame => frames.extend_from_slice(&closing[..closing.len() - 1]),
        Ending::Garbled => frames.push("event: content_block_delta\ndata: {\"cho\n\n".into()),
        Ending::Cut | Ending::Hang => {}
    }
    frames.iter().try_for_each(|frame| stream.write_all(frame.as_bytes()))?;
    if step.ending == Ending::Hang {
        io::copy(&mut stream, &mut io::sink())?;
    }
    Ok(())
}

fn read_request(stream: &TcpStream) -> io::Result<(String, Request)> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let fields = head.iter().filter_map(|line| line.split_once(": "));
    let headers: BTreeMap<_, _> = fields.map(|(name, value)| (name.to_lowercase(), value.to_owned())).collect();
    let length = headers.get("content-length").map_or(0, |length| length.parse().unwrap());
    let body = serde_json::from_reader(reader.take(length))?;
    Ok((head[0].clone(), Request { headers, body }))
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn require(condition: bool, rule: &str) -> Result<(), String> {
    if condition { Ok(()) } else { Err(rule.into()) }
}

/// Signs a `thought` for the model, the system prompt and the tools of a request, and its first `messages`.
fn signature(body: &Value, messages: usize, thought: &Value) -> String {
    let signed = json!([body["model"], body["system"], body["tools"], items(&body["messages"])[..messages], thought]);
    let mut hasher = DefaultHasher::new();
    hasher.write(signed.to_string().replace(r#","cache_control":{"type":"ephemeral"}"#, "").as_bytes());
    format!("signed:{:x}", hasher.finish())
}

fn is_identifier(value: &Value) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
    value.as_str().is_some_and(|text| (1..=64).contains(&text.len()) && text.bytes().all(is_allowed))
}

fn has_text(value: &Value) -> bool {
    value.as_str().is_some_and(|text| !text.trim().is_empty())
}

/// A text in the two pieces that it is streamed in.
fn halves(text: &str) -> [&str; 2] {
    text.split_at(text.floor_char_boundary(text.len() / 2)).into()
}
