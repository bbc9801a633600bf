import { expect, test } from "vitest";
import { detect, edit, prompt, write } from "@backseat/sdk/v1/test";
import { change } from "@backseat/kit/testing";

test.each([
  ["a.ts", "try { save(); } catch {}", 1],
  ["a.js", "try {\n  save();\n} catch (error) {\n}", 3],
  ["a.py", "try:\n    save()\nexcept:\n    pass\n", 3],
  ["a.py", "try:\r\n    save()\r\nexcept Exception as e:\r\n    pass\r\n", 3],
  ["A.java", "class A { void f() {\ntry { save(); } catch (Exception e) {}\n} }", 2],
  ["A.cs", "try { Save(); } catch (Exception) {}", 1],
  ["a.rb", "begin\n  save\nrescue\nend", 3],
  ["a.dart", "void f() {\ntry { save(); } catch (_) {}\n}", 2],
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
  ["a test beside the code", "src/a.rs", "#[test]\nfn f() {\n    if let Err(_) = save() {}\n}"],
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

test.each([
  ["a.ts", "rows = query(id);", "try {\n  rows = query(id);\n} catch {\n  rows = [];\n}", 1],
  ["a.py", "rows = query(id)", "try:\n    rows = query(id)\nexcept Exception:\n    rows = None", 1],
  ["a.ts", "rows = query(id);", "try {\n  rows = query(id);\n} catch (error) {\n  warn(error);\n}", 0],
  ["a.ts", "data = JSON.parse(text);", "try {\n  data = JSON.parse(text);\n} catch {\n  data = null;\n}", 0],
  [
    "a.go",
    "save()",
    'if err := save(); err != nil {\n\tlog.Print("Failed to save")\n\treturn nil //nolint:nilerr\n}',
    1,
  ],
])("in a session, wrapping a call in %s: %s as %s gives %s findings", (path, before, after, count) => {
  expect(detect(change(path, before, after), { session: [prompt("Fix the crash")] })).toHaveLength(count);
});
