//! The programs that only run another one: `sudo`, `xargs`, package runners and proxies.

/// One way to run another program.
struct Wrapper {
    /// Its names, with spaces between them.
    names: &'static str,
    /// If there are any, one of these words must come before the command.
    verbs: &'static str,
    /// Its options that take the next word as their value.
    valued: &'static str,
    /// How many operands of its own come before the command.
    operands: usize,
}

const fn wrapper(names: &'static str, verbs: &'static str, valued: &'static str, operands: usize) -> Wrapper {
    Wrapper { names, verbs, valued, operands }
}

const NODE_OPTIONS: &str = "-p --package -C --dir --cwd --prefix -F --filter --workspace --registry --reporter";
const UV_OPTIONS: &str = "-p --python -w --with --with-editable --with-requirements --from --extra --group --only-group \
    --no-group --package --project --directory --env-file --index --index-url --spec";

const WRAPPERS: &[Wrapper] = &[
    wrapper("builtin chronic command cross-env nohup setsid unbuffer winpty", "", "", 0),
    wrapper("caffeinate", "", "-t -w", 0),
    wrapper("doas sudo", "", "-u -g -C -D -h -p -R -T -U --user --group --chdir", 0),
    wrapper("env", "", "-u -C --unset --chdir", 0),
    wrapper("exec", "", "-a", 0),
    wrapper("ionice nice", "", "-n -c", 0),
    wrapper("stdbuf", "", "-i -o -e", 0),
    wrapper("time", "", "-f -o", 0),
    wrapper("gtimeout timeout", "", "-s -k --signal --kill-after", 1),
    wrapper("xargs", "", "-I -J -n -P -L -d -E -s -a --max-args --max-procs --delimiter", 0),
    wrapper("wsl", "", "-d -u --distribution --user --cd", 0),
    wrapper("xvfb-run", "", "-n -s -f -e", 0),
    wrapper("bunx npx pnpx", "", NODE_OPTIONS, 0),
    wrapper("npm", "exec x", "-p --package --prefix -w --workspace", 0),
    wrapper("bun pnpm yarn", "exec dlx x", NODE_OPTIONS, 0),
    wrapper("dotenv", "", "-e -v -c -f", 0),
    wrapper("uvx", "", UV_OPTIONS, 0),
    wrapper("hatch pdm pipenv pipx poetry rye uv", "run", UV_OPTIONS, 0),
    wrapper("conda mamba micromamba", "run", "-n --name -p --prefix --cwd", 0),
    wrapper("python py pypy", "-m", "-W -X", 0),
    wrapper("coverage", "run", "--source --rcfile --include --omit", 0),
    wrapper("asdf bundle pyenv rbenv", "exec", "", 0),
    wrapper("direnv", "exec", "", 1),
    wrapper("rustup", "run", "", 1),
    wrapper("rtk", "err proxy summary test", "", 0),
    wrapper("rtk", "", "", 0),
];

/// With one of these verbs, these run what follows `--`.
const AFTER_DASHES: &[(&str, &str)] = &[("devbox doppler dotenvx infisical op", "run"), ("aws-vault mise", "exec x")];
/// `pnpm`, `yarn` and `bun` run a package's program by its name alone. Only a well-known name tells it from a script.
const PACKAGE_PROGRAMS: &str = "biome cypress drizzle-kit eslint jest knex mocha next nx oxlint playwright prettier prisma \
    sequelize stylelint supabase tsc tsgo tsx turbo typeorm vite vitest vue-tsc wrangler";
/// The options whose value is the folder in which the command runs.
const FOLDER_OPTIONS: &str = "-C --cd --chdir --cwd --dir --directory";
/// The options that choose packages, each with a folder of its own.
const PACKAGE_OPTIONS: &str = "-F --filter --recursive --workspace --workspaces";

/// Where a wrapper runs its command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Folder<'a> {
    Same,
    Named(&'a str),
    Unknown,
}

/// The command within a wrapper's arguments.
pub(crate) struct Wrapped<'a> {
    /// The index of its first word, which may be a `NAME=value`.
    pub start: usize,
    pub folder: Folder<'a>,
}

/// Whether `name` is one of the words of `list`.
pub(crate) fn is_among(list: &str, name: &str) -> bool {
    !name.is_empty() && list.as_bytes().split(|byte| *byte == b' ').any(|each| each == name.as_bytes())
}

/// Whether a word is `NAME=value`.
pub(crate) fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        let name = name.trim_end_matches('+');
        !name.is_empty() && name.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_')
    })
}

/// The command that the program `name` runs, if that is all it does.
pub(crate) fn wrapped<'a>(name: &str, arguments: &'a [impl AsRef<str>]) -> Option<Wrapped<'a>> {
    // Such as `python3.12`.
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let first = arguments.first()?.as_ref();
    let found = if name == "command" && matches!(first, "-v" | "-V") {
        None
    } else if AFTER_DASHES.iter().any(|(names, verbs)| is_among(names, name) && is_among(verbs, first)) {
        let dashes = arguments.iter().position(|word| word.as_ref() == "--")?;
        Some(Wrapped { start: dashes + 1, folder: Folder::Same })
    } else {
        let mut fitting = WRAPPERS.iter().filter(|wrapper| is_among(wrapper.names, name));
        fitting.find_map(|wrapper| wrapper.command(name, arguments)).or_else(|| package_program(name, arguments))
    };
    found.filter(|wrapped| wrapped.start < arguments.len())
}

fn package_program<'a>(name: &str, arguments: &'a [impl AsRef<str>]) -> Option<Wrapped<'a>> {
    if !matches!(name, "bun" | "pnpm" | "yarn") {
        return None;
    }
    let wrapped = wrapper("", "", NODE_OPTIONS, 0).command(name, arguments)?;
    is_among(PACKAGE_PROGRAMS, arguments[wrapped.start].as_ref()).then_some(wrapped)
}

impl Wrapper {
    fn command<'a>(&self, name: &str, arguments: &'a [impl AsRef<str>]) -> Option<Wrapped<'a>> {
        let (mut needs_verb, mut operands) = (!self.verbs.is_empty(), self.operands);
        let mut folder = Folder::Same;
        let mut words = arguments.iter().map(AsRef::as_ref).enumerate();
        while let Some((at, word)) = words.next() {
            if needs_verb && is_among(self.verbs, word) {
                needs_verb = false;
            } else if word.starts_with('-') {
                let (option, attached) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
                let value = if is_among(self.valued, word) { Some(words.next()?.1) } else { attached };
                if is_among(PACKAGE_OPTIONS, option) || matches!((name, option), ("pnpm", "-r") | ("npm", "-w")) {
                    folder = Folder::Unknown;
                } else if is_among(FOLDER_OPTIONS, option) && name != "sudo" && name != "doas" {
                    folder = value.map_or(Folder::Unknown, Folder::Named);
                }
            } else if needs_verb {
                return None;
            } else if operands > 0 {
                operands -= 1;
            } else {
                return Some(Wrapped { start: at, folder });
            }
        }
        None
    }
}
