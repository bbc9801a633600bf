//! Patches as `OpenCode` reads them. It passes over a line that has no place, where Codex refuses the patch.

/// What kind of line may come next.
#[derive(Clone, Copy)]
enum Section {
    Outside,
    Added,
    /// An updated file, before its first `@@`.
    Updated,
    Hunk,
}

/// The patch with only the lines that `OpenCode` heeds.
pub(super) fn heeded(patch: &str) -> String {
    let lines = patch.lines().skip_while(|line| line.trim() != "*** Begin Patch").skip(1);
    let (mut kept, mut section) = (vec!["*** Begin Patch".to_owned()], Section::Outside);
    for line in lines {
        let header = ["Add File", "Update File", "Delete File", "Move to"]
            .into_iter()
            .find_map(|verb| Some((verb, line.strip_prefix("*** ")?.strip_prefix(verb)?.strip_prefix(':')?.trim())));
        match (header, section) {
            _ if line.trim() == "*** End Patch" => return kept.join("\n") + "\n*** End Patch",
            (Some(("Move to", target)), Section::Updated) => kept.push(format!("*** Move to: {target}")),
            (Some((verb, file)), _) if verb != "Move to" => {
                kept.push(format!("*** {verb}: {file}"));
                section = match verb {
                    "Add File" => Section::Added,
                    "Update File" => Section::Updated,
                    _ => Section::Outside,
                };
            }
            (_, Section::Hunk) if line == "*** End of File" => {
                kept.push(line.to_owned());
                section = Section::Outside;
            }
            _ if line.starts_with("***") => section = Section::Outside,
            (_, Section::Updated | Section::Hunk) if line.starts_with("@@") => {
                kept.push(line.to_owned());
                section = Section::Hunk;
            }
            (_, Section::Added) if line.starts_with('+') => kept.push(line.to_owned()),
            (_, Section::Hunk) if line.starts_with([' ', '-', '+']) => kept.push(line.to_owned()),
            _ => {}
        }
    }
    patch.to_owned()
}
