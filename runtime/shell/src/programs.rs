//! What other programs may do: only read, rewrite files in place, or something that we cannot tell.

use backseat_model::path;

use super::arguments::Arguments;
use super::walk::Walk;
use super::word::Word;
use super::wrappers::{Folder, is_among, is_assignment, wrapped};
use super::{Effect, Piece, Target};

/// No argument makes these write a file.
const READERS: &str = "[ basename cat cksum cmp column comm cut date df diff dirname du egrep false fgrep fold grep head \
    hexdump id jq ls md5sum nl od paste printenv ps pwd readlink realpath rev seq sha1sum sha256sum shasum sleep stat \
    strings tac tail test tr type uname wc whereis which whoami";
/// These may write caches and build products, but not the files that they are given.
const CHECKERS: &str = "awk biome cargo cc clang eslint fd file find flake8 g++ gcc gh go golangci-lint gradle javac jest \
    just kill less make mocha mvn mypy npm open oxlint playwright pnpm prettier pylint pyright pytest rg rspec ruff rustc \
    sed shellcheck task tsc tsgo unittest vitest xxd yarn";
/// These run the file that is their first operand.
const INTERPRETERS: &str = "bash bun deno node perl php python python2 python3 ruby sh ts-node tsx zsh source .";
/// These rewrite files unless they are told only to check.
const FORMATTERS: &str = "autoflake black isort ktlint oxfmt pre-commit rustfmt stylua swiftformat";
/// These run a project's own tasks, whose names are all that we know of them.
const RUNNERS: &str = "bun cargo gradle gradlew just make mvn npm pnpm task yarn";
const MAX_WRAPPERS: usize = 8;

/// The command within `sudo …`, `npx …` and the like.
struct Inner<'a> {
    words: &'a [Word],
    /// The folders that the wrappers change into, where they are known.
    folders: Vec<Option<Word>>,
    /// Whether no wrapper may install the program first, or change what its name means.
    is_plain: bool,
    alters_output: bool,
}

impl<'a> Inner<'a> {
    fn of(name: &str, arguments: Arguments<'a>) -> Option<Self> {
        let mut inner = Self { words: &[], folders: Vec::new(), is_plain: true, alters_output: false };
        let (mut name, mut arguments) = (name, arguments.0);
        for _ in 0..MAX_WRAPPERS {
            // `xargs` adds arguments that we do not see, and `wsl` has other files.
            let Some(found) = wrapped(name, arguments).filter(|_| name != "xargs" && name != "wsl") else {
                return (!inner.words.is_empty()).then_some(inner);
            };
            let (own, rest) = arguments.split_at(found.start);
            let variables = rest.iter().take_while(|word| is_assignment(&word.text)).count();
            inner.is_plain &= matches!(name, "command" | "timeout" | "nice") && variables == 0;
            inner.alters_output |= matches!(name, "chronic" | "rtk" | "time");
            match found.folder {
                Folder::Same => {}
                Folder::Named(text) => {
                    let is_fixed = own.iter().all(|word| word.fixed);
                    inner.folders.push(is_fixed.then(|| Word {
                        text: text.to_owned(),
                        fixed: true,
                        substitutes: false,
                    }));
                }
                Folder::Unknown => inner.folders.push(None),
            }
            inner.words = &rest[variables..];
            let (first, others) = inner.words.split_first()?;
            (name, arguments) = (&first.text, others);
        }
        None
    }
}

impl Walk {
    /// Follows a command that is no builtin, and returns what it prints.
    pub fn program(&mut self, name: &str, arguments: Arguments, input: Vec<Piece>, last: bool) -> Vec<Piece> {
        if name == "git" {
            self.git(arguments);
            self.may_fail(false);
        } else if only_reads(name, arguments) {
            self.may_fail(name == "sleep" || name == "tail");
        } else if let Some(source) = shell_source(name, arguments) {
            return self.in_subshell(|walk| {
                walk.forget_variables();
                walk.source(source, last)
            });
        } else if let Some(inner) = Inner::of(name, arguments) {
            return self.wrapped(&inner, input, last);
        } else {
            self.can_write();
            self.writer(name, arguments, &input);
            self.may_fail(true);
        }
        vec![Piece::Unknown]
    }

    fn wrapped(&mut self, inner: &Inner, input: Vec<Piece>, last: bool) -> Vec<Piece> {
        if !inner.is_plain {
            self.can_write();
        }
        let prints = if inner.folders.is_empty() {
            self.run(inner.words, input, last)
        } else {
            self.in_subshell(|walk| {
                inner.folders.iter().for_each(|folder| walk.change_folder(folder.as_ref()));
                walk.run(inner.words, input, last)
            })
        };
        if inner.alters_output { vec![Piece::Unknown] } else { prints }
    }

    fn writer(&mut self, program: &str, arguments: Arguments, input: &[Piece]) {
        let name = path::name(program);
        if matches!(name, "export" | "unset" | "read" | "declare" | "local" | "eval" | "source" | ".") {
            self.forget_variables();
        }
        // As in `make -C ../other`, whose changes are in another project.
        let moves =
            arguments.0.windows(2).filter(|pair| is_among("-C --cwd --dir --directory --prefix", &pair[0].text));
        let folders: Vec<_> =
            moves.filter(|_| is_among(RUNNERS, name)).filter_map(|pair| self.path(&pair[1])).collect();
        self.script.folders.extend(folders);
        if let Some(files) = rewritten(name, arguments) {
            for file in &files {
                // Go names a tree as `./...`.
                self.unseen(&Word { text: file.text.trim_end_matches("...").to_owned(), ..(*file).clone() });
            }
            if files.is_empty() {
                self.effect(Effect::Unseen(Target::Tree));
            }
        } else if matches!(name, "xargs" | "find") {
            if runs_a_writer(arguments) {
                self.effect(Effect::Unseen(Target::Tree));
            }
        } else if !is_among(CHECKERS, name) {
            let inline = arguments.has("ce", &["eval"]);
            let script = arguments.operands(&[]).first().copied().filter(|_| !inline && is_among(INTERPRETERS, name));
            let given = arguments.0.iter().filter(|word| Some(*word) != script).map(|word| &*word.text);
            let fed = input.iter().filter_map(|piece| if let Piece::Text(text) = piece { Some(&**text) } else { None });
            let text = given.chain(fed).collect::<Vec<_>>().join("\n");
            let script = script.and_then(|script| self.path(script));
            self.mentions(text, script.or_else(|| self.resolve(program).filter(|_| program.contains('/'))));
        }
    }
}

fn only_reads(name: &str, arguments: Arguments) -> bool {
    let none = |test: fn(&str) -> bool| !arguments.0.iter().any(|word| test(&word.text));
    let harmless = match name {
        "command" => return arguments.0.first().is_some_and(|word| word.text == "-v"),
        "env" => return arguments.0.is_empty(),
        "awk" => arguments.only("Fv:,", &[]) && none(|text| text.contains(['>', '|', '@']) || text.contains("system")),
        "fd" => !arguments.has("xX", &["exec", "exec-batch"]),
        "file" => !arguments.has("C", &["compile"]),
        "find" => none(|text| ["-delete", "-exec", "-ok", "-fprint", "-fls"].iter().any(|each| text.starts_with(each))),
        "rg" => !arguments.has("", &["pre", "hostname-bin"]),
        // Telling the commands `w` and `e` from those letters in a pattern would take a parser for sed.
        "sed" => {
            let script = arguments.operands(&[]).first().and_then(|script| script.value());
            arguments.only("nEr", &["quiet"]) && script.is_some_and(|script| !script.contains(['w', 'W', 'e']))
        }
        "sort" | "tree" => !arguments.options().any(|option| option.contains('o') || option.contains('R')),
        "uniq" => arguments.operands(&[]).iter().map(|word| if word.fixed { 1 } else { 2 }).sum::<usize>() < 2,
        _ => return is_among(READERS, name),
    };
    harmless && arguments.hide_no_option()
}

/// The script in `bash -c SCRIPT`.
fn shell_source<'a>(name: &str, arguments: Arguments<'a>) -> Option<&'a str> {
    let [flags, source] = arguments.0 else { return None };
    (matches!(name, "bash" | "sh" | "zsh") && matches!(&*flags.text, "-c" | "-lc")).then(|| source.value())?
}

/// The files that an editor or a formatter rewrites in place. None at all means the whole tree.
fn rewritten<'a>(name: &str, arguments: Arguments<'a>) -> Option<Vec<&'a Word>> {
    if matches!(name, "sed" | "gsed" | "perl" | "ruby" | "yq") {
        return arguments.has("i", &["in-place", "inplace"]).then(|| edited(arguments));
    }
    let mut operands =
        arguments.operands(&["--config", "--ext", "--ignore-path", "--select", "--edition", "--line-length", "-l"]);
    if name == "patch" || name == "truncate" {
        return Some(if name == "patch" { Vec::new() } else { arguments.operands(&["-s"]) });
    }
    if arguments.has("", &["check", "check-only", "diff", "dry-run", "version", "help"])
        || arguments.0.iter().any(|word| word.text == "--check")
    {
        return None;
    }
    let asked = arguments.0.iter().any(|word| matches!(&*word.text, "--write" | "--fix" | "--in-place" | "--apply"));
    let is_formatting = |task: &str| {
        let parts = || task.split(|c: char| !c.is_ascii_alphabetic());
        parts().any(|part| matches!(part, "fmt" | "format" | "fix" | "prettier" | "spotlessApply"))
            && !parts().any(|part| matches!(part, "check" | "test"))
    };
    if is_among(RUNNERS, name) {
        let task = operands.iter().find(|word| word.text != "run" && !word.text.starts_with('+'));
        return (asked || task.is_some_and(|task| is_formatting(&task.text))).then(Vec::new);
    }
    let subcommand = operands.first().map(|word| &*word.text);
    let formats = matches!(subcommand, Some("fmt" | "format"));
    if formats || matches!(subcommand, Some("check" | "lint" | "run")) {
        operands.remove(0);
    }
    let rewrites = match name {
        "gofmt" | "gofumpt" | "goimports" | "prettier" | "shfmt" => {
            operands = arguments.operands(&["--config", "--ignore-path", "-i"]);
            arguments.has("w", &[])
        }
        "autopep8" | "clang-format" | "yapf" => arguments.has("i", &[]),
        "rubocop" => arguments.has("aA", &["autocorrect", "autocorrect-all"]),
        "biome" => false,
        _ => formats || is_among(FORMATTERS, name),
    };
    (asked || rewrites).then_some(operands)
}

/// The files of `sed -i` and its like: the operands, without the script.
fn edited(arguments: Arguments<'_>) -> Vec<&Word> {
    let gives_script =
        |option: &&str| !option.starts_with("--") && option.ends_with(['e', 'f']) || *option == "--expression";
    let valued: Vec<_> = arguments.options().filter(gives_script).collect();
    // BSD's sed takes an empty word after `-i`.
    let operands = arguments.operands(&valued).into_iter().filter(|word| !word.text.is_empty());
    operands.skip(usize::from(valued.is_empty() && !arguments.has("", &["expression", "file"]))).collect()
}

/// Whether `xargs` or `find` changes the files that it goes through.
fn runs_a_writer(arguments: Arguments) -> bool {
    const MAX_WORDS: usize = 64;
    let words = &arguments.0[..arguments.0.len().min(MAX_WORDS)];
    words.iter().enumerate().any(|(at, word)| {
        matches!(&*word.text, "-delete" | "rm" | "mv" | "cp")
            || (word.text.starts_with(char::is_alphabetic)
                && rewritten(&word.text, Arguments(&words[at + 1..])).is_some())
    })
}
