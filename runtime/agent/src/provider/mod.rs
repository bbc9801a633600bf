//! One request to a model, through `genai`.

mod failure;
mod frames;
mod repair;
mod request;
mod seal;
mod settings;
mod stream;

use std::time::Duration;

use genai::adapter::AdapterKind;
use genai::chat::{ChatOptions, ReasoningEffort};
use genai::resolver::{AuthData, Endpoint};
use genai::{Headers, ModelIden, ServiceTarget};
use reqwest::Url;
use serde_json::json;

pub(crate) use self::failure::{Failure, FailureKind};
pub(crate) use self::request::Request;
use self::seal::Context;
use self::settings::Api;
pub use self::settings::{ProviderSettings, Vendor};
use self::stream::Reader;
pub use self::stream::Usage;
pub(crate) use self::stream::{Delta, Finish, Response};
use crate::{Error, Redactor};

const REQUEST_TIMEOUT: Duration = Duration::from_mins(10);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
const RECONNECT_WAITS: [Duration; 2] = [Duration::from_millis(200), Duration::from_millis(400)];

/// A model on a server.
pub struct Provider {
    vendor: Vendor,
    api: Api,
    reasoning_effort: Option<String>,
    model: String,
    pub(crate) context_window: usize,
    /// The server's scheme, host and port, for messages.
    origin: String,
    client: genai::Client,
    target: ServiceTarget,
    redactor: Redactor,
}

impl Provider {
    /// Checks the settings. Nothing is sent yet.
    pub fn new(settings: ProviderSettings, redactor: Redactor) -> Result<Self, Error> {
        let (url, api) = settings.endpoint()?;
        let vendor = settings.vendor;
        let model = settings.model.unwrap_or_else(|| vendor.default_model().into());
        if settings.key.as_ref().is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(Error::BadKey(vendor.key_variable()));
        }
        let mut headers = Vec::new();
        let adapter = match vendor {
            Vendor::Anthropic => {
                headers.extend(settings.key.map(|key| ("x-api-key", key)));
                headers.push(("anthropic-version", "2023-06-01".into()));
                AdapterKind::Anthropic
            }
            Vendor::OpenAi => {
                headers.extend(settings.key.map(|key| ("authorization", format!("Bearer {key}"))));
                if api == Api::Responses { AdapterKind::OpenAIResp } else { AdapterKind::OpenAI }
            }
        };
        let target = ServiceTarget {
            endpoint: Endpoint::from_owned(url.as_str()),
            // With the address and headers given whole, `genai` looks for no key of its own and needs none.
            auth: AuthData::RequestOverride { url: url.to_string(), headers: Headers::from(headers) },
            // It would take the end of a name such as `qwen3-max` for an option. `options` puts the real name back.
            model: ModelIden::new(adapter, ReasoningEffort::from_model_name(&model).1),
        };
        let client = genai::Client::builder().with_reqwest(http_client(&url)?).build();
        Ok(Self {
            vendor,
            api,
            reasoning_effort: settings.reasoning_effort,
            context_window: settings.context_window.unwrap_or(vendor.default_context_window()),
            origin: url.origin().ascii_serialization(),
            client: client.map_err(|error| Error::Client(error.into()))?,
            model,
            target,
            redactor,
        })
    }

    /// The model's name.
    pub(crate) fn model(&self) -> &str {
        &self.model
    }

    /// Whether the model is a vendor's own rather than an open-weight one, which needs more guidance.
    pub(crate) fn is_frontier(&self) -> bool {
        self.vendor == Vendor::Anthropic || self.is_gpt() || self.model.contains("claude")
    }

    fn is_gpt(&self) -> bool {
        self.origin == "https://api.openai.com" || (self.model.starts_with("gpt-") && !self.model.contains("oss"))
    }

    /// Makes one attempt, reconnecting if no connection comes about. `session` lets the server find its cache.
    pub(crate) async fn attempt(
        &self,
        request: Request<'_>,
        session: &str,
        mut show: impl FnMut(Delta<'_>),
    ) -> Result<Response, Failure> {
        let mut waits = RECONNECT_WAITS.into_iter();
        loop {
            let mut failure = match self.send(request, session, &mut show).await {
                Ok(response) => return Ok(response),
                Err(failure) => failure,
            };
            if failure.kind == FailureKind::Unreachable {
                if let Some(wait) = waits.next() {
                    tokio::time::sleep(wait).await;
                    continue;
                }
                failure.message = format!("cannot reach {}: {}", self.origin, failure.message);
            }
            self.redactor.text(&mut failure.message);
            failure.shorten();
            return Err(failure);
        }
    }

    async fn send(
        &self,
        request: Request<'_>,
        session: &str,
        show: &mut impl FnMut(Delta<'_>),
    ) -> Result<Response, Failure> {
        let mut messages = repair::repair(request.messages, self.vendor.name(), &self.model);
        let context = Context::check(request, &mut messages);
        let request = Request { messages: &messages, ..request };
        let reader = Reader::new(self.api);
        let options = reader.tap(self.options(request, session));
        let started = self.client.exec_chat_stream(self.target.clone(), request.frame(self.api), Some(&options)).await;
        let mut response = reader.read(started.map_err(|error| Failure::from(&error))?.stream, show).await?;
        response.reply.provider = self.vendor.name().into();
        response.reply.model.clone_from(&self.model);
        response.reply.seal = Some(context.seal(&response.reply));
        Ok(response)
    }

    fn options(&self, request: Request<'_>, session: &str) -> ChatOptions {
        let (key, conversation) = request.conversation(self.api);
        let mut body = json!({ "model": self.model, key: conversation });
        match (self.api, self.reasoning_effort.as_deref()) {
            (_, None) => {}
            (Api::Messages, Some(effort)) => body["output_config"] = json!({ "effort": effort }),
            (Api::ChatCompletions, Some(effort)) => body["reasoning_effort"] = effort.into(),
            (Api::Responses, Some(effort)) => body["reasoning"] = json!({ "effort": effort }),
        }
        // The server stores nothing, so the reasoning has to come to us. Models that do not reason refuse to send any.
        if self.api == Api::Responses && !self.model.starts_with("gpt-4") && !self.model.starts_with("gpt-3") {
            body["include"] = json!(["reasoning.encrypted_content"]);
        }
        let options = ChatOptions::default()
            .with_capture_usage(true)
            .with_capture_tool_calls(true)
            // It would ask the Responses API for summaries, which only verified organisations may have.
            .with_capture_reasoning_content(self.api != Api::Responses)
            .with_extra_body(body);
        // Without a cache key `genai` turns the automatic cache of newer GPT models off. Other servers may reject one.
        if self.vendor == Vendor::OpenAi && self.is_gpt() { options.with_prompt_cache_key(session) } else { options }
    }
}

fn http_client(url: &Url) -> Result<reqwest::Client, Error> {
    // It fails only if a provider is installed already.
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but it builds in seconds with any C compiler")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = reqwest::Client::builder()
        .user_agent(concat!("backseat/", env!("CARGO_PKG_VERSION")))
        .timeout(REQUEST_TIMEOUT)
        .connect_timeout(CONNECT_TIMEOUT)
        // A redirect would take the key to a server that the user did not name.
        .redirect(reqwest::redirect::Policy::none());
    if settings::is_loopback(url) {
        builder = builder.no_proxy();
        if url.scheme() == "http" {
            // Loading the system's certificates takes time, and fails in a container that has none.
            builder = builder.tls_certs_only([]);
        }
    }
    builder.build().map_err(|error| Error::Client(error.into()))
}

#[cfg(test)]
mod tests {
    use std::net::{TcpListener, TcpStream};
    use std::time::Instant;

    use super::*;

    #[tokio::test]
    async fn a_refused_connection_is_tried_twice_more() {
        // The near end of a connection holds a port of ours on which nothing listens.
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let near_end = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let origin = format!("http://{}", near_end.local_addr().unwrap());
        let settings = ProviderSettings { base_url: Some(origin.clone()), ..ProviderSettings::default() };
        let (provider, started) = (Provider::new(settings, Redactor::default()).unwrap(), Instant::now());
        let failure =
            provider.attempt(Request { system: "", tools: &[], messages: &[] }, "s", |_| {}).await.unwrap_err();
        assert!(failure.message.starts_with(&format!("cannot reach {origin}: Connection refused")), "{failure:?}");
        assert!(failure.kind == FailureKind::Unreachable && started.elapsed() >= RECONNECT_WAITS.iter().sum());
    }
}
