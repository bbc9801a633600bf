//! Paths as text, with forward slashes.
//!
//! A transcript may come from another operating system, so `std::path` cannot be asked what its paths mean.

/// The length of the root: `/`, or a drive such as `C:/`. Zero for a relative path.
fn root_len(path: &str) -> usize {
    match path.as_bytes() {
        [b'/', ..] => 1,
        [drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => 3,
        _ => 0,
    }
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
    if root.is_empty() && segments.is_empty() { ".".to_owned() } else { root.to_owned() + &segments.join("/") }
}

/// `path` from the absolute folder `base`, normalised.
pub fn resolve(base: &str, path: &str) -> String {
    if is_absolute(path) { normalize(path) } else { normalize(&format!("{base}/{path}")) }
}

/// A host's path in the one spelling that we compare: resolved, with forward slashes and an upper-case drive.
pub fn absolute(cwd: &str, path: &str) -> String {
    // Windows puts this prefix on a path whose links have been resolved.
    let slashed = |path: &str| path.strip_prefix(r"\\?\").unwrap_or(path).replace('\\', "/");
    let mut path = resolve(&slashed(cwd), &slashed(path));
    if root_len(&path) == 3 {
        path[..1].make_ascii_uppercase();
    }
    path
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

/// The rest of `path` if it lies below the folder `root`. Both are normalised; drives compare without case.
pub fn inside<'a>(root: &str, path: &'a str) -> Option<&'a str> {
    let drive = usize::from(root_len(root) == 3);
    if !path.get(..drive)?.eq_ignore_ascii_case(&root[..drive]) {
        return None;
    }
    path[drive..].strip_prefix(root[drive..].trim_end_matches('/'))?.strip_prefix('/').filter(|rest| !rest.is_empty())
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
        assert_eq!(inside("c:/a", "C:/a/b"), Some("b"));
    }
}
