//! Runs calls one at a time, in the order they came, so that every change is put down to the call that made it.

use std::sync::mpsc::Receiver;

use backseat_tools::{Cancel, Effect, Output, Toolbox};
use serde_json::Value;
use tokio::sync::oneshot;

use crate::workbench::Watcher;

/// A call that waits for its turn.
pub struct Job {
    pub name: String,
    pub arguments: Value,
    pub cancel: Cancel,
    pub reply: oneshot::Sender<Output>,
}

/// Returns when the queue has closed.
pub fn work(toolbox: &Toolbox, mut watcher: Watcher, jobs: Receiver<Job>) {
    // Advice on what a cancelled call had already done goes out with the next result.
    let mut undelivered = Vec::new();
    for job in jobs.into_iter().filter(|job| !job.cancel.is_cancelled()) {
        let (mut output, advice) = call(toolbox, &mut watcher, &job);
        undelivered.extend(advice);
        for advice in &undelivered {
            output.text.extend(["\n\n", advice]);
        }
        if job.reply.send(output).is_ok() {
            undelivered.clear();
        }
    }
}

fn call(toolbox: &Toolbox, watcher: &mut Watcher, job: &Job) -> (Output, Option<String>) {
    let call = match toolbox.prepare(&job.name, &job.arguments) {
        Ok(call) => call,
        Err(error) => return undone(error.into(), watcher, job),
    };
    let verdict = watcher.before(call.intent());
    if verdict.denied {
        return (Output::error(verdict.text.unwrap_or_default()), None);
    }
    let output = call.run(&job.cancel);
    if output.is_error && matches!(output.effect, Effect::None) {
        return undone(output, watcher, job);
    }
    let advice = watcher.after(&output.effect).text;
    (output, advice)
}

fn undone(output: Output, watcher: &mut Watcher, job: &Job) -> (Output, Option<String>) {
    let advice = watcher.not_done(&job.name, &job.arguments, &output.text).text;
    (output, advice)
}
