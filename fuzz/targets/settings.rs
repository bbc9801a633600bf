//! Any settings are refused, or take the hook so that a second install changes nothing and an uninstall leaves none.

use backseat_hosts::install::{PROGRAM, Site, Version};
use backseat_hosts::{Env, Host};

pub fn run(text: &str) {
    let home = tempfile::tempdir().unwrap();
    for host in [Host::Claude, Host::Codex, Host::Copilot, Host::Cursor, Host::Gemini, Host::Qwen] {
        let site = Site::project(host, home.path());
        std::fs::create_dir_all(site.path.parent().unwrap()).unwrap();
        std::fs::write(&site.path, text).unwrap();
        site.trust(text, home.path(), &Env::with_home(home.path()));
        let Ok(change) = site.install(&PROGRAM.into()) else { continue };
        std::fs::write(&site.path, change.new.unwrap()).unwrap();
        assert_eq!(site.inspect().unwrap().unwrap().version, Version::Current);
        std::fs::write(&site.path, site.uninstall().unwrap().new.unwrap_or_default()).unwrap();
        assert_eq!(site.inspect().unwrap(), None);
    }
}
