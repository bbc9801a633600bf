//! Paths that are shaped like secrets.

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
    path.to_lowercase().split(['/', '\\']).any(|segment| {
        let may_end = |pattern: &&&str| {
            pattern.as_bytes().last() == Some(&b'*') || pattern.as_bytes().last() == segment.as_bytes().last()
        };
        PATTERNS.iter().filter(may_end).any(|pattern| matches(pattern.as_bytes(), segment.as_bytes()))
    })
}

/// A scan asks about every file of a project, and `*` is the only wildcard here, so no glob is compiled.
fn matches(pattern: &[u8], name: &[u8]) -> bool {
    match (pattern, name) {
        ([b'*'], _) => true,
        ([b'*', next, rest @ ..], _) => (0..name.len()).any(|at| name[at] == *next && matches(rest, &name[at + 1..])),
        ([wanted, pattern @ ..], [found, name @ ..]) => wanted == found && matches(pattern, name),
        _ => pattern.is_empty() && name.is_empty(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::glob::Glob;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn patterns_mean_what_they_would_as_globs(name in r"(\.|_|secrets?|env|key|service-account|json|é){0,4}") {
            prop_assert_eq!(is_secret(&name), PATTERNS.iter().any(|pattern| Glob::new(pattern).matches(&name)));
        }
    }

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
