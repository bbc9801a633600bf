//! Paths as text, with forward slashes.
//!
//! A transcript may come from another operating system, so `std::path` cannot be asked what its paths mean.

/// The length of the root: `/`, a drive such as `C:/`, or on Windows a share such as `//server/share/`. Zero for a
/// relative path.
fn root_len(path: &str) -> usize {
    match path.as_bytes() {
        // Elsewhere, two slashes mean no more than one.
        [b'/', b'/', ..] if cfg!(windows) => share_len(path).unwrap_or(1),
        [b'/', ..] => 1,
        _ if has_drive(path) => 3,
        _ => 0,
    }
}

fn share_len(path: &str) -> Option<usize> {
    let mut names = path[2..].split('/').take_while(|name| !["", ".", ".."].contains(name));
    Some(path.len().min(names.next()?.len() + names.next()?.len() + 4))
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [drive, b':', b'/', ..] if drive.is_ascii_alphabetic())
}

/// Whether the path starts with `/`, or with a drive and `/`.
pub fn is_absolute(path: &str) -> bool {
    root_len(path) > 0
}

/// Drops empty and `.` segments, and lets `..` cancel the segment before it.
pub fn normalize(path: &str) -> String {
    let (root, rest) = path.split_at(root_len(path));
    let mut segments: Vec<&str> = Vec::new();
    for segment in rest.split('/') {
        match segment {
            "" | "." => {}
            ".." if segments.last().is_some_and(|last| *last != "..") => drop(segments.pop()),
            ".." if !root.is_empty() => {}
            _ => segments.push(segment),
        }
    }
    if root.is_empty() && segments.is_empty() {
        return ".".to_owned();
    }
    let after_share = if root.is_empty() || root.ends_with('/') { "" } else { "/" };
    [root, after_share, &segments.join("/")].concat()
}

/// `path` from the absolute folder `base`, normalised.
pub fn resolve(base: &str, path: &str) -> String {
    if is_absolute(path) { normalize(path) } else { normalize(&format!("{}/{path}", base.trim_end_matches('/'))) }
}

/// A host's path in the one spelling that we compare: resolved, with forward slashes and an upper-case drive.
pub fn absolute(cwd: &str, path: &str) -> String {
    let cwd = slashed(cwd);
    let mut path = resolve(&cwd, &on_drive(&cwd, path).unwrap_or_else(|| slashed(path)));
    if has_drive(&path) {
        path[..1].make_ascii_uppercase();
    }
    path
}

/// With forward slashes, and without the prefix that Windows puts on a path whose links have been resolved.
fn slashed(path: &str) -> String {
    let path = path.replace('\\', "/");
    match path.strip_prefix("//?/") {
        Some(rest) => rest.strip_prefix("UNC/").map_or_else(|| rest.to_owned(), |share| format!("//{share}")),
        None => path,
    }
}

/// What a path that starts with a slash means in a folder of Windows: `/d/x` is Git Bash's way to write `D:/x`, and
/// `\x` is on the folder's own drive. Git Bash has other places for the rest, such as `/tmp`, so they stay as they are.
fn on_drive(cwd: &str, path: &str) -> Option<String> {
    let root = Some(&cwd[..root_len(cwd)]).filter(|root| root.len() > 1)?;
    match path.as_bytes() {
        [b'/', drive] | [b'/', drive, b'/', ..] if drive.is_ascii_alphabetic() => {
            Some(format!("{}:/{}", char::from(*drive), slashed(path.get(3..).unwrap_or_default())))
        }
        [b'\\', next, ..] if *next != b'\\' => Some(format!("{root}{}", slashed(path))),
        _ => None,
    }
}

/// The folder that holds a normalised absolute path. A root has none.
pub fn parent(path: &str) -> Option<&str> {
    let root = root_len(path);
    (path.len() > root).then(|| &path[..path.rfind('/').unwrap_or(0).max(root)])
}

/// A normalised absolute path, then each folder above it.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |each| parent(each))
}

/// The last segment of a normalised path.
pub fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The rest of `path` if it lies below the folder `root`. Both are normalised; a root on Windows compares without case.
pub fn inside<'a>(root: &str, path: &'a str) -> Option<&'a str> {
    let folder = root.trim_end_matches('/');
    let (start, rest) = path.split_at_checked(folder.len())?;
    let is_same = start == folder || (root_len(root) > 1 && start.eq_ignore_ascii_case(folder));
    rest.strip_prefix('/').filter(|rest| is_same && !rest.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normalizes() {
        for (path, normal) in
            [("", "."), ("a//b/./c/", "a/b/c"), ("/../a", "/a"), ("a/../../b", "../b"), ("C:/a/../..", "C:/")]
        {
            assert_eq!(normalize(path), normal);
        }
    }

    #[test]
    fn spells_windows_paths_one_way() {
        assert_eq!(absolute(r"c:\proj", r"src\a.ts"), "C:/proj/src/a.ts");
        assert_eq!(absolute(r"\\?\C:\proj", "a.ts"), "C:/proj/a.ts");
        assert_eq!(absolute("/x", r"C:\proj\a.ts"), "C:/proj/a.ts");
    }

    #[test]
    fn a_leading_slash_names_a_drive_only_in_a_folder_of_windows() {
        for (cwd, path, expected) in [
            (r"D:\x", "/d/x/a.ts", "D:/x/a.ts"),
            (r"D:\x", "/c", "C:/"),
            (r"D:\x", r"\x\a.ts", "D:/x/a.ts"),
            (r"D:\x", "/dev/null", "/dev/null"),
            ("/x", "/d/x/a.ts", "/d/x/a.ts"),
            ("/", "a/b/c", "/a/b/c"),
        ] {
            assert_eq!(absolute(cwd, path), expected);
        }
    }

    #[test]
    fn a_share_has_one_spelling_and_on_windows_is_a_root() {
        let file = absolute(r"\\server\share\proj", r"src\a.ts");
        assert_eq!(file, absolute("C:/", r"\\?\UNC\server\share\proj\src\a.ts"));
        assert_eq!(inside(&absolute("/", r"\\server\share\proj"), &file), Some("src/a.ts"));
        let top = if cfg!(windows) { "//server/share/" } else { "/" };
        assert_eq!(ancestors(&file).last(), Some(top));
        assert_eq!(absolute(r"\\server\share", "../.."), top);
    }

    #[test]
    fn walks_up_to_the_root() {
        assert_eq!(ancestors("/a/b").collect::<Vec<_>>(), ["/a/b", "/a", "/"]);
        assert_eq!(ancestors("C:/a").collect::<Vec<_>>(), ["C:/a", "C:/"]);
    }

    #[test]
    fn a_longer_name_is_not_inside() {
        assert_eq!(inside("/a", "/a/b/c"), Some("b/c"));
        assert_eq!(inside("/", "/b"), Some("b"));
        assert_eq!(inside("/a", "/ab/c"), None);
        assert_eq!(inside("/a", "/a"), None);
        assert_eq!(inside("c:/users/a", "C:/Users/A/b"), Some("b"));
        assert_eq!(inside("/a", "/A/b"), None);
    }
}
