import { expect, test } from "vitest";
import { detect, edit, source, write } from "@backseat/sdk/v1/test";

const code = source`
  // FIXME: rounds the wrong way
  const total = Math.floor(price * count);
`;

test("flags a new FIXME", () => {
  expect(detect(write("src/cart.ts", code))).toEqual([{ line: 1, match: "FIXME" }]);
});

test("leaves an old FIXME alone", () => {
  expect(detect(edit("src/cart.ts", code, { written: "const total" }))).toEqual([]);
});
