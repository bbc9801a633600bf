//! Finding, building and caching principles. What both engines must agree on is in the binary's conformance tests.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use backseat_detect::{Board, Engine, Entry, Job, Principle, Runner, Sdk, Source, load};
use backseat_model::{Detail, Event, EventKind, Level, NoFiles, Place};
use tempfile::TempDir;

const ADVICE: &str = "# Title\n\nSummary.\n\nThe advice itself, which is long enough to say something.\n";
const IMPORT: &str = "import { onPrompt, onWrite } from '@wellactually/sdk/v4';\n";

/// A repository with one principle, `rule`, and a cache beside it.
struct Repo(TempDir);

impl Repo {
    fn new(files: &[(&str, &str)]) -> Self {
        let repo = Self(tempfile::tempdir().unwrap());
        repo.write("rule/principle.md", ADVICE);
        for (path, text) in files {
            repo.write(path, text);
        }
        repo
    }

    /// One whose detector logs `value`, after `imports`.
    fn logging(imports: &str, value: &str, files: &[(&str, &str)]) -> Self {
        let repo = Self::new(files);
        let handler = format!("onPrompt({{ detect() {{ console.log(JSON.stringify({value})); }} }});");
        repo.write("rule/detector.ts", &format!("{IMPORT}{imports}\n{handler}"));
        repo
    }

    fn path(&self, path: &str) -> PathBuf {
        backseat_platform::real_path(self.0.path()).unwrap().join("repo").join(path)
    }

    fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    fn cache(&self) -> PathBuf {
        self.0.path().join("cache")
    }

    fn entries(&self) -> Vec<Entry> {
        load(&[Source::Folder(self.path(""))], Some(&self.cache()))
    }

    /// Loads until the cache is trusted, which it is not for files that have only just changed.
    fn settle(&self) {
        let written = || fs::read_dir(self.cache().join("boards")).ok()?.next()?.ok()?.metadata().ok()?.modified().ok();
        let settled = (0..200).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(20));
            let before = written();
            self.entries();
            before.is_some() && before == written()
        });
        assert!(settled, "the cache is rewritten on every load");
    }

    fn error(&self) -> String {
        self.entries().remove(0).loaded.unwrap_err().replace(self.path("").to_str().unwrap(), "")
    }

    fn logged(&self) -> String {
        logged_by(self.entries().remove(0).loaded.unwrap())
    }
}

/// What a principle logs on a prompt, which must be the same each time.
fn logged_by(principle: Arc<Principle>) -> String {
    let event = Arc::new(Event::new(Place::new("/", None), "hello", Detail::Prompt));
    let jobs = vec![Job::alone(event, Arc::new(NoFiles)); 3];
    let outcomes = Runner::new(Arc::new(Board::new(vec![principle])), Engine::QuickJs).run(&jobs).concat();
    assert_eq!(outcomes[0].result, Ok(Vec::new()));
    assert!(outcomes.iter().all(|each| each.console == outcomes[0].console), "a later run differs");
    outcomes[0].console.concat()
}

#[test]
fn what_cannot_work_fails_the_build_with_its_place() {
    let handler = "onWrite({ detect() {} });";
    for (code, message) in [
        ("import '@wellactually/sdk/v6';", "names no SDK version"),
        ("import '@backseat/sdk/v2';", "names no SDK version that Backseat runs: import /v1"),
        ("import '@backseat/sdk/v1';", "SDK v4 and @backseat/sdk/v1"),
        ("import '@wellactually/detector-sdk';", "names no SDK version"),
        ("import type { File } from '@wellactually/sdk/v3';", "SDK v3 and v4"),
        (
            "import { onTool } from '@wellactually/sdk/v4'; onTool;",
            "detector.ts:2: `@wellactually/sdk/v4` has no export named `onTool`",
        ),
        ("import sdk from '@wellactually/sdk/v4'; sdk;", "has no export named `default`"),
        ("import 'node:child_process';", "detector.ts:2: cannot import `node:child_process`: of Node's modules"),
        ("import 'os';", "of Node's modules"),
        ("import 'vitest';", "`vitest` cannot be imported by a detector"),
        ("import '@wellactually/sdk/v4/test';", "cannot be imported by a detector"),
        ("import './missing';", "detector.ts:2: cannot import `./missing`"),
        ("import 'left-pad';", "the package `left-pad` is neither"),
        ("import '../credentials.json';", "named like a secret"),
        ("\nconst = 1;", "rule/detector.ts:3: "),
        ("\n\n/(/;", "rule/detector.ts:4: "),
        ("let a;\nlet a;", "rule/detector.ts:3: "),
        ("class A { accessor x = 1 }", "detector.ts:2: `accessor` fields"),
        ("await 1;", "detector.ts:2: top-level await"),
        ("const a = <div/>;", "detector.ts:2: "),
        ("interface A {}\nthrow new Error('early');", "threw an error: Error: early\n    at rule/detector.ts:3"),
        ("for (;;);", "ran out of time"),
        ("onWrite({});", "needs a detect function"),
        ("onWrite({ globs: '*.ts', detect() {} });", "must be an array of strings"),
        ("onWrite({ globs: [1], detect() {} });", "must be an array of strings"),
        ("onWrite({ globs: [''], detect() {} });", "empty pattern"),
        ("onWrite({ globs: ['!'], detect() {} });", "empty pattern"),
        ("onPrompt({ globs: ['*'], detect() {} });", "a prompt handler cannot have globs"),
        (&"[".repeat(6000), "nest more than"),
        (&format!("'{}'.length;", "x".repeat(5 << 20)), "larger than 4 MiB"),
    ] {
        let detector = format!("{IMPORT}{code}\n{handler}");
        let error = Repo::new(&[("rule/detector.ts", &detector), ("credentials.json", "{}")]).error();
        assert!(error.replace(std::path::MAIN_SEPARATOR, "/").contains(message), "{message:?} is not in {error:?}");
    }
    assert!(Repo::new(&[("rule/detector.ts", IMPORT)]).error().contains("registers no handler"));
    assert!(Repo::new(&[("rule/detector.ts", "// @wellactually/sdk/v4")]).error().contains("imports the SDK"));
}

#[test]
fn the_version_comes_from_tests_too_but_not_from_comments_fixtures_or_packages() {
    let older = "import '@wellactually/sdk/v3/test';";
    let ignored = [("rule/fixtures/a.ts", older), ("rule/node_modules/p/index.js", older), ("rule/.old/a.ts", older)];
    let repo = Repo::logging("// import '@wellactually/sdk/v5';", "1", &ignored);
    assert_eq!(repo.entries()[0].loaded.as_ref().unwrap().sdk, Some(Sdk::WellActually(4)));
    repo.write("rule/deep/a.test.ts", older);
    assert!(repo.error().contains("SDK v3 and v4"));
}

#[test]
fn the_build_records_kinds_and_globs() {
    let code = "const g = ['*.' + 'rs']; onWrite({ globs: g, detect() {} }); onPrompt({ globs: null, detect() {} });";
    let repo = Repo::new(&[("rule/detector.mjs", &format!("{IMPORT}{code}"))]);
    let principle = repo.entries().remove(0).loaded.unwrap();
    let handlers: Vec<_> = principle.handlers.iter().map(|each| (each.kind, each.globs.join(" "))).collect();
    assert_eq!(handlers, [(EventKind::Write, "*.rs".to_owned()), (EventKind::Prompt, String::new())]);
}

#[test]
fn full_typescript_compiles() {
    let code = "enum E { A, B = 5, C } const enum K { X = 'x' } namespace N { export const n = E.C; }
        class P { static s = 1; #h = 2; constructor(private readonly p: number) {} get v() { return this.p + this.#h; } }
        import type { Gone } from './nowhere'; import { AlsoGone } from './nowhere'; let a: AlsoGone;
        const Object = <number>1; sloppy = 3 satisfies number;";
    let repo = Repo::logging(code, "[N.n, E[5], K.X, new P(1).v, sloppy, process.env.NODE_ENV, typeof process]", &[]);
    assert_eq!(repo.logged(), r#"[6,"B","x",3,3,"production","undefined"]"#);
}

#[test]
fn own_files_resolve_as_typescript_users_expect() {
    let imports = "import a from './a.js'; import { b, c as d } from './lib'; import * as all from './lib/index.ts';
        import data, { n } from './data.json'; import other from './other.rules'; import Anon from './anon';";
    let files = [
        ("rule/a.ts", "\u{feff}export default 'a' as string\r\nexport { T } from './types'\r\n"),
        ("rule/types.ts", "export interface T {}"),
        ("rule/lib/index.ts", "export * from './b'; export { c } from './c'; export * as ns from './c';"),
        ("rule/lib/b.js", "export const { b } = { b: 'b' }; export default 0;"),
        ("rule/lib/c.ts", "const hidden = 'c'; export { hidden as c };"),
        ("rule/data.json", r#"{"n": 1}"#),
        ("rule/other.rules", "export default function () { return 'o'; }"),
        ("rule/anon.ts", "export default class { k = 'k' }"),
    ];
    let repo = Repo::logging(
        imports,
        "[a, { b }, d, Object.keys(all).sort(), all.ns.c, data, n, other(), new Anon().k]",
        &files,
    );
    assert_eq!(repo.logged(), r#"["a",{"b":"b"},"c",["b","c","ns"],"c",{"n":1},1,"o","k"]"#);
}

#[test]
fn bindings_stay_live_and_cycles_work() {
    let files = [
        ("rule/a.ts", "import { twice } from './b'; export const one = 1; export const two = twice();"),
        ("rule/b.ts", "import { one } from './a'; export function twice() { return one * 2; }"),
        ("rule/count.ts", "export let count = 0; export const bump = () => count++;"),
    ];
    assert_eq!(Repo::logging("import { two } from './a';", "two", &files).logged(), "2");
    assert_eq!(Repo::logging("import { count, bump } from './count'; bump();", "count", &files).logged(), "1");
}

#[test]
fn unused_code_is_left_out_but_every_effect_stays() {
    let files = [
        ("rule/kit.ts", "export * from './a'; export * as b from './b'; export { late as renamed } from './c';"),
        ("rule/a.ts", "import './effect'; const base = 1; export const used = () => base; export function unused() {}"),
        ("rule/b.ts", "export const x = 2; export default class { static y = 3; }"),
        ("rule/c.ts", "import { used } from './kit'; export function late() { return used() + 3; }"),
        ("rule/effect.ts", "import { log } from './log'; const ignored = log.push('ran');"),
        ("rule/log.ts", "export const log: string[] = [];"),
    ];
    let imports = "import { used, b, renamed } from './kit'; import { log } from './log';";
    let repo = Repo::logging(imports, "[used(), b.x, b.default.y, renamed(), log]", &files);
    assert_eq!(repo.logged(), r#"[1,2,3,4,["ran"]]"#);
    let cached = fs::read(fs::read_dir(repo.cache().join("boards")).unwrap().next().unwrap().unwrap().path()).unwrap();
    let holds = |code: &str| String::from_utf8_lossy(&cached).contains(code);
    assert!(holds("function late") && !holds("function unused"));
}

#[test]
fn no_state_survives_in_an_imported_module() {
    for (kit, count) in [
        ("export const list = [];", "list.push(0)"),
        ("const own = []; export const list = () => own.push(0);", "list()"),
        ("export { list } from './inner';", "list.push(0)"),
    ] {
        let files = [("rule/kit.ts", kit), ("rule/inner.ts", "export const list = [];")];
        assert_eq!(Repo::logging("import { list } from './kit';", count, &files).logged(), "1", "{kit}");
    }
}

#[test]
fn installed_packages_of_both_kinds_work() {
    let files = [
        ("rule/package.json", r#"{"dependencies": {"cjs": "^1.2.0", "@s/esm": "*", "built": "~2.0.0"}}"#),
        ("node_modules/cjs/package.json", r#"{"name": "cjs", "version": "1.4.0", "main": "lib/main"}"#),
        (
            "node_modules/cjs/lib/main.js",
            "'use strict'; let gone; try { require('gone'); } catch { gone = true; }
             module.exports = function () { return [require('./data'), require('inner').default, gone]; };
             module.exports.join = require('path').join;",
        ),
        ("node_modules/cjs/lib/data.json", "7"),
        ("node_modules/inner/index.js", "export default 'inner';"),
        (
            "node_modules/@s/esm/package.json",
            r#"{"name": "@s/esm", "exports": {".": {"node": "./no.js", "browser": "./b.js"}, "./x/*": "./src/*.ts"}}"#,
        ),
        ("node_modules/@s/esm/b.js", "export const kind = 'browser'; export * from 'built';"),
        ("node_modules/@s/esm/src/y.ts", "export const y: number = 2;"),
        ("node_modules/built/package.json", r#"{"name": "built", "version": "2.0.3"}"#),
        (
            "node_modules/built/index.js",
            "Object.defineProperty(exports, '__esModule', { value: true }); exports.default = 'd'; this.z = 3;",
        ),
    ];
    let imports = "import run, { join } from 'cjs'; import { kind, z } from '@s/esm'; import { y } from '@s/esm/x/y';
        import built from 'built';";
    let repo = Repo::logging(imports, "[run(), join('a', 'b'), kind, y, z, built]", &files);
    assert_eq!(repo.logged(), r#"[[7,"inner",true],"a/b","browser",2,3,"d"]"#);
    assert_eq!(repo.entries()[0].warnings, [""; 0]);

    repo.write("rule/package.json", r#"{"dependencies": {"cjs": "1.2.0"}}"#);
    assert!(repo.error().contains("asks for cjs 1.2.0, but 1.4.0 is installed"));
    repo.write("rule/package.json", "{}");
    assert!(repo.entries()[0].warnings[0].contains("`cjs`, which is not among the dependencies"));
}

#[test]
fn workspace_packages_need_no_install() {
    let files = [
        ("package.json", r#"{"workspaces": ["./packages/*", "deep/**", "!packages/old"]}"#),
        ("packages/old/package.json", r#"{"name": "kit"}"#),
        ("packages/k/package.json", r#"{"name": "kit", "exports": "./src/kit.ts"}"#),
        (
            "packages/k/src/kit.ts",
            "import { lineAt } from '@wellactually/detector-sdk/v3'; export const line = lineAt('\\n', 1);",
        ),
        ("deep/er/p/package.json", r#"{"name": "@team/plain"}"#),
        ("deep/er/p/index.ts", "export const a = 'a';"),
        ("deep/er/p/sub.ts", "export const b = 'b';"),
    ];
    let imports = "import { line } from 'kit'; import { a } from '@team/plain'; import { b } from '@team/plain/sub';";
    assert_eq!(Repo::logging(imports, "[line, a, b]", &files).logged(), r#"[2,"a","b"]"#);
}

#[test]
fn principles_are_found_at_any_depth_but_not_in_installs_or_each_other() {
    let repo = Repo::new(&[
        ("a/b/deep-rule/principle.md", ADVICE),
        ("a/Bad Name/principle.md", ADVICE),
        ("a/no-advice/detector.ts", IMPORT),
        ("node_modules/linked/principle.md", ADVICE),
        (".hidden/secret-rule/principle.md", ADVICE),
        ("rule/fixtures/inner/principle.md", ADVICE),
    ]);
    let mut found: Vec<_> = repo.entries().into_iter().map(|entry| (entry.id, entry.loaded.is_ok())).collect();
    found.sort();
    let found: Vec<_> = found.iter().map(|(id, loaded)| (id.as_str(), *loaded)).collect();
    assert_eq!(found, [("Bad Name", false), ("deep-rule", true), ("no-advice", false), ("rule", true)]);
    assert_eq!(load(&[Source::Folder(repo.path("rule"))], None)[0].id, "rule");
    assert!(load(&[Source::Folder(Path::new("/no/such/folder").into())], None).is_empty());
}

#[test]
fn a_change_to_any_input_takes_effect_on_the_next_load() {
    let files = [
        ("package.json", r#"{"workspaces": ["packages/*"]}"#),
        ("packages/kit/package.json", r#"{"name": "kit", "exports": "./a.ts"}"#),
        ("packages/kit/a.ts", "export default 1;"),
        ("packages/kit/b.ts", "export default 3;"),
        ("rule/own.js", "export default 'js';"),
    ];
    let repo = Repo::logging("import kit from 'kit'; import own from './own';", "[kit, own]", &files);
    for (path, text, logged) in [
        ("packages/kit/a.ts", "export default 2;", r#"[2,"js"]"#),
        ("packages/kit/package.json", r#"{"name": "kit", "exports": "./b.ts"}"#, r#"[3,"js"]"#),
        ("rule/own.ts", "export default 'ts';", r#"[3,"ts"]"#),
        ("node_modules/kit/index.js", "export default 4;", r#"[4,"ts"]"#),
    ] {
        repo.settle();
        repo.write(path, text);
        assert_eq!(repo.logged(), logged);
    }
    repo.settle();
    repo.write("rule/principle.md", &ADVICE.replace("Title", "Other"));
    assert_eq!(repo.entries()[0].loaded.as_ref().unwrap().title, "Other");
    repo.settle();
    repo.write("packages/second/principle.md", ADVICE);
    assert_eq!(repo.entries().len(), 2);
}

#[test]
fn a_change_among_many_inputs_is_seen() {
    let names: Vec<_> = (0..200).map(|n| format!("rule-{n:03}/principle.md")).collect();
    let repo = Repo::new(&names.iter().map(|name| (name.as_str(), ADVICE)).collect::<Vec<_>>());
    for at in [0, 100, 199] {
        repo.settle();
        repo.write(&names[at], "# Changed\n");
        assert_eq!(repo.entries().remove(at + 1).loaded.unwrap().title, "Changed");
    }
}

#[test]
fn edits_in_quick_succession_are_all_seen() {
    let repo = Repo::logging("import n from './n';", "n", &[]);
    for n in 10..30 {
        repo.write("rule/n.ts", &format!("export default {n};"));
        assert_eq!(repo.logged(), n.to_string());
    }
}

#[test]
fn a_damaged_cache_is_rebuilt() {
    let repo = Repo::logging("", "1", &[]);
    repo.settle();
    let file = fs::read_dir(repo.cache().join("boards")).unwrap().next().unwrap().unwrap().path();
    let mut bytes = fs::read(&file).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle..].fill(0xff);
    for damaged in [&bytes[..], &bytes[..3], &[]] {
        fs::remove_file(&file).unwrap();
        fs::write(&file, damaged).unwrap();
        assert_eq!(repo.logged(), "1");
    }
}

#[test]
fn likely_slips_get_a_warning_that_names_the_cause() {
    for (code, cause) in [
        ("onWrite({ glob: ['*.ts'], detect() {} });", "unknown option `glob`"),
        ("onWrite({ when: ['a'], detect() {} });", "it needs @backseat/sdk/v1"),
        ("onWrite({ globs: ['src/'], detect() {} });", "write `src/**`"),
        ("onWrite({ *detect(event) {\nreturn event.written; } });", "detector.ts:3: what a generator returns is lost"),
        ("function* detect() { return [{ line: 1 }]; } onWrite({ detect });", "what a generator returns is lost"),
        (
            "import { existsSync } from 'node:fs';
             onWrite({ globs: [existsSync('tsconfig.json') ? '*.ts' : '*.js'], detect() {} });",
            "its top level looks at files",
        ),
    ] {
        let repo = Repo::new(&[("rule/detector.ts", &format!("{IMPORT}{code}"))]);
        // The second load finds the same code in an outdated cache.
        for _ in 0..2 {
            let warnings = repo.entries().remove(0).warnings;
            assert!(matches!(&warnings[..], [only] if only.contains(cause)), "{code}: {warnings:?}");
            repo.write("rule/principle.md", ADVICE);
        }
    }
    let sound = "onWrite({ *detect(e) { if (!e.text) return []; if (e.cwd) return; return yield* e.written.map((l) => { return [l]; }); } });";
    assert_eq!(Repo::new(&[("rule/detector.ts", &format!("{IMPORT}{sound}"))]).entries()[0].warnings, [""; 0]);
}

#[test]
fn package_json_may_name_a_level_and_retire_the_principle() {
    let entry = |manifest| Repo::new(&[("rule/package.json", manifest)]).entries().remove(0);
    let principle = entry(r#"{"retired": "Use another.", "backseat": {"level": "insist"}}"#).loaded.unwrap();
    assert_eq!((principle.default_level, principle.retired.as_deref()), (Some(Level::Insist), Some("Use another.")));
    let misspelled = entry(r#"{"backseat": {"level": "insists"}}"#);
    assert!(misspelled.warnings[0].contains("`insists`") && misspelled.loaded.unwrap().default_level.is_none());
}

#[test]
fn a_saved_principle_runs_without_its_files() {
    let repo = Repo::logging("import n from './n';", "n", &[("rule/n.ts", "export default 1;")]);
    let first = repo.entries().remove(0).loaded.unwrap();
    let saved = first.save();
    repo.write("rule/n.ts", "export default 2;");
    assert_ne!(repo.entries()[0].loaded.as_ref().unwrap().digest(), first.digest());

    let restored = Principle::restore(&saved).unwrap();
    assert_eq!(restored.digest(), first.digest());
    assert_eq!(logged_by(Arc::new(restored)), "1");
    assert!(Principle::restore(&saved[..saved.len() / 2]).is_none() && Principle::restore(&saved[1..]).is_none());
}

#[test]
fn a_load_waits_for_the_one_that_is_building() {
    let repo = Repo::logging("", "1", &[]);
    repo.settle();
    let only_file = |folder| fs::read_dir(repo.cache().join(folder)).unwrap().next().unwrap().unwrap().path();
    let (board, aside) = (only_file("boards"), repo.cache().join("aside"));
    fs::rename(&board, &aside).unwrap();
    let written = fs::metadata(&aside).unwrap().modified().unwrap();

    let lock = fs::File::open(only_file("locks")).unwrap();
    lock.lock().unwrap();
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| repo.logged());
        std::thread::sleep(std::time::Duration::from_millis(100));
        fs::rename(&aside, &board).unwrap();
        drop(lock);
        assert_eq!(waiting.join().unwrap(), "1");
    });
    assert_eq!(fs::metadata(&board).unwrap().modified().unwrap(), written, "it built the board too");
}
