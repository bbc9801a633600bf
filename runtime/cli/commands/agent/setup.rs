//! From flags, the environment and the user's configuration, in that order, to an agent.

use std::env;

use anyhow::{Context as _, anyhow};
use backseat_agent::{Agent, Conversation, Provider, ProviderSettings, Redactor, Sandbox, Setup, Vendor};
use clap::ValueEnum;

use super::observer::Detectors;
use super::{Args, guidance};
use crate::context::Context;
use crate::dirs;
use crate::workbench::Workbench;
use crate::workbench::settings::{ProviderName, SandboxName};

/// Call this before starting any thread: see [`Workbench::open`]. `can_ask` says that a user is there to answer.
pub fn agent(args: &Args, context: &Context, can_ask: bool) -> anyhow::Result<Agent> {
    let workbench = Workbench::open(&args.tools, context)?;
    let redactor = Redactor::new(workbench.keys.0.iter().map(|(_, key)| key.as_str()));
    let provider = Provider::new(provider_settings(args, &workbench)?, redactor.clone())?;
    let chosen = choice(if args.yolo { Some(SandboxName::Open) } else { args.sandbox }, "BACKSEAT_SANDBOX")?;
    let sandbox = match chosen.or(workbench.settings.sandbox).unwrap_or_default() {
        SandboxName::ReadOnly => Sandbox::ReadOnly,
        SandboxName::AskWrites => Sandbox::AskWrites,
        SandboxName::Open => Sandbox::Open,
        SandboxName::DenyAll => Sandbox::DenyAll,
    };
    let folder = dirs::state().map(|state| state.join(backseat_hosts::own::SESSIONS));
    let session = match &args.resume {
        None => Conversation::new(folder.as_deref(), workbench.workdir()),
        Some(id) => {
            let folder = folder.context("there are no saved sessions, because there is no home folder")?;
            Conversation::resume(&folder, workbench.workdir(), id.as_deref())?
        }
    };
    let mut watcher = workbench.watcher(session.id());
    if can_ask {
        watcher.can_ask();
    }
    let observer = Box::new(Detectors(watcher));
    let guidance = if args.no_agents_md { None } else { guidance::read(workbench.workdir()) };
    let (toolbox, max_requests) = (workbench.toolbox, args.max_requests);
    Ok(Agent::new(Setup { provider, toolbox, session, observer, guidance, sandbox, max_requests, redactor }))
}

fn provider_settings(args: &Args, workbench: &Workbench) -> anyhow::Result<ProviderSettings> {
    let configured = &workbench.settings;
    let name = choice(args.provider, "BACKSEAT_PROVIDER")?.or(configured.provider).unwrap_or_default();
    let vendor = match name {
        ProviderName::Anthropic => Vendor::Anthropic,
        ProviderName::Openai => Vendor::OpenAi,
    };
    // A server that was configured for one provider must not get the other's key.
    let configured = Some(configured).filter(|configured| configured.provider.is_none_or(|other| other == name));
    let key = workbench.keys.0.iter().find(|(variable, _)| *variable == vendor.key_variable());
    Ok(ProviderSettings {
        vendor,
        model: args.model.clone().or_else(|| variable("BACKSEAT_MODEL")).or_else(|| configured?.model.clone()),
        base_url: args
            .base_url
            .clone()
            .or_else(|| variable("BACKSEAT_BASE_URL"))
            .or_else(|| configured?.base_url.clone()),
        reasoning_effort: args
            .reasoning_effort
            .clone()
            .or_else(|| variable("BACKSEAT_REASONING_EFFORT"))
            .or_else(|| configured?.reasoning_effort.clone()),
        key: key.map(|(_, key)| key.clone()),
        context_window: configured.and_then(|configured| configured.context_window).map(usize::from),
    })
}

/// A variable's value. CI systems set one to nothing when they mean to leave it out.
fn variable(name: &str) -> Option<String> {
    env::var_os(name).map(|value| value.to_string_lossy().trim().to_owned()).filter(|value| !value.is_empty())
}

/// The flag's value, or else the variable's.
fn choice<T: ValueEnum>(flag: Option<T>, name: &str) -> anyhow::Result<Option<T>> {
    let (None, Some(value)) = (&flag, variable(name)) else { return Ok(flag) };
    T::from_str(&value, true).map(Some).map_err(|_| {
        let values = T::value_variants().iter().filter_map(T::to_possible_value);
        let names: Vec<_> = values.map(|value| value.get_name().to_owned()).collect();
        anyhow!("{name} is {value:?}, but must be one of: {}", names.join(", "))
    })
}
