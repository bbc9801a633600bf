//! The plugins in a stand-in for their hosts, for what a headless run cannot show.

use crate::install;
use crate::support::{Run, Sandbox};

/// Runs `test` with each plugin's handlers in `pi` and `opencode`, and the messages that they send in `sent`. In our
/// place on `PATH` stands a shell script, or nothing.
fn play(program: Option<&str>, test: &str) -> String {
    let sandbox = Sandbox::new();
    for host in ["pi", "opencode"] {
        install::run(&sandbox, &["install", host]).exits(0);
    }
    if let Some(body) = program {
        sandbox.script("fake/backseat", body);
    }
    sandbox.write("package.json", r#"{ "type": "module" }"#);
    let hosts = "
        import extension from './.pi/extensions/backseat.js';
        import backseat from './.opencode/plugins/backseat.js';
        const [pi, ui, sent] = [{}, {}, []];
        const sessionManager = { getSessionId: () => 's', getSessionFile() {}, getLeafId: () => null };
        extension({
          on: (name, handler) => (pi[name] = (event) => handler(event, { cwd: '/', sessionManager, ui })),
          sendMessage: (message) => sent.push(message.content),
        });
        const session = { promptAsync: async ({ body }) => sent.push(body.parts[0].text) };
        const opencode = await backseat.server({ client: { session }, directory: '/' });";
    let mut node = sandbox.program(which::which("node").unwrap());
    node.arg(sandbox.write("test.js", format!("{hosts}\n{test}"))).env("PATH", sandbox.project.join("fake"));
    Run::of(&mut node, "").exits(0).stdout
}

#[test]
#[ignore = "needs Node"]
fn a_missing_or_broken_program_refuses_nothing() {
    let test = "
        const input = { command: 'x'.repeat(1e6) };
        const answers = [await pi.tool_call({ input }), await opencode['tool.execute.before']({}, { args: input })];
        console.log(JSON.stringify(answers));";
    for program in [None, Some("exit 2"), Some("echo '{'"), Some("echo null"), Some("kill -9 $$")] {
        assert_eq!(play(program, test), "[null,null]\n", "{program:?}");
    }
}

#[test]
#[ignore = "needs Node"]
fn only_a_turn_that_ended_by_itself_is_held() {
    let test = "
        const event = (type) => opencode.event({ event: { type, properties: { sessionID: 's' } } });
        for (const stopReason of ['aborted', 'stop']) {
          await pi.agent_end({ messages: [{ stopReason }] });
          await opencode['chat.message']({ sessionID: 's' }, { message: {}, parts: [{ type: 'text', text: 'Go' }] });
          if (stopReason === 'aborted') await event('session.error');
          await event('session.idle');
          await event('session.idle');
          console.log(sent.length);
        }";
    assert_eq!(play(Some(r#"read -r payload; echo '{"hold":"Not yet"}'"#), test), "0\n2\n");
}

#[test]
#[ignore = "needs Node"]
fn the_final_message_reaches_the_hook() {
    let test = "
        await pi.agent_end({ messages: [{ stopReason: 'stop', content: [{ type: 'text', text: 'Done.' }] }] });
        await opencode['chat.message']({ sessionID: 's' }, { message: {}, parts: [{ type: 'text', text: 'Go' }] });
        await opencode['experimental.text.complete']({ sessionID: 's' }, { text: 'Done.' });
        await opencode.event({ event: { type: 'session.idle', properties: { sessionID: 's' } } });
        console.log(sent.length);";
    let program = r#"read -r payload; case $payload in *'_message":"Done."'*) echo '{"hold":"No"}';; esac"#;
    assert_eq!(play(Some(program), test), "2\n");
}

#[test]
#[ignore = "needs Node"]
fn pi_runs_a_call_only_if_the_user_agrees() {
    let test = "
        for (const answer of [true, false]) {
          ui.confirm = async () => answer;
          console.log((await pi.tool_call({}))?.block);
        }";
    assert_eq!(play(Some(r#"read -r payload; echo '{"ask":"May it?"}'"#), test), "undefined\ntrue\n");
}

#[test]
#[ignore = "needs Node"]
fn advice_comes_before_an_mcp_result_whose_end_opencode_may_cut() {
    let test = "
        const result = { content: [{ type: 'text', text: 'rows' }] };
        await opencode['tool.execute.after']({ sessionID: 's' }, result);
        console.log(result.content[0].text);";
    assert_eq!(play(Some(r#"read -r payload; echo '{"advice":"Mind"}'"#), test), "Mind\n");
}
