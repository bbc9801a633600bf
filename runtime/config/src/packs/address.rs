//! `GIT-URL[@REV]`, as a user gives it.

use super::PackTable;

impl PackTable {
    /// Splits `GIT-URL[@REV]`. The `@` after a user's name, or at the start of a segment, begins no revision.
    pub fn parse(address: &str) -> Self {
        let start = path_start(address);
        let mut signs = address.match_indices('@').map(|(at, _)| at);
        match signs.find(|at| *at > start && !address[..*at].ends_with('/')) {
            Some(at) => Self { git: address[..at].to_owned(), rev: Some(address[at + 1..].to_owned()) },
            None => Self { git: address.to_owned(), rev: None },
        }
    }

    /// The URL's last segment, without `.git`.
    pub fn name(&self) -> &str {
        let path = self.git[path_start(&self.git)..].trim_end_matches(['/', '\\']);
        let path = path.strip_suffix(".git").unwrap_or(path).trim_end_matches(['/', '\\']);
        path.rsplit(['/', '\\']).next().unwrap_or(path)
    }

    /// Whether the URL holds a password, which must not be written into a file that a team shares.
    pub fn has_password(&self) -> bool {
        let authority = self.git[..path_start(&self.git)].split_once("://").map_or("", |(_, rest)| rest);
        authority.rsplit_once('@').is_some_and(|(user, _)| user.contains(':'))
    }

    /// Refuses what git could take for an option.
    pub(super) fn check(&self) -> Result<(), String> {
        for (what, text) in [("URL", Some(&self.git)), ("revision", self.rev.as_ref())] {
            if let Some(text) = text
                && (text.is_empty() || text.starts_with('-') || text.contains(char::is_control))
            {
                return Err(format!("{text:?} cannot be a pack's {what}"));
            }
        }
        Ok(())
    }
}

/// Where the path begins, after `scheme://host` or `user@host:`.
fn path_start(url: &str) -> usize {
    if let Some(scheme) = url.find("://") {
        let host = scheme + "://".len();
        return url[host..].find('/').map_or(url.len(), |slash| host + slash);
    }
    url.find(':').filter(|colon| !url[..*colon].contains('/')).map_or(0, |colon| colon + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_gives_a_url_a_revision_and_a_name() {
        for (address, url, rev) in [
            ("https://example.com/acme/rules", "https://example.com/acme/rules", None),
            ("https://me@example.com/acme/rules.git@v3", "https://me@example.com/acme/rules.git", Some("v3")),
            ("git@example.com:acme/rules.git", "git@example.com:acme/rules.git", None),
            ("git@example.com:rules@release/2", "git@example.com:rules", Some("release/2")),
            ("ssh://git@example.com:2222/rules/", "ssh://git@example.com:2222/rules/", None),
            ("file:///srv/@acme/rules/.git@kit@1.0", "file:///srv/@acme/rules/.git", Some("kit@1.0")),
            ("../rules@main", "../rules", Some("main")),
        ] {
            let table = PackTable::parse(address);
            assert_eq!((table.git.as_str(), table.rev.as_deref(), table.name()), (url, rev, "rules"));
            assert!(table.check().is_ok() && !table.has_password(), "{address}");
        }
        assert!(PackTable::parse("https://me:secret@example.com/rules").has_password());
    }
}
