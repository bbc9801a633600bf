//! The protocol's side: tools and results in MCP's words.

use std::sync::mpsc::Sender;

use backseat_tools::{Cancel, Output};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult, MetaObject,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::oneshot;

use super::worker::Job;

const INSTRUCTIONS: &str = "Coding tools for one workspace; paths are relative to it. A result may end with a \
                            <backseat> block: advice from this project's rules on what you just did. Act on it \
                            before you go on.";

pub struct Server {
    tools: Vec<Tool>,
    queue: Sender<Job>,
}

impl Server {
    pub fn new(tools: &[backseat_tools::Tool], queue: Sender<Job>) -> Self {
        Self { tools: tools.iter().map(describe).collect(), queue }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("backseat", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.clone()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (cancel, (reply, answer)) = (CancelOnDrop(Cancel::new()), oneshot::channel());
        let (name, arguments) = (request.name.into_owned(), request.arguments.unwrap_or_default().into());
        let stopped = || ErrorData::internal_error("the tools have stopped", None);
        self.queue.send(Job { name, arguments, cancel: cancel.0.clone(), reply }).map_err(|_| stopped())?;
        let output = match context.ct.run_until_cancelled(answer).await {
            Some(answered) => answered.map_err(|_| stopped())?,
            None => Output::error("cancelled"),
        };
        Ok(result(output).into())
    }
}

/// Stops a call when nobody waits for it any more, whether the client cancelled it or the server is ending.
struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

/// Asking for permission is the client's job, and the annotation tells it when.
fn describe(tool: &backseat_tools::Tool) -> Tool {
    Tool::new(tool.name.clone(), tool.description.clone(), tool.schema.as_object().cloned().unwrap_or_default())
        .with_annotations(ToolAnnotations::new().read_only(!tool.needs_permission))
}

/// Metadata is not sent as structured content: some clients would show the model that instead of the text and advice.
fn result(output: Output) -> CallToolResult {
    let content = vec![ContentBlock::text(output.text)];
    let mut result = if output.is_error { CallToolResult::error(content) } else { CallToolResult::success(content) };
    result.meta = (!output.metadata.is_empty()).then_some(MetaObject(output.metadata));
    result
}
