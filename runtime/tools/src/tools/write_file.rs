//! `write_file`: a whole file at once.

use super::{PATH, PREFER_EDIT};
use crate::args::{Args, Kind};
use crate::call::{Plan, refuse};
use crate::workspace::Workspace;
use crate::{CallError, Change, Effect, Intent, Options, Output, Previous, Tool, files};

pub(super) fn describe(options: &Options) -> Tool {
    let replacing = if options.allow_overwrite {
        "To replace an existing file, set overwrite."
    } else {
        "Existing files cannot be replaced."
    };
    Tool::built_in("write_file", "create a file", format!("Write a file, making its folders as needed. {replacing}"))
        .required("path", Kind::Text, PATH)
        .required("content", Kind::Text, "The file's whole content")
        .optional("overwrite", Kind::Flag, "Replace the file if it exists")
        .guideline(PREFER_EDIT)
        .gated()
}

pub(super) fn plan(workspace: &Workspace, args: Args<'_>) -> Result<Plan, CallError> {
    let file = workspace.confine_target(args.filled("path")?)?;
    let (content, overwrite) = (args.text("content")?, args.flag("overwrite")?);
    let (bytes, cap) = (content.len(), workspace.options.max_write_bytes);
    if bytes > cap {
        refuse!("content is {bytes} bytes, over the limit of {cap}");
    }
    let before = files::previous(&file)?;
    let exists = before != Previous::Absent;
    if exists && !workspace.options.allow_overwrite {
        refuse!("{} already exists, and overwriting is turned off; use edit_file", file.shown);
    } else if exists && !overwrite {
        refuse!("{} already exists; use edit_file, or set overwrite to true", file.shown);
    }
    let subject = format!("{}{}", file.shown, if overwrite { " (overwrite)" } else { "" });
    let change = Change { path: file.real.clone(), before, after: content.to_owned() };
    Ok(Plan::new(subject, Intent::Write(change.clone()), move |workspace, _| {
        files::commit(workspace, &file, &change)?;
        let text = format!("wrote {bytes} bytes to {}", file.shown);
        let metadata = [("path", file.shown.into()), ("bytes", bytes.into()), ("overwritten", exists.into())];
        Ok(Output { effect: Effect::Wrote(change), ..Output::ok(text) }.with_metadata(metadata))
    }))
}
