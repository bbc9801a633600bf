//! `mcp`: the nine tools, with detectors, for any MCP client on stdio.

mod server;
mod worker;

use std::process::{self, ExitCode};
use std::sync::mpsc;
use std::thread;

use anyhow::Context as _;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use self::server::Server;
use crate::context::Context;
use crate::workbench::signal::Signal;
use crate::workbench::{self, Workbench};

/// Serve the coding tools, with detectors, to an MCP client on stdio
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    tools: workbench::Args,
}

pub fn run(args: &Args, context: &Context) -> anyhow::Result<ExitCode> {
    let workbench = Workbench::open(&args.tools, context)?;
    let watcher = workbench.watcher(&format!("mcp-{}-{}", jiff::Timestamp::now().as_millisecond(), process::id()));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let (queue, jobs) = mpsc::channel();
    let server = Server::new(workbench.toolbox.tools(), queue);
    thread::scope(|scope| {
        scope.spawn(|| worker::work(&workbench.toolbox, watcher, jobs));
        let outcome = runtime.block_on(serve(server));
        // This cancels the open calls and closes the queue, which ends the worker once a running command is killed.
        // A plain drop would also wait for a read of stdin that may never return.
        runtime.shutdown_background();
        outcome.map(|()| ExitCode::SUCCESS)
    })
}

/// Serves until the client closes stdin or sends a signal, both of which are how MCP says goodbye.
async fn serve(server: Server) -> anyhow::Result<()> {
    let (interrupt, terminate, hangup) = (Signal::Interrupt.next()?, Signal::Terminate.next()?, Signal::Hangup.next()?);
    let session = async {
        match server.serve((tokio::io::stdin(), tokio::io::stdout())).await {
            Ok(running) => Ok(running.waiting().await.map(drop)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error).context("the client did not start an MCP session"),
        }
    };
    tokio::select! {
        ended = session => ended,
        () = interrupt => Ok(()),
        () = terminate => Ok(()),
        () = hangup => Ok(()),
    }
}
