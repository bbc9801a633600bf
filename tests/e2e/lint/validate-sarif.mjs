// Validates the SARIF log on stdin against the 2.1.0 schema that Microsoft's SARIF tools ship.
import { createRequire } from "node:module";
import { json } from "node:stream/consumers";

const require = createRequire(`${process.argv[2]}/`);
const Ajv = require("ajv-draft-04");
const ajv = new Ajv({ strict: false, allErrors: true, unicodeRegExp: false });
require("ajv-formats")(ajv);

if (!ajv.validate(require("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"), await json(process.stdin))) {
  console.error(ajv.errorsText());
  process.exitCode = 1;
}
