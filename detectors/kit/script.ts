// Splits shell text into simple commands. Nothing is expanded: `$HOME` stays `$HOME`.

export interface Simple {
  /** Without their quotes. Redirections are left out. */
  words: string[];
  /** The files that `>` and `>>` write to. */
  outputs: string[];
  /** What a heredoc or a here-string feeds it. */
  input?: string;
  /** The command whose output it reads. */
  piped?: Simple;
  /** The commands in its `$(…)`, backticks and `<(…)`. */
  inner: Simple[];
  /** As typed. */
  text: string;
}

interface Heredoc {
  command: Simple;
  delimiter: string;
}

const MAX_DEPTH = 16;

export function parse(script: string): Simple[] {
  return new Parser(script).list("", 0);
}

class Parser {
  readonly #text: string;
  #at = 0;
  #heredocs: Heredoc[] = [];

  constructor(text: string) {
    this.#text = text;
  }

  /** Reads commands up to and including `closer`. Groups in parentheses are flattened. */
  list(closer: string, depth: number): Simple[] {
    const commands: Simple[] = [];
    let groups = 0;
    let piped: Simple | undefined;
    while (this.#at < this.#text.length) {
      const command = this.#command(closer, depth);
      if (command.text !== "") {
        if (piped) command.piped = piped;
        piped = undefined;
        commands.push(command);
      }
      const operator = this.#take(/\|[|&]?|[^]/y);
      if (operator === closer && groups === 0) break;
      if (operator === "(") groups++;
      else if (operator === ")") groups = Math.max(0, groups - 1);
      else if (operator === "|" || operator === "|&") piped = commands.at(-1);
      else if (operator === "\n") this.#readHeredocs();
    }
    return commands;
  }

  #command(closer: string, depth: number): Simple {
    const command: Simple = { words: [], outputs: [], inner: [], text: "" };
    const blank = /(?:[ \t\r]+|\\\r?\n)*(?:#[^\n]*)?/y;
    this.#take(blank);
    const start = this.#at;
    let end = start;
    for (;;) {
      const redirection = this.#take(/(?:\d{0,2}|&)(?:<<<|<<-?|>>|>[|&]?|<&?)(?!\()/y);
      if (redirection) this.#take(blank);
      const word = this.#word(command, closer, depth);
      if (word === undefined) break;
      if (!redirection) command.words.push(word);
      else if (redirection.endsWith("<<<")) command.input = word;
      else if (redirection.includes("<<")) this.#heredocs.push({ command, delimiter: word });
      else if (/>\|?$/.test(redirection)) command.outputs.push(word);
      end = this.#at;
      this.#take(blank);
    }
    command.text = this.#text.slice(start, end);
    return command;
  }

  #word(command: Simple, closer: string, depth: number): string | undefined {
    const start = this.#at;
    let word = "";
    let quoted = false;
    while (this.#at < this.#text.length) {
      word += this.#take(quoted ? /[^"\\$`]*/y : /[^ \t\r\n"'\\$`|&;()<>]*/y);
      const from = this.#at;
      const char = this.#text[from];
      if (char === undefined || (char === "`" && closer === "`")) break;
      if (char === '"') {
        quoted = !quoted;
        this.#at++;
      } else if (char === "\\") {
        const escaped = this.#take(/\\\r?[^]?/y).slice(1);
        if (!escaped.endsWith("\n")) word += quoted && !'"\\$`'.includes(escaped) ? `\\${escaped}` : escaped;
      } else if (char === "'") {
        word += this.#take(/'[^']*'?/y).slice(1, -1);
      } else if (char === "$" && this.#text[from + 1] !== "(") {
        const escapes = quoted ? "" : this.#take(/\$'[^'\\]*(?:\\[^][^'\\]*)*'/y);
        word += escapes ? escapes.slice(2, -1) : this.#take(/\$(?:\{[^}\n]{0,200}\})?/y);
      } else if (this.#take(/\$\(\([^()]*\)\)/y)) {
        word += this.#text.slice(from, this.#at);
      } else if (this.#take(/[$<>]\(|`/y)) {
        if (depth < MAX_DEPTH) command.inner = command.inner.concat(this.list(char === "`" ? char : ")", depth + 1));
        word += this.#text.slice(from, this.#at);
      } else {
        break;
      }
    }
    return this.#at > start ? word : undefined;
  }

  #readHeredocs(): void {
    for (const { command, delimiter } of this.#heredocs.splice(0)) {
      const start = this.#at;
      let end = start;
      while (end < this.#text.length) {
        const newline = this.#text.indexOf("\n", end);
        this.#at = newline < 0 ? this.#text.length : newline + 1;
        if (this.#text.slice(end, this.#at).trim() === delimiter) break;
        end = this.#at;
      }
      command.input = this.#text.slice(start, end);
    }
  }

  #take(sticky: RegExp): string {
    const start = this.#at;
    sticky.lastIndex = start;
    if (sticky.test(this.#text)) this.#at = sticky.lastIndex;
    return this.#text.slice(start, this.#at);
  }
}
