//! Which model to ask, and where.

use std::net::IpAddr;

use reqwest::Url;

use crate::Error;

/// A wire format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Api {
    /// Anthropic's.
    Messages,
    /// `OpenAI`'s older one, which many other servers speak too.
    ChatCompletions,
    /// `OpenAI`'s own. Its newer models take tools and reasoning together only here.
    Responses,
}

/// Whose key, address and wire formats to use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Vendor {
    /// Anthropic.
    #[default]
    Anthropic,
    /// `OpenAI`, or one of the many servers that speak like it.
    OpenAi,
}

impl Vendor {
    /// Its name on the command line and in saved sessions.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Anthropic => "anthropic",
            Self::OpenAi => "openai",
        }
    }

    /// The environment variable that holds its key.
    pub fn key_variable(self) -> &'static str {
        match self {
            Self::Anthropic => "ANTHROPIC_API_KEY",
            Self::OpenAi => "OPENAI_API_KEY",
        }
    }

    pub(super) fn default_model(self) -> &'static str {
        match self {
            Self::Anthropic => "claude-sonnet-5-5",
            Self::OpenAi => "gpt-5.4",
        }
    }

    pub(super) fn default_context_window(self) -> usize {
        match self {
            Self::Anthropic => 200_000,
            Self::OpenAi => 128_000,
        }
    }
}

/// The user's choice of model. It has no `Debug`, because it holds a key.
#[derive(Clone, Default)]
pub struct ProviderSettings {
    /// Whose API it is.
    pub vendor: Vendor,
    /// The model, if not the vendor's default.
    pub model: Option<String>,
    /// The server, if not the vendor's own.
    pub base_url: Option<String>,
    /// This vendor's key. Only a server at `base_url` may do without.
    pub key: Option<String>,
    /// How many tokens the model can take in, if the user knows.
    pub context_window: Option<usize>,
    /// How hard the model is to think, in the provider's own word, if not by its default.
    pub reasoning_effort: Option<String>,
}

impl ProviderSettings {
    /// The address that requests go to, and what is spoken there.
    pub(super) fn endpoint(&self) -> Result<(Url, Api), Error> {
        let base = match (&self.base_url, self.vendor) {
            (Some(base), _) => base,
            (None, vendor) if self.key.is_none() => return Err(Error::NoKey(vendor.key_variable())),
            (None, Vendor::Anthropic) => "https://api.anthropic.com",
            (None, Vendor::OpenAi) => "https://api.openai.com/v1",
        };
        let mut url =
            Url::parse(base).ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or(Error::BaseUrl)?;
        let path = url.path().trim_end_matches('/');
        let is_openai =
            url.host_str().is_some_and(|host| host == "api.openai.com" || host.ends_with(".api.openai.com"));
        // Each vendor's own clients differ on whether `/v1` belongs to the base, and users mix the two up.
        let base = if path.is_empty() { "/v1" } else { path };
        let (path, api) = match self.vendor {
            Vendor::Anthropic => (format!("{}/v1/messages", base.strip_suffix("/v1").unwrap_or(base)), Api::Messages),
            Vendor::OpenAi if base.ends_with("/responses") => (base.to_owned(), Api::Responses),
            Vendor::OpenAi if base.ends_with("/chat/completions") => (base.to_owned(), Api::ChatCompletions),
            Vendor::OpenAi if is_openai => (format!("{base}/responses"), Api::Responses),
            Vendor::OpenAi => (format!("{base}/chat/completions"), Api::ChatCompletions),
        };
        url.set_path(&path);
        Ok((url, api))
    }
}

/// Whether the address is on this machine, where no proxy could reach it.
pub(super) fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn endpoint(vendor: Vendor, base: &str) -> Result<String, Error> {
        ProviderSettings { vendor, base_url: Some(base.into()), ..Default::default() }
            .endpoint()
            .map(|(url, _)| url.into())
    }

    #[test]
    fn the_base_may_have_or_lack_the_version() {
        for base in ["http://localhost:1", "http://localhost:1/", "http://localhost:1/v1", "http://localhost:1/v1/"] {
            assert_eq!(endpoint(Vendor::Anthropic, base).unwrap(), "http://localhost:1/v1/messages");
            assert_eq!(endpoint(Vendor::OpenAi, base).unwrap(), "http://localhost:1/v1/chat/completions");
        }
        let gateway = endpoint(Vendor::OpenAi, "http://localhost/team/v2?region=eu").unwrap();
        assert_eq!(gateway, "http://localhost/team/v2/chat/completions?region=eu");
        assert!(matches!(endpoint(Vendor::OpenAi, "localhost:8080/v1"), Err(Error::BaseUrl)));
    }

    #[test]
    fn openai_itself_is_asked_through_responses() {
        let api = |base: Option<&str>| {
            let (base_url, key) = (base.map(String::from), Some("k".into()));
            let (url, api) =
                ProviderSettings { vendor: Vendor::OpenAi, base_url, key, ..Default::default() }.endpoint().unwrap();
            (url.path().to_owned(), api)
        };
        for base in [None, Some("https://eu.api.openai.com"), Some("http://localhost/v1/responses/")] {
            assert_eq!(api(base), ("/v1/responses".into(), Api::Responses));
        }
        for base in ["http://localhost/v1", "https://api.openai.com/v1/chat/completions"] {
            assert_eq!(api(Some(base)), ("/v1/chat/completions".into(), Api::ChatCompletions));
        }
    }

    #[test]
    fn the_vendors_own_server_needs_the_vendors_own_key() {
        let settings = ProviderSettings { vendor: Vendor::OpenAi, ..Default::default() };
        assert!(matches!(settings.endpoint(), Err(Error::NoKey("OPENAI_API_KEY"))));
    }
}
