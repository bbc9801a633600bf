//! Which model to ask, and where.

use std::net::IpAddr;

use reqwest::Url;

use crate::Error;

/// A wire format, and the vendor whose key and address go with it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Vendor {
    /// Anthropic's Messages API.
    #[default]
    Anthropic,
    /// The Chat Completions API, which many other servers speak too.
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
    /// The wire format.
    pub vendor: Vendor,
    /// The model, if not the vendor's default.
    pub model: Option<String>,
    /// The server, if not the vendor's own.
    pub base_url: Option<String>,
    /// This vendor's key. Only a server at `base_url` may do without.
    pub key: Option<String>,
    /// How many tokens the model can take in, if the user knows.
    pub context_window: Option<usize>,
}

impl ProviderSettings {
    /// The address that requests go to.
    pub(super) fn endpoint(&self) -> Result<Url, Error> {
        let base = match (&self.base_url, self.vendor) {
            (Some(base), _) => base,
            (None, vendor) if self.key.is_none() => return Err(Error::NoKey(vendor.key_variable())),
            (None, Vendor::Anthropic) => "https://api.anthropic.com",
            (None, Vendor::OpenAi) => "https://api.openai.com/v1",
        };
        let mut url =
            Url::parse(base).ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or(Error::BaseUrl)?;
        let path = url.path().trim_end_matches('/');
        // Each vendor's own clients differ on whether `/v1` belongs to the base, and users mix the two up.
        url.set_path(&match self.vendor {
            Vendor::Anthropic => format!("{}/v1/messages", path.strip_suffix("/v1").unwrap_or(path)),
            Vendor::OpenAi => format!("{}/chat/completions", if path.is_empty() { "/v1" } else { path }),
        });
        Ok(url)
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
        ProviderSettings { vendor, base_url: Some(base.into()), ..Default::default() }.endpoint().map(String::from)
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
    fn the_vendors_own_server_needs_the_vendors_own_key() {
        let settings = ProviderSettings { vendor: Vendor::OpenAi, ..Default::default() };
        assert!(matches!(settings.endpoint(), Err(Error::NoKey("OPENAI_API_KEY"))));
    }
}
