// The test library is the same in every version.

export * from "../v5/test.js";
