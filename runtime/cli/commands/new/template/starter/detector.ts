import { findWord, onWrite } from "@backseat/sdk/v1";

// There are also onRead, onDelete, onPrompt, onCommand, onOutput, onTool and onStop.
onWrite({
  globs: ["*.{js,ts,py,rs,go}", "!**/.backseat/**"],
  when: ["FIXME"],
  *detect(event) {
    // `written` holds the lines that were just added or changed; `lines` is the whole file.
    for (const { line, text } of event.written) {
      if (findWord(text, "FIXME") >= 0) yield { line, match: "FIXME" };
    }
  },
});
