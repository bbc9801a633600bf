//! `shell_exec`: one allowlisted program, without a shell.

use std::env;

use crate::args::{Args, Kind};
use crate::call::{Plan, refuse};
use crate::workspace::Workspace;
use crate::{CallError, Cancel, Captured, Effect, ExecError, Execution, Intent, Options, Output, Request, Tool};

pub(super) fn describe(options: &Options) -> Tool {
    let description = format!(
        "Run one program, for at most {:?}. There is no shell, so no pipes, redirections, globs or variables. \
         argv[0] must be one of: {}.",
        options.shell_timeout,
        options.allowed_binaries.join(", ")
    );
    Tool::built_in("shell_exec", "run an allowed program", description)
        .required("argv", Kind::Texts, "The program's bare name, then its arguments")
        .optional("dir", Kind::Text, "The folder to run in, relative to the workspace")
        .optional("stdin", Kind::Text, "Text for the program's standard input")
        .optional("max_output_bytes", Kind::Count, "Keep at most this many bytes of each output stream")
        .guideline("Use shell_exec for builds and tests.")
        .gated()
}

pub(super) fn plan(workspace: &Workspace, args: Args<'_>) -> Result<Plan, CallError> {
    let (options, words) = (&workspace.options, args.texts("argv")?);
    let Some(program) = words.first() else { refuse!("argv is empty") };
    if !options.allowed_binaries.contains(program) {
        refuse!("{program:?} is not allowed; argv[0] must be one of: {}", options.allowed_binaries.join(", "));
    }
    let Ok(subject) = shlex::try_join(words.iter().map(String::as_str)) else { refuse!("argv holds a NUL character") };
    let dir = workspace.confine_dir(args.optional("dir")?)?;
    let stdin = args.optional("stdin")?.unwrap_or_default();
    let request = Request {
        argv: words.clone(),
        dir: dir.real.clone(),
        env: options.env.clone(),
        stdin: stdin.into(),
        timeout: options.shell_timeout,
        max_output_bytes: args.capped("max_output_bytes", options.max_output_bytes)?,
        spool_dir: std::path::absolute(env::temp_dir()).ok(),
    };
    let intent = Intent::Run { argv: words, dir: dir.real.clone(), stdin: stdin.into() };
    Ok(Plan::new(subject, intent, move |workspace, cancel| {
        if workspace.confine_dir(Some(&dir.shown))? != dir {
            refuse!("{} changed after this call was made, so nothing was run", dir.shown);
        }
        run(workspace, request, &dir.shown, cancel)
    }))
}

fn run(workspace: &Workspace, request: Request, shown_dir: &str, cancel: &Cancel) -> Result<Output, CallError> {
    let (execution, cancelled) = match workspace.options.executor().run(&request, cancel) {
        Ok(execution) => (execution, false),
        // The program may have changed files before it was stopped, so the caller still gets an effect.
        Err(ExecError::Cancelled) => (Execution { exit_code: -1, ..Execution::default() }, true),
        Err(error) => refuse!("cannot run {}: {error}", request.argv[0]),
    };
    let (truncated, Execution { exit_code, timed_out, stdout, stderr }) = (execution.truncated(), execution);
    workspace.spools.lock().extend([&stdout, &stderr].into_iter().filter_map(|stream| stream.spool.clone()));
    let metadata = [
        ("exit_code", exit_code.into()),
        ("timed_out", timed_out.into()),
        ("truncated", truncated.into()),
        ("argv", request.argv.clone().into()),
        ("dir", shown_dir.into()),
        ("stdout_bytes", stdout.total_bytes().into()),
        ("stderr_bytes", stderr.total_bytes().into()),
    ];
    let (stdout, stderr) = (render(&stdout), render(&stderr));
    let text = if cancelled {
        ExecError::Cancelled.to_string()
    } else {
        format!(
            "exit_code: {exit_code}\ntimed_out: {timed_out}\ntruncated: {truncated}\nstdout:\n{}\nstderr:\n{}",
            section(&stdout),
            section(&stderr)
        )
    };
    let effect = Effect::Ran { argv: request.argv, dir: request.dir, exit_code, stdout, stderr, truncated, timed_out };
    Ok(Output { is_error: exit_code != 0 || timed_out, effect, ..Output::ok(text) }.with_metadata(metadata))
}

fn section(stream: &str) -> &str {
    if stream.is_empty() { "(empty)" } else { stream.strip_suffix('\n').unwrap_or(stream) }
}

fn render(stream: &Captured) -> String {
    let Captured { head, tail, omitted_bytes, omitted_lines, spool } = stream;
    let (head, tail) = (String::from_utf8_lossy(head), String::from_utf8_lossy(tail));
    if *omitted_bytes == 0 {
        return format!("{head}{tail}");
    }
    let place = spool.as_ref().map(|path| format!("; full output: {}", path.display())).unwrap_or_default();
    format!("{head}\n[... {omitted_bytes} bytes (~{omitted_lines} lines) omitted{place}]\n{tail}")
}
