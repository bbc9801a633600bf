//! Writes a block's output back into its document.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::scan::{CLOSE_MARKER, OPEN_MARKER, scan};
use crate::{Block, Error, Step};

/// Puts the step's output below the block's fence, atomically, and changes no other byte.
///
/// The document is read afresh, so what the user saved while the block ran is kept. If that changed the block itself,
/// the output is stale from the start.
pub fn save(document: &Path, block: &Block, step: &Step) -> Result<(), Error> {
    let path = document.canonicalize()?;
    let folder = path.parent().ok_or(io::Error::from(io::ErrorKind::IsADirectory))?;
    // Other runs of this document take turns with us. The file itself is about to be replaced, so its folder holds
    // the lock; a file system without locks leaves only the comparison below.
    let _turn = backseat_platform::lock_folder(folder);
    loop {
        let source = fs::read_to_string(&path)?;
        let mut temp = tempfile::Builder::new().prefix(".backseat-").tempfile_in(folder)?;
        temp.write_all(with_output(&source, block, step)?.as_bytes())?;
        temp.as_file().set_permissions(path.metadata()?.permissions())?;
        temp.as_file().sync_all()?;
        // An editor takes no lock, and may have saved during the sync.
        if fs::read(&path)? == source.as_bytes() {
            return Ok(backseat_platform::persist(temp, &path)?);
        }
    }
}

fn with_output(source: &str, block: &Block, step: &Step) -> Result<String, Error> {
    let scan = scan(source)?;
    let fence = scan.fences.iter().find(|fence| fence.block_name() == Some(&block.name));
    let Some((fence, margin)) = fence.and_then(|fence| Some((fence, fence.margin?))) else {
        return Err(Error::UnknownBlock(block.name.clone()));
    };
    let crlf = source[..fence.end].rsplit_once('\n').is_some_and(|(before, _)| before.ends_with('\r'));
    let line_end = if crlf { "\r\n" } else { "\n" };
    let in_margin = |line: &str| if line.is_empty() { margin.trim_end().to_owned() } else { format!("{margin}{line}") };
    let text = region(block, step).lines().map(in_margin).collect::<Vec<_>>().join(line_end);
    Ok(match &fence.region {
        Some(old) => [&source[..old.range.start], &text, &source[old.range.end..]].concat(),
        None => [&source[..fence.end], line_end, &text, &source[fence.end..]].concat(),
    })
}

fn region(block: &Block, step: &Step) -> String {
    let longest_run = step.output.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    let content = format!("exit code: {} · {}\n\n{}", step.exit_code, step.time(), step.output);
    format!(
        "<!-- {OPEN_MARKER} name=\"{}\" hash=\"{}\" -->\n{fence}text\n{}\n{fence}\n<!-- {CLOSE_MARKER} -->",
        block.name,
        block.hash(),
        content.trim_end()
    )
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::output::Recording;
    use crate::{Cached, Document};

    fn rerun(source: &str, printed: &str) -> String {
        let mut recording = Recording::default();
        recording.push(printed.as_bytes());
        let step = Step { exit_code: 0, duration: Duration::from_millis(2700), output: recording.finish(&[]) };
        with_output(source, &Document::parse(source).unwrap().blocks[0], &step).unwrap()
    }

    fn state(source: &str) -> Option<Cached> {
        Document::parse(source).unwrap().blocks[0].cached
    }

    #[test]
    fn the_region_has_a_fixed_form() {
        let expected = "```sh name=a cache\nls\n```\n<!-- backseat:output name=\"a\" hash=\"6f99c8e9\" -->\n\
                        ````text\nexit code: 0 · 2.7s\n\n```\n````\n<!-- /backseat:output -->\nProse.\n";
        assert_eq!(rerun("```sh name=a cache\nls\n```\nProse.\n", "```\n\n"), expected);
    }

    #[test]
    fn output_goes_stale_when_the_work_changes_but_not_with_a_value() {
        let saved =
            rerun("<!-- backseat:var name=V default=1 -->\n```sh name=a env=V\nls\n```\n```sh name=b\n```\n", "x");
        assert_eq!(
            state(&saved.replace("default=1", "default=2").replace("env=V", "cache env=$V")),
            Some(Cached::Fresh)
        );
        for (old, new) in [
            ("ls", "pwd"),
            ("sh name=a", "bash name=a"),
            ("env=V", "env=W=V"),
            ("env=V", "env=V deps=b"),
            ("env=V", "env=V interpreter=zsh"),
            (" hash=", " was="),
        ] {
            assert_eq!(state(&saved.replace(old, new)), Some(Cached::Stale), "{new}");
        }
    }

    #[test]
    fn a_region_is_the_blocks_own_only_when_it_follows_directly() {
        let saved = rerun("```sh name=a\nls\n```\n", "old");
        let spaced = saved.replace("```\n<!--", "```\n\n<!--").replace("-->\n`", "-->\n\n`");
        assert!(!rerun(&spaced, "new").contains("old"));
        assert!(rerun(&saved.replacen("```\n", "```\nProse.\n", 1), "new").contains("old"));
    }

    const DOCUMENTS: [&str; 7] = [
        "```sh name=a\nls\n```",
        "\u{feff}~~~sh name=a\n~~~  \nProse\n\n```sh name=b\n```\n",
        "   ```sh name=a\n   ls\n   ```\n    indented code\n",
        "1. ```sh name=a\n   ls\n   ```\n2. ```sh name=b\n   ```\n",
        "> ```sh name=a\n> ls\n> ```\n> Prose\n",
        ">```sh name=a\n>```\n\n```sh name=b\n```\n",
        "- Item\n\n\t> - ```sh name=a\n\t>   ls\n\t>   ```\n\nProse\n",
    ];
    const HOSTILE: &str = concat!(
        r"(```|````sh name=x|~~~|<!-- /backseat:output -->|<!-- backseat:output -->|<!-- backseat:var name=X -->",
        r"|`\x1b\[m``|[\n\n\r >\t\x00`]){0,12}"
    );

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 500, ..ProptestConfig::default() })]

        #[test]
        fn no_output_leaves_its_region(document in prop::sample::select(&DOCUMENTS[..]), crlf: bool, printed in HOSTILE) {
            let source = if crlf { document.replace('\n', "\r\n") } else { document.to_owned() };
            let saved = rerun(&source, &printed);
            let (before, after) = (Document::parse(&source).unwrap(), Document::parse(&saved).unwrap());
            prop_assert_eq!((after.blocks.len(), after.variables.len()), (before.blocks.len(), 0));
            prop_assert_eq!(after.blocks[0].cached, Some(Cached::Fresh));
            prop_assert_eq!(rerun(&saved, "second"), rerun(&source, "second"));
            prop_assert_eq!(saved.matches("\r\n").count(), if crlf { saved.matches('\n').count() } else { 0 });
            let scan = scan(&saved).unwrap();
            let (start, end) = (scan.fences[0].end, scan.fences[0].region.as_ref().unwrap().range.end);
            prop_assert_eq!([&saved[..start], &saved[end..]].concat(), source);
        }
    }
}
