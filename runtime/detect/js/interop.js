// Where ES modules and CommonJS meet. Linked only into scripts that have both.

/** @import { Exports } from "./types.js" */

/**
 * What an `import` sees of a CommonJS module.
 *
 * @param {Exports} exports
 */
export function toModule(exports) {
  /** @type {Exports} */
  const module = Object(exports)["__esModule"] ? {} : { default: exports };
  return forward(module, exports, "__esModule");
}

/**
 * What a `require` sees of an ES module.
 *
 * @param {Exports} exports
 */
export function toCommonJs(exports) {
  return Object.defineProperty(exports, "__esModule", { value: true });
}

/**
 * Makes `target` show each property of `source` that it lacks, but for one.
 *
 * @param {Exports} target
 * @param {Exports} source
 * @param {string} except
 */
export function forward(target, source, except) {
  if (Object(source) !== source) return target;
  for (const key of Object.getOwnPropertyNames(source)) {
    if (key === except || Object.hasOwn(target, key)) continue;
    const { enumerable } = Object.getOwnPropertyDescriptor(source, key) ?? {};
    Object.defineProperty(target, key, { enumerable, get: () => source[key] });
  }
  return target;
}
