//! `node:fs` and `findUp`, on the real disk.

use std::fs;

use backseat_detect::{Disk, Engine};
use backseat_model::{Detail, Event, Place};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{board, job_in, shown};

crate::cases![
    files_can_be_read,
    nothing_can_be_written,
    links_are_followed_but_not_to_a_secret,
    find_up_walks_past_the_project,
    secrets_outside_stay_hidden,
    each_run_has_budgets
];

/// A project in a folder that holds other things too.
struct World(TempDir);

impl World {
    fn new() -> Self {
        let world = Self(tempfile::tempdir().unwrap());
        let at = |path: &str| world.0.path().join(path);
        fs::create_dir_all(at("project/src/deep")).unwrap();
        let large = vec![b'x'; 512 * 1024 + 1];
        for (path, bytes) in [
            ("project/a.txt", &b"\xef\xbb\xbfa\xff"[..]),
            ("project/binary", b"a\0"),
            ("project/large", &large),
            ("project/largest", &large[1..]),
            ("project/.env", b"inside"),
            ("project/src/\u{ff5e}", b""),
            ("project/src/\u{1f980}", b""),
            ("project/src/.dot", b""),
            ("outside.txt", b"outside"),
            ("id_rsa", b"key"),
        ] {
            fs::write(at(path), bytes).unwrap();
        }
        #[cfg(unix)]
        std::os::unix::net::UnixListener::bind(at("project/src/socket")).unwrap();
        world
    }

    /// A path as detectors are given it.
    fn path(&self, name: &str) -> String {
        backseat_model::path::absolute(self.0.path().to_str().unwrap(), name)
    }

    /// The value of each expression, or the code of what it throws, each in a run of its own.
    #[track_caller]
    fn check(&self, engine: Engine, cases: &[(&str, Value)]) {
        let project = self.path("project");
        let code = "sdk.onPrompt({ detect(event) {
            const [files, paths, { findUp }] = [fs, path, sdk];
            try { show(eval(event.text) ?? null); } catch (error) { show(error instanceof Error && error.code); }
        } });";
        let mut runner = board(engine, 5, &[code]);
        for (expression, expected) in cases {
            let event = Event::new(Place::new("/", Some(&project)), *expression, Detail::Prompt);
            assert_eq!(&shown(&mut runner, job_in(event, Disk))[0], expected, "{expression}");
        }
    }
}

fn files_can_be_read(engine: Engine) {
    let kinds = "files.readdirSync('src', { withFileTypes: true }).slice(0, 3).map((e) => [e.isFile(), e.isDirectory(), e.isSymbolicLink()])";
    World::new().check(
        engine,
        &[
            ("files.readFileSync('a.txt')", json!("\u{feff}a\u{fffd}")),
            ("files.readFileSync({ toString: () => 'missing/../../outside.txt' }, 'hex')", json!("outside")),
            ("files.readFileSync('largest').length", json!(512 * 1024)),
            ("files.readFileSync('src')", json!("EISDIR")),
            ("files.readFileSync('missing')", json!("ENOENT")),
            ("files.readFileSync('binary')", json!("ENOENT")),
            ("files.readFileSync('large')", json!("ENOENT")),
            ("files.readFileSync('/dev/zero')", json!("ENOENT")),
            ("['src', 'large', 'binary', 'a\\0'].map(files.existsSync)", json!([true, true, true, false])),
            ("files.statSync('a.txt').size", json!(5)),
            ("files.statSync('src').isDirectory()", json!(true)),
            ("files.statSync('missing')", json!("ENOENT")),
            ("files.statSync('missing', { throwIfNoEntry: false })", json!(null)),
            ("files.readdirSync('src', { recursive: true })", json!([".dot", "deep", "\u{1f980}", "\u{ff5e}"])),
            (kinds, json!([[true, false, false], [false, true, false], [true, false, false]])),
            ("files.readdirSync('src') instanceof Array", json!(true)),
            ("files.readdirSync('a.txt')", json!("ENOTDIR")),
            ("files.readdirSync('missing')", json!("ENOENT")),
            ("[paths.posix.sep, paths.format, paths.default.posix]", json!(["/", null, null])),
        ],
    );
}

fn links_are_followed_but_not_to_a_secret(engine: Engine) {
    #[cfg(unix)]
    use std::os::unix::fs::symlink;
    #[cfg(windows)]
    use std::os::windows::fs::symlink_file as symlink;

    let world = World::new();
    symlink(world.path("id_rsa"), world.path("project/src/link")).unwrap();
    symlink("nowhere", world.path("project/src/dead")).unwrap();
    world.check(
        engine,
        &[
            ("['src/link', 'src/dead'].map(files.existsSync)", json!([true, false])),
            ("files.lstatSync('src/link').isSymbolicLink()", json!(false)),
            ("files.readdirSync('src').slice(0, 3)", json!([".dot", "deep", "link"])),
            ("files.readFileSync('src/link')", json!("ENOENT")),
        ],
    );
}

fn nothing_can_be_written(engine: Engine) {
    let world = World::new();
    let calls = ["writeFile", "appendFile", "mkdir", "rm", "unlink", "rename", "copyFile"];
    let calls = calls.map(|call| format!("files.{call}Sync('a.txt', 'b.txt')"));
    world.check(engine, &calls.each_ref().map(|call| (call.as_str(), json!("EROFS"))));
    assert_eq!(fs::read(world.0.path().join("project/a.txt")).unwrap().len(), 5);
}

fn find_up_walks_past_the_project(engine: Engine) {
    let world = World::new();
    world.check(
        engine,
        &[
            ("findUp('outside.txt', event.project + '/src/deep/')", json!(world.path("outside.txt"))),
            ("findUp('deep', 'src/deep')", json!("src/deep")),
            ("findUp('a.txt', 'src/deep')", json!("a.txt")),
            ("findUp('outside.txt', 'src')", json!(null)),
            ("findUp('no-such-name', event.project)", json!(null)),
        ],
    );
}

fn secrets_outside_stay_hidden(engine: Engine) {
    World::new().check(
        engine,
        &[
            ("files.readFileSync('.env')", json!("inside")),
            ("files.readFileSync('../id_rsa')", json!("ENOENT")),
            ("files.existsSync('../id_rsa')", json!(true)),
        ],
    );
}

fn each_run_has_budgets(engine: Engine) {
    let spend = |calls: u32, last: &str| format!("for (let n = 0; n < {calls}; n++) files.existsSync('src'); {last}");
    World::new().check(
        engine,
        &[
            (&spend(499, "files.existsSync('src')"), json!(true)),
            (&spend(500, "files.existsSync('src')"), json!(false)),
            (&spend(500, "files.statSync('src')"), json!("EMFILE")),
            (&spend(499, "findUp('a.txt', 'src')"), json!(null)),
        ],
    );
}
