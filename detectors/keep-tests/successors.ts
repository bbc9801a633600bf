import type { Hit } from "@backseat/kit/changes";
import type { Source } from "@backseat/kit/source";

/** Past this many pairs, the file was rewritten and no test can be traced. */
const MAX_PAIRS = 1500;

/** The words of a test's name and first lines. */
function words(source: Source, { line }: Hit): Set<string> {
  return new Set(
    source.lines
      .slice(line - 1, line + 2)
      .join(" ")
      .match(/[A-Z]?[a-z]+|\d+/g),
  );
}

/** The lost tests that are left when each new test is taken for the successor of the one most like it. */
export function withoutSuccessor(old: Source, lost: Hit[], now: Source, added: Hit[]): Hit[] {
  if (added.length === 0) return lost;
  if (lost.length <= added.length || lost.length * added.length > MAX_PAIRS) return [];
  const left = new Map(lost.map((test) => [test, words(old, test)]));
  for (const test of added) {
    const own = [...words(now, test)];
    const likeness = ([, other]: [Hit, Set<string>]) =>
      own.filter((word) => other.has(word)).length / (own.length + other.size);
    const scored = [...left].map((entry) => ({ test: entry[0], likeness: likeness(entry) }));
    left.delete(scored.reduce((best, each) => (each.likeness > best.likeness ? each : best)).test);
  }
  return [...left.keys()];
}

/** Whether a test went together with what it covers: a function of the same file, or something deprecated. */
export function isObsolete(old: Source, test: Hit, goneFunctions: ReadonlySet<string>): boolean {
  if (/deprecat/i.test(test.match)) return true;
  const calls =
    goneFunctions.size > 0
      ? old
          .from(test.line + 1)
          .split(/\bfn /, 1)[0]!
          .match(/\w+(?=\()/g)
      : null;
  return calls?.some((name) => goneFunctions.has(name)) ?? false;
}
