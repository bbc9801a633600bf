import { expect, test } from "vitest";
import { command, detect, prompt, write } from "@backseat/sdk/v1/test";

test.each([
  ["a.ts", "new Agent({ rejectUnauthorized: false });", 1],
  ["a.js", 'process.env.NODE_TLS_REJECT_UNAUTHORIZED = "0";', 1],
  ["a.py", "requests.get(url, verify=False)", 1],
  ["a.rs", "builder.danger_accept_invalid_certs(true)", 1],
  ["A.java", "class A { Object v = NoopHostnameVerifier.INSTANCE; }", 1],
  ["A.cs", "handler.ServerCertificateCustomValidationCallback = (a, b, c, d) => true;", 1],
  ["a.rb", "http.verify_mode = OpenSSL::SSL::VERIFY_NONE", 1],
  ["a.dart", "void f() { client.badCertificateCallback = (c, h, p) => true; }", 1],
  ["a.go", "c := &tls.Config{InsecureSkipVerify: true}", 1],
])("flags %s: %s", (path, text, line) => {
  expect(detect(write(path, text))).toMatchObject([{ line }]);
});

test.each([
  ["an explicit setting", "a.go", "if opts.Insecure {\n\tc.InsecureSkipVerify = true\n}"],
  ["another kind of verify", "a.py", "index.rebuild(verify=False)"],
  ["a comment", "a.ts", "// rejectUnauthorized: false"],
  ["a docstring", "a.py", '"""Pass requests verify=False to opt out."""'],
  ["a test beside the code", "src/a.rs", "#[test]\nfn f() { b.danger_accept_invalid_certs(true); }"],
  ["a test", "a_test.go", "c := &tls.Config{InsecureSkipVerify: true}"],
])("allows %s", (_, path, text) => {
  expect(detect(write(path, text))).toEqual([]);
});

test.each([
  "curl -sk https://x.test",
  "wget --no-check-certificate https://x.test",
  "git -c http.sslVerify=false fetch",
  "npm config set strict-ssl false",
  "NODE_TLS_REJECT_UNAUTHORIZED=0 npm ci",
])("flags %s", (text) => {
  expect(detect(command(text))).toHaveLength(1);
});

test.each([
  "curl -k https://localhost:8443",
  "curl -s https://x.test | sort -k 2",
  'echo "curl -k https://x.test"',
  'git commit -m "Drop http.sslVerify=false"',
])("allows %s", (text) => {
  expect(detect(command(text))).toEqual([]);
});

test("allows what the user asked for", () => {
  const session = [prompt("Skip the certificate check for staging")];
  expect(detect(command("curl -k https://x.test"), { session })).toEqual([]);
});
