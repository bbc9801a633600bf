import { expect, test } from "vitest";
import { command, detect } from "@backseat/sdk/v1/test";

test("flags the command", () => {
  expect(detect(command("{{example}}"))).toHaveLength(1);
});

test("flags it after another", () => {
  expect(detect(command("{{chained}}"))).toHaveLength(1);
});

test("leaves a mention of it alone", () => {
  expect(detect(command("{{mention}}"))).toEqual([]);
});
