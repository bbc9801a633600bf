//! The coding tools as `agent` and `mcp` offer them: set up from flags and the user's configuration, with the board
//! watching each call.

#[cfg_attr(not(any(feature = "oneshot", feature = "repl")), allow(dead_code))]
mod guarded;
mod keys;
pub mod settings;
pub mod signal;
mod watcher;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use backseat_config::Assembly;
use backseat_platform::programs::{USUAL_VARIABLES, variable_name};
use backseat_tools::{DEFAULT_BINARIES, Options, Toolbox};

use self::guarded::Judging;
use self::keys::Keys;
use self::settings::Settings;
pub use self::watcher::Watcher;
use crate::context::Context;

// The flags that configure the tools. A doc comment here would replace the help of the command that flattens them.
#[derive(Clone, Debug, clap::Args)]
#[group(id = "workbench")]
pub struct Args {
    /// Let `shell_exec` start this program too (repeatable)
    #[arg(long, value_name = "BIN")]
    allow: Vec<String>,
    /// The workspace, if not the current folder
    #[arg(long, value_name = "DIR")]
    workdir: Option<PathBuf>,
}

/// The tools and the board for one workspace.
#[cfg_attr(not(any(feature = "oneshot", feature = "repl")), allow(dead_code))]
pub struct Workbench {
    pub toolbox: Toolbox,
    pub settings: Settings,
    pub keys: Keys,
    judging: Judging,
}

impl Workbench {
    /// Call this before starting any thread or runtime: it takes the provider keys out of the environment.
    pub fn open(args: &Args, context: &Context) -> anyhow::Result<Self> {
        let keys = Keys::take();
        let engine = context.engine()?;
        let mut options = Options::default();
        options.enabled = true;
        options.allow_overwrite = true;
        options.workdir = args.workdir.clone().unwrap_or_default();
        let mut options = options.resolve()?;

        let assembly = Assembly::load(context, &options.workdir);
        let problems = assembly.problems();
        problems.log();
        // Going on without a file could mean another server, or a wider permission, than the user chose.
        anyhow::ensure!(assembly.config.problems.errors.is_empty(), "cannot start until the configuration is fixed");
        let settings: Settings = assembly.config.section("agent")?;

        let usual = DEFAULT_BINARIES.iter().chain(&["cargo"]).map(ToString::to_string);
        options.allowed_binaries = usual.chain(settings.allow.iter().chain(&args.allow).cloned()).collect();
        options.env = child_environment(&settings.env);
        options.shell_timeout = Duration::from_secs(settings.shell_timeout.map_or(0, u64::from));
        let (setup, workdir) = (context.as_ref().clone(), options.workdir.clone());
        let judging = Judging { setup, engine, workdir, rules: assembly.rules(), problems };
        Ok(Self { toolbox: Toolbox::new(options)?, settings, keys, judging })
    }

    /// The workspace, as an absolute path.
    pub fn workdir(&self) -> &Path {
        &self.toolbox.options().workdir
    }

    /// What watches the calls of one conversation. Advice that was given under this id before is not repeated.
    pub fn watcher(&self, session: &str) -> Watcher {
        Watcher::new(self.judging.clone(), session, self.workdir())
    }
}

fn child_environment(listed: &[String]) -> BTreeMap<OsString, OsString> {
    for name in listed.iter().filter(|name| keys::VARIABLES.contains(&name.as_str())) {
        tracing::warn!("[agent] env lists {name}, but a provider's key is never passed to a command");
    }
    let wanted: Vec<_> = USUAL_VARIABLES.iter().map(variable_name).chain(listed.iter().map(variable_name)).collect();
    std::env::vars_os().filter(|(name, _)| wanted.contains(&variable_name(name))).collect()
}
