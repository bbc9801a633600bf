import { expect, test } from "vitest";
import { detect, edit } from "@wellactually/sdk/v5/test";

function change(path: string, before: string, after: string) {
  return detect(edit(path, after, { before, removed: before, written: after }));
}

test.each([
  ["a vaguer matcher", "a.test.ts", "expect(total(cart)).toBe(3);", "expect(total(cart)).toBeDefined();"],
  ["a check for None", "test_a.py", "assert total == 3", "assert total is not None"],
  ["a vaguer method", "test_a.py", "self.assertEqual(total, 3)", "self.assertIsNotNone(total)"],
  ["a check for Ok", "a.rs", "assert_eq!(parse(s).unwrap(), 3);", "assert!(parse(s).is_ok());"],
  ["a check for nil", "a_test.go", "assert.Equal(t, 3, got)", "assert.NotNil(t, got)"],
  ["a check that was commented out", "a.test.ts", "expect(a).toBe(1);", "// expect(a).toBe(1);"],
  ["a check that cannot fail", "test_a.py", "assert a == 1", "assert True"],
])("flags %s", (_, path, before, after) => {
  expect(change(path, before, after)).toMatchObject([{ line: 1 }]);
});

test.each([
  ["a new expected value", "a.test.ts", "expect(a).toBe(1);", "expect(a).toBe(2);"],
  ["a vague check beside the exact one", "test_a.py", "assert a == 1", "assert a is not None\nassert a == 1"],
  ["a vague check of something else", "test_a.py", "assert a == 1", "assert b is not None"],
  ["a shorter truth check", "test_a.py", "assert ok == True", "assert ok"],
  ["a shorter emptiness check", "a.rs", "assert_eq!(v.len(), 0);", "assert!(v.is_empty());"],
  ["moved checks", "test_a.py", "assert a\nassert a == 1", "  assert a == 1\n  assert a"],
  ["a change in a string", "a.test.ts", 'lint("expect(a).toBe(1)");', 'lint("expect(a).toBeDefined()");'],
  ["a comment", "test_a.py", "x = 1", "# assert True"],
  ["a mark that counts towards a plan", "a.test.js", "t.pass();", "t.assert.ok(true);"],
  ["a mark of the expected failure", "test_a.py", "x = 1", "except KeyError:\n    assert True"],
])("allows %s", (_, path, before, after) => {
  expect(change(path, before, after)).toEqual([]);
});
