//! Any `config.toml` loads, with the `lock.toml` after a form feed. Line endings do not decide whether it has errors.

use std::fs;

use backseat_config::Config;

pub fn run(text: &str) {
    let is_sound = load(text).problems.errors.is_empty();
    if !text.contains('\r') {
        assert_eq!(load(&text.replace('\n', "\r\n")).problems.errors.is_empty(), is_sound);
    }
}

fn load(text: &str) -> Config {
    let (config, lock) = text.split_once('\x0c').unwrap_or((text, ""));
    let project = tempfile::tempdir().unwrap();
    let folder = project.path().join(".backseat");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("config.toml"), config).unwrap();
    fs::write(folder.join("lock.toml"), lock).unwrap();
    Config::load(project.path())
}
