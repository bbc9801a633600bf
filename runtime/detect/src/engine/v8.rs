//! One V8 isolate. `deno_core`'s own context holds the ops and runs no script; each run gets a bare context.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use deno_core::v8::script_compiler::{self, CompileOptions, NoCacheReason, Source};
use deno_core::{JsRuntime, RuntimeOptions, op2, v8};

use crate::build::Prelude;
use crate::engine::supervisor::Watch;
use crate::engine::{HIDDEN_GLOBALS, Isolate, ScriptCall};
use crate::script::{SCRIPT_NAME, Script};
use crate::{FailureKind, ops};

const MIB: usize = 1024 * 1024;
/// V8 has one heap for all realms, so a run's own limit is soft: it fails when the heap reaches this.
const HEAP_BYTES: usize = 320 * MIB;
/// Most of a script up to this size runs, so compiling it in one pass beats parsing each function again when called.
const EAGER_BYTES: usize = 32 * 1024;

/// V8 remembers the last match on `RegExp`. QuickJS does not.
const LAST_MATCH: &[&str] = &[
    "input",
    "$_",
    "lastMatch",
    "$&",
    "lastParen",
    "$+",
    "leftContext",
    "$`",
    "rightContext",
    "$'",
    "$1",
    "$2",
    "$3",
    "$4",
    "$5",
    "$6",
    "$7",
    "$8",
    "$9",
];

#[op2(fast)]
fn op_hold(slot: u32, #[string] text: String) {
    ops::hold(slot, text);
}

#[op2(fast)]
fn op_find_word(slot: u32, #[string] word: &str, from: f64) -> i32 {
    ops::find_word(slot, word, from)
}

#[op2(fast)]
fn op_line_at(slot: u32, offset: f64) -> u32 {
    ops::line_at(slot, offset)
}

#[op2]
#[string]
fn op_mention(slot: u32, #[string] name: &str) -> String {
    ops::mention(slot, name)
}

#[op2]
#[string]
fn op_find_up(#[string] name: String, #[string] from: String) -> String {
    ops::find_up(name, from)
}

#[op2(fast)]
fn op_wants(#[string] globs: &str, #[string] when: &str) -> bool {
    ops::wants(globs, when)
}

#[op2]
#[string]
fn op_field(#[string] name: &str) -> Option<String> {
    ops::field(name).map(|text| text.to_string())
}

#[op2]
#[string]
fn op_step_field(index: u32, #[string] name: &str) -> Option<String> {
    ops::step_field(index, name)
}

#[op2]
#[string]
fn op_steps(kinds: u32, #[string] path: Option<String>, after: f64, before: f64, last: f64) -> String {
    serde_json::to_string(&ops::steps(kinds, path, after, before, last)).unwrap_or_default()
}

#[op2]
#[string]
fn op_step_checks(index: u32) -> String {
    ops::step_checks(index).to_string()
}

#[op2]
#[string]
fn op_commands(#[string] text: &str) -> String {
    ops::commands(text).to_string()
}

#[op2]
#[string]
fn op_ask(#[string] request: &str) -> String {
    ops::ask(request)
}

deno_core::extension!(
    backseat,
    ops = [
        op_hold,
        op_find_word,
        op_line_at,
        op_mention,
        op_find_up,
        op_wants,
        op_field,
        op_step_field,
        op_steps,
        op_step_checks,
        op_commands,
        op_ask
    ]
);

/// Gives a realm functions of its own for the ops. The ops and their errors belong to the context that all share.
const WRAP_OPS: &str = "'use strict'; (ops) => {
  const wrap = (op) => (a, b, c, d, e) => {
    try { return op(a, b, c, d, e); } catch { throw new TypeError('invalid argument'); }
  };
  const [{ parse }, steps] = [JSON, wrap(ops.op_steps)];
  return {
    same: (a, b) => a === b,
    hold: wrap(ops.op_hold), findWord: wrap(ops.op_find_word), lineAt: wrap(ops.op_line_at),
    mention: wrap(ops.op_mention), findUp: wrap(ops.op_find_up), wants: wrap(ops.op_wants),
    field: wrap(ops.op_field), stepField: wrap(ops.op_step_field), ask: wrap(ops.op_ask),
    steps: (...query) => parse(steps(...query)), stepChecks: wrap(ops.op_step_checks), commands: wrap(ops.op_commands),
  };
}";

/// Fields drop in order, and handles must go before their isolate.
struct V8 {
    /// For the next run.
    realm: Option<Realm>,
    /// By script. Compiled code belongs to no realm, and holds nothing of a run.
    compiled: BTreeMap<u64, v8::Global<v8::UnboundScript>>,
    /// [`WRAP_OPS`] and the prelude.
    common: Option<[v8::Global<v8::UnboundScript>; 2]>,
    ops: v8::Global<v8::Value>,
    runtime: JsRuntime,
    exhausted: Rc<Cell<bool>>,
}

struct Realm {
    context: v8::Global<v8::Context>,
    /// `start` of `js/runtime.js`.
    start: v8::Global<v8::Value>,
    /// Promise jobs never run, and go with their realm.
    _jobs: v8::UniqueRef<v8::MicrotaskQueue>,
}

pub(super) fn start(watch: &Arc<Watch>) -> Option<Box<dyn Isolate>> {
    static FLAGS: std::sync::Once = std::sync::Once::new();
    // Each realm's code is optimised on its own, which the top compiler does not repay. Nearly all that a run
    // allocates dies with it, so a large young generation saves most collections.
    FLAGS.call_once(|| v8::V8::set_flags_from_string("--stack-size=512 --no-turbofan --min-semi-space-size=16"));
    let mut runtime = JsRuntime::try_new(RuntimeOptions {
        extensions: vec![backseat::init()],
        create_params: Some(v8::CreateParams::default().heap_limits(0, HEAP_BYTES)),
        ..RuntimeOptions::default()
    })
    .ok()?;
    let ops = runtime.execute_script("ops", "Deno.core.ops").ok()?;

    // `deno_core`'s own callbacks expect every context to be one of its own.
    let isolate = runtime.v8_isolate();
    isolate.set_promise_reject_callback(ignore_rejection);
    isolate.set_prepare_stack_trace_callback(format_stack);
    isolate.set_host_import_module_with_phase_dynamically_callback(never_import);
    isolate.set_capture_stack_trace_for_uncaught_exceptions(false, 0);

    let (for_time, for_memory) = (isolate.thread_safe_handle(), isolate.thread_safe_handle());
    watch.on_expiry(move || {
        for_time.terminate_execution();
    });
    let exhausted = Rc::new(Cell::new(false));
    let flag = Rc::clone(&exhausted);
    runtime.add_near_heap_limit_callback(move |limit, _| {
        flag.set(true);
        for_memory.terminate_execution();
        // Room to unwind in.
        limit + 32 * MIB
    });
    Some(Box::new(V8 { realm: None, compiled: BTreeMap::new(), common: None, ops, runtime, exhausted }))
}

extern "C" fn ignore_rejection(_: v8::PromiseRejectMessage) {}

fn never_import<'s>(
    scope: &mut v8::PinScope<'s, '_>,
    _: v8::Local<'s, v8::Data>,
    _: v8::Local<'s, v8::Value>,
    _: v8::Local<'s, v8::String>,
    _: v8::ModuleImportPhase,
    _: v8::Local<'s, v8::FixedArray>,
) -> Option<v8::Local<'s, v8::Promise>> {
    Some(v8::PromiseResolver::new(scope)?.get_promise(scope))
}

/// Frames alone, as QuickJS gives them.
fn format_stack<'s>(
    scope: &mut v8::PinScope<'s, '_>,
    _: v8::Local<'s, v8::Value>,
    sites: v8::Local<'s, v8::Array>,
) -> v8::Local<'s, v8::Value> {
    let frames = (0..sites.length()).filter_map(|at| Some(sites.get_index(scope, at)?.to_rust_string_lossy(scope)));
    let stack: String = frames.flat_map(|frame| ["    at ".to_owned(), frame, "\n".to_owned()]).collect();
    v8::String::new(scope, &stack).unwrap_or_else(|| v8::String::empty(scope)).into()
}

fn delete_all(scope: &v8::PinScope<'_, '_>, object: v8::Local<'_, v8::Object>, names: &[&str]) -> Option<()> {
    names.iter().try_for_each(|name| object.delete(scope, v8::String::new(scope, name)?.into()).map(drop))
}

fn compile(scope: &v8::PinScope<'_, '_>, name: &str, code: &[u8]) -> Option<v8::Global<v8::UnboundScript>> {
    let options =
        if code.len() <= EAGER_BYTES { CompileOptions::EagerCompile } else { CompileOptions::NoCompileOptions };
    let name = v8::String::new(scope, name)?;
    let origin = v8::ScriptOrigin::new(scope, name.into(), 0, 0, false, 0, None, false, false, false, None);
    let mut source = Source::new(v8::String::new_from_utf8(scope, code, v8::NewStringType::Normal)?, Some(&origin));
    let script = script_compiler::compile_unbound_script(scope, &mut source, options, NoCacheReason::NoReason)?;
    Some(v8::Global::new(scope, script))
}

/// Calls the function that a script evaluates to in the current realm.
fn apply<'s>(
    scope: &v8::PinScope<'s, '_>,
    script: &v8::Global<v8::UnboundScript>,
    argument: &v8::Global<v8::Value>,
) -> Option<v8::Local<'s, v8::Value>> {
    let script = v8::Local::new(scope, script).bind_to_current_context(scope);
    let function: v8::Local<v8::Function> = script.run(scope)?.try_into().ok()?;
    function.call(scope, v8::undefined(scope).into(), &[v8::Local::new(scope, argument)])
}

impl V8 {
    fn new_realm(&mut self, script: &Script) -> Option<Realm> {
        let mut jobs = v8::MicrotaskQueue::new(self.runtime.v8_isolate(), v8::MicrotasksPolicy::Explicit);
        v8::scope!(let scope, self.runtime.v8_isolate());
        let context =
            v8::Context::new(scope, v8::ContextOptions { microtask_queue: Some(&raw mut *jobs), ..Default::default() });
        let scope = &mut v8::ContextScope::new(scope, context);
        v8::tc_scope!(let scope, scope);
        let global = context.global(scope);
        delete_all(scope, global, HIDDEN_GLOBALS)?;
        delete_all(scope, global.get(scope, v8::String::new(scope, "RegExp")?.into())?.try_into().ok()?, LAST_MATCH)?;

        if self.common.is_none() {
            let prelude = compile(scope, "backseat-prelude", &Prelude::get()?.code)?;
            self.common = Some([compile(scope, "ops", WRAP_OPS.as_bytes())?, prelude]);
        }
        if !script.takes_shortcuts || !self.compiled.contains_key(&script.life.id) {
            self.compiled.insert(script.life.id, compile(scope, &SCRIPT_NAME.to_string_lossy(), &script.code)?);
        }
        let [wrap_ops, prelude] = self.common.as_ref()?;
        let ops = apply(scope, wrap_ops, &self.ops)?;
        let start = apply(scope, prelude, &v8::Global::new(scope, ops))?;
        Some(Realm { context: v8::Global::new(scope, context), start: v8::Global::new(scope, start), _jobs: jobs })
    }

    fn call(&mut self, realm: &Realm, script: &Script, call: &ScriptCall) -> Result<Option<String>, FailureKind> {
        v8::scope_with_context!(let scope, self.runtime.v8_isolate(), &realm.context);
        v8::tc_scope!(let scope, scope);
        let run = self.compiled.get(&script.life.id).and_then(|compiled| apply(scope, compiled, &realm.start));
        let run: v8::Local<v8::Function> = run.and_then(|run| run.try_into().ok()).ok_or(FailureKind::Crashed)?;
        for step in ["load", call.name()] {
            let step = v8::String::new(scope, step).ok_or(FailureKind::Crashed)?;
            let answer = run.call(scope, v8::undefined(scope).into(), &[step.into()]).ok_or(FailureKind::Threw)?;
            if answer.is_string() {
                return Ok(Some(answer.to_rust_string_lossy(scope)));
            }
        }
        Ok(None)
    }
}

impl Isolate for V8 {
    fn prepare(&mut self, script: &Script) -> bool {
        self.runtime.v8_isolate().cancel_terminate_execution();
        self.realm = if self.exhausted.get() { None } else { self.new_realm(script) };
        self.realm.is_some()
    }

    fn run(&mut self, script: &Script, call: &ScriptCall) -> Result<Option<String>, FailureKind> {
        let realm = self.realm.take().ok_or(FailureKind::Crashed)?;
        let answer = self.call(&realm, script, call);
        if self.exhausted.get() { Err(FailureKind::Memory) } else { answer }
    }
}
