//! Each place where the hook is installed: whether it answers, is trusted, and has run.

use std::path::Path;

use backseat_hosts::install::{Approval, Installed, PROGRAM, Scope, Site, Version};
use backseat_hosts::{Env, Host};
use backseat_session::live::Activity;
use serde::Serialize;

use super::probe;
use super::when::When;
use crate::commands::install::{on_path, only_from_root, target};

/// One install.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Hook {
    #[serde(skip)]
    pub title: &'static str,
    pub host: &'static str,
    pub scope: Scope,
    pub path: String,
    /// What the host runs.
    pub commands: Vec<String>,
    /// Whether every command was run, and gave the advice that it should.
    pub answers: bool,
    /// Whether the host has all the trust that it needs.
    pub trusted: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub approvals: Vec<Approval>,
    /// When this host last called the hook in this project.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_run: Option<When>,
    /// How many changes, reads and outputs were past a limit in those calls.
    pub skipped: u64,
    pub problems: Vec<String>,
    pub warnings: Vec<String>,
}

/// What the installs are examined for.
pub struct Needs<'a> {
    /// The project, and the folder in it where a host would be started.
    pub root: &'a Path,
    pub folder: &'a Path,
    /// Whether a principle is to stop reads.
    pub stops_reads: bool,
}

/// Every install that applies in the project, and every file of a host's that cannot be read.
pub fn examine(needs: &Needs, activity: &Activity) -> Vec<Hook> {
    let root = needs.root;
    let (env, is_project) = (Env::of_process(), !target::is_home(root));
    let sites =
        Host::ALL.into_iter().flat_map(|host| [is_project.then(|| Site::project(host, root)), Site::user(host, &env)]);
    let examine = |site: Site| {
        let mut hook = Hook::new(&site, root, activity);
        match site.inspect() {
            Ok(Some(installed)) => hook.check(&site, &installed, needs, &env),
            Ok(None) if !mentions(&site, &format!("{PROGRAM} hook")) => return None,
            Ok(None) => hook.problems.push(format!(
                "A command of your own calls the hook, and is not tried. `backseat install {host}` adds one that is.",
                host = site.host
            )),
            // A file that never names us is some other tool's trouble.
            Err(_) if !mentions(&site, PROGRAM) => return None,
            Err(error) => hook.problems.push(format!("The file is of no use: {}.", error.problem)),
        }
        Some(hook)
    };
    sites.flatten().filter_map(examine).collect()
}

/// Whether a site holds the words, or may, since it cannot be read.
fn mentions(site: &Site, words: &str) -> bool {
    site.read().map_or(true, |text| text.is_some_and(|text| text.contains(words)))
}

impl Hook {
    fn new(site: &Site, root: &Path, activity: &Activity) -> Self {
        let runs =
            activity.runs.iter().filter(|run| run.host == site.host.name() && Path::new(&run.folder).starts_with(root));
        Self {
            title: site.host.title(),
            host: site.host.name(),
            scope: site.scope,
            path: site.path.display().to_string(),
            commands: Vec::new(),
            answers: false,
            trusted: false,
            approvals: Vec::new(),
            last_run: runs.clone().map(|run| When(run.time)).max(),
            skipped: runs.map(|run| run.skipped).sum(),
            problems: Vec::new(),
            warnings: Vec::new(),
        }
    }

    fn check(&mut self, site: &Site, installed: &Installed, needs: &Needs, env: &Env) {
        let again =
            format!("`backseat install {}{}`", site.host, if site.scope == Scope::User { " --user" } else { "" });
        for program in &installed.programs {
            self.commands.push(site.command_line(program));
            let program = program.fallback.as_ref().filter(|_| on_path().is_none()).unwrap_or(&program.name);
            if let Some(problem) = refusal(site, program) {
                self.problems.push(format!("{problem} Run {again}."));
            } else if let Err(error) = probe::run(site, program) {
                self.problems.push(format!("The command does not work: {error:#}"));
            }
        }
        self.answers = self.problems.is_empty();
        match installed.version {
            Version::Altered => {
                self.problems.push(format!("It is not what this version installs, and may miss events. Run {again}."));
            }
            Version::WithoutReads if needs.stops_reads => {
                self.problems
                    .push(format!("It is not called before a read, so no principle can stop one. Run {again}."));
            }
            Version::EarlierPlugin => {
                self.warnings.push(format!("It is an earlier version's plugin, which does less. Run {again}."));
            }
            Version::Current | Version::WithoutReads => {}
        }
        let is_installed = |site: Site| site.inspect().is_ok_and(|installed| installed.is_some());
        let is_covered = || {
            Site::user(site.host, env).is_some_and(is_installed) || is_installed(Site::project(site.host, needs.folder))
        };
        if site.needs_start_at_root() && !is_covered() {
            self.problems.push(format!("Started in this folder, it has no hook. {}", only_from_root(site)));
        }
        let trust = site.trust(&installed.text, needs.root, env);
        (self.trusted, self.approvals) = (trust.obstacles.is_empty(), trust.approvals);
        for obstacle in trust.obstacles {
            if obstacle.silent { &mut self.problems } else { &mut self.warnings }.push(obstacle.step);
        }
    }
}

/// Why a program is not to be run. A cloned project may name anything, so it is only taken at its word for ourselves.
fn refusal(site: &Site, program: &str) -> Option<String> {
    if program == PROGRAM {
        return on_path().is_none().then(|| format!("`{PROGRAM}` is not on PATH, so the hook does nothing."));
    }
    let path = Path::new(program);
    if path.is_absolute() && !path.exists() {
        return Some(format!("{program} does not exist, so the hook does nothing."));
    }
    let known = [std::env::current_exe().ok(), on_path()];
    let is_known = known
        .iter()
        .flatten()
        .any(|known| known == path || backseat_platform::real_path(known).is_ok_and(|real| real == path));
    let is_ours = path.is_absolute() && (is_known || site.scope == Scope::User);
    (!is_ours).then(|| format!("The command was not tried, because {program} is not this program."))
}
