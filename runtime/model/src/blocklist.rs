//! Paths that are shaped like secrets.

use std::sync::LazyLock;

use crate::glob::Glob;

/// Names of files and folders that usually hold credentials, in lower case.
#[rustfmt::skip]
pub const PATTERNS: &[&str] = &[
    ".env", ".env.*", ".envrc", ".npmrc", ".netrc", ".pgpass",
    "id_rsa", "id_rsa.*", "id_ed25519", "id_ed25519.*", "id_dsa", "id_dsa.*", "id_ecdsa", "id_ecdsa.*",
    "*.pem", "*.key", "*.p12", "*.pfx", "*.jks",
    "credentials", "credentials.json", "service-account*.json", "client-secret*.json", "*.kubeconfig",
    "*_secret*", "*_secrets*", "*.secret", "*.secrets", "secret.*", "secrets.*", "secrets",
    ".aws", ".gcloud", ".azure",
];

/// Whether any segment of the path matches one of the [`PATTERNS`], ignoring case.
pub fn is_secret(path: &str) -> bool {
    static ANY: LazyLock<Glob> = LazyLock::new(|| Glob::new(&format!("{{{}}}", PATTERNS.join(","))));
    path.to_lowercase().split(['/', '\\']).any(|segment| ANY.matches(segment))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_segment_counts_in_any_case() {
        for path in ["/h/.aws/config", "app/.ENV.local", "tls/server.Key", r"C:\Secrets\a.txt"] {
            assert!(is_secret(path), "{path}");
        }
        for path in ["src/env.rs", "docs/secretary.md", "keyboard.ts"] {
            assert!(!is_secret(path), "{path}");
        }
    }
}
