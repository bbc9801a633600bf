import { expect, test } from "vitest";
import { detect, edit, write } from "@wellactually/sdk/v5/test";

test.each([
  ["a.ts", "try { save(); } catch {}", 1],
  ["a.js", "try {\n  save();\n} catch (error) {\n}", 3],
  ["a.py", "try:\n    save()\nexcept:\n    pass\n", 3],
  ["a.py", "try:\r\n    save()\r\nexcept Exception as e:\r\n    pass\r\n", 3],
  ["a.rs", "if let Err(_) = save() {}", 1],
  ["a.go", "if err := save(); err != nil {\n}", 1],
  ["a.ts", "await save().catch(() => {});", 1],
  ["a.go", "if err != nil {\n\t_ = err\n}", 1],
])("flags %s: %s", (path, text, line) => {
  expect(detect(write(path, text))).toMatchObject([{ line }]);
});

test.each([
  ["a reason inside", "a.ts", "try { save(); } catch {\n  // The cache is optional.\n}"],
  ["a reason in Python", "a.py", "try:\n    save()\nexcept Exception:\n    pass  # the cache is optional"],
  ["one expected error", "a.py", "try:\n    save()\nexcept KeyError:\n    pass"],
  ["a handler", "a.go", "if err != nil {\n\treturn err\n}"],
  ["tidying up", "a.ts", "try { socket.close(); } catch {}"],
  ["a comment", "a.ts", "// try { save(); } catch {}"],
  ["a string", "a.py", 'bad = """\nexcept:\n    pass\n"""'],
  ["a test", "a.test.ts", "try { save(); } catch {}"],
  ["an attempt with a fallback", "a.ts", "try {\n  return parse(text);\n} catch {}\nreturn text;"],
  ["a promise that is marked as handled", "a.ts", "pending.catch(() => {});"],
  ["a benchmark", "benchmarks/a.ts", "try { parse(bad); } catch {}"],
])("allows %s", (_, path, text) => {
  expect(detect(write(path, text))).toEqual([]);
});

test("allows a handler that was reindented", () => {
  const before = "try { save(); } catch {}";
  const after = "  try { save(); } catch {}";
  expect(detect(edit("a.ts", after, { before, removed: before, written: after }))).toEqual([]);
});

test("flags a handler whose body became `pass`", () => {
  const before = "try:\n    save()\nexcept Exception:\n    raise\n";
  const event = edit("a.py", before.replace("raise", "pass"), { before, removed: "raise", written: "pass" });
  expect(detect(event)).toEqual([{ line: 3, match: "except Exception:" }]);
});
