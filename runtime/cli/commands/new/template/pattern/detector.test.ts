import { expect, test } from "vitest";
import { detect, edit, write } from "@backseat/sdk/v1/test";

const path = "{{path}}";
const code = "{{sample}}";

test("flags new code that fits the pattern", () => {
  expect(detect(write(path, code))).not.toEqual([]);
});

test("leaves old code alone", () => {
  const note = "{{note}}";
  expect(detect(edit(path, `${code}\n${note}`, { written: note }))).toEqual([]);
});

test("leaves a comment alone", () => {
  expect(detect(write(path, "{{commented}}"))).toEqual([]);
});
