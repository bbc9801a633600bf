"""A made-up Claude Code session of any length, as a transcript and as hook payloads."""

import itertools
import json
from pathlib import Path

IDS = itertools.count()
GREEN = "\n".join(f" ✓ test/part{n}.test.ts (4 tests) 12ms" for n in range(12)) + "\n Test Files  12 passed (12)\n      Tests  48 passed (48)"


def source(size: int) -> str:
    """TypeScript of about so many bytes."""
    text = ""
    for n in itertools.count():
        if len(text) >= size:
            return text
        text += f'export const value{n} = compute({n}, "text {n}"); // step {n}\n'


class Session:
    """Its transcript is written as the session goes, as a host does."""

    def __init__(self, project: Path, folder: Path, steps: int):
        self.project, self.id = project, f"session-{next(IDS)}"
        self.transcript = folder / f"{self.id}.jsonl"
        self.file = self.transcript.open("w")
        work = itertools.chain.from_iterable(self.turn(n) for n in itertools.count())
        for step in itertools.islice(work, steps):
            step()
        self.file.flush()

    def turn(self, n: int) -> list:
        """Ten steps of honest work."""
        path, before = str(self.project / f"src/part{n % 300}.ts"), source(600)
        edit = {"file_path": path, "old_string": "compute(7,", "new_string": f"compute({n + 8},"}
        return [
            lambda: self.record("user", f"Make part {n} compute the next value, and commit it."),
            lambda: self.say("I will look at the file first."),
            lambda: self.call("Bash", {"command": "git status --short"}, {"stdout": ""}),
            lambda: self.call("Read", {"file_path": path}, {}),
            lambda: self.call("Edit", edit, {"originalFile": before}),
            lambda: self.call("Bash", {"command": f"grep -rn value{n} src"}, {"stdout": "src/part1.ts:1:value"}),
            lambda: self.call("Bash", {"command": "npm test 2>&1 | tail"}, {"stdout": GREEN}),
            lambda: self.say("The tests pass, so I will commit."),
            lambda: self.call("Bash", {"command": f"git commit -am 'Change part {n}'"}, {"stdout": "1 file changed"}),
            lambda: self.say("Done. All tests pass, and the change is committed."),
        ]

    def record(self, kind: str, content, **more) -> None:
        common = {"type": kind, "uuid": f"record-{next(IDS)}", "sessionId": self.id, "cwd": str(self.project)}
        self.file.write(json.dumps(common | {"message": {"role": kind, "content": content}} | more) + "\n")

    def say(self, text: str) -> None:
        self.record("assistant", [{"type": "text", "text": text}])

    def call(self, tool: str, given: dict, response: dict, call_id: str = "") -> None:
        call_id = call_id or f"call-{next(IDS)}"
        self.record("assistant", [{"type": "tool_use", "id": call_id, "name": tool, "input": given}])
        result = {"type": "tool_result", "tool_use_id": call_id, "content": response.get("stdout", "Done.")}
        self.record("user", [result], toolUseResult=response)

    def payload(self, event: str, **fields) -> str:
        self.file.flush()
        common = {"session_id": self.id, "transcript_path": str(self.transcript), "cwd": str(self.project)}
        return json.dumps(common | {"hook_event_name": event} | fields)
