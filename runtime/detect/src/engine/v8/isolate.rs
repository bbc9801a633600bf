//! One V8 isolate. `deno_core`'s own context holds the ops and runs no script; each script gets a bare context.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ptr::NonNull;
use std::rc::Rc;
use std::sync::Arc;

use deno_core::v8::Handle;
use deno_core::v8::script_compiler::{self, CompileOptions, NoCacheReason, Source};
use deno_core::{JsRuntime, RuntimeOptions, op2, v8};

use crate::engine::supervisor::Watch;
use crate::engine::{Argument, HIDDEN_GLOBALS, Isolate};
use crate::script::{SCRIPT_NAME, Script};
use crate::{FailureKind, ops};

const MIB: usize = 1024 * 1024;
/// V8 has one heap for all realms, so a run's own limit is soft: it fails when the heap reaches this.
const HEAP_BYTES: usize = 320 * MIB;
/// Most of a script up to this size runs, so compiling it in one pass beats parsing each function again when called.
const EAGER_BYTES: usize = 32 * 1024;

/// V8 remembers the last match on `RegExp`. QuickJS does not, and it would outlive the run.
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
fn op_selects(#[string] globs: &str) -> bool {
    ops::selects(globs)
}

#[op2]
#[string]
fn op_ask(#[string] request: &str) -> String {
    ops::ask(request)
}

deno_core::extension!(backseat, ops = [op_hold, op_find_word, op_line_at, op_mention, op_find_up, op_selects, op_ask]);

/// Gives a realm functions of its own for the ops. The ops and their errors belong to the context that all share.
const WRAP_OPS: &str = "'use strict'; (ops) => {
  const wrap = (op) => (a, b, c) => { try { return op(a, b, c); } catch { throw new TypeError('invalid argument'); } };
  return {
    same: (a, b) => a === b,
    hold: wrap(ops.op_hold), findWord: wrap(ops.op_find_word), lineAt: wrap(ops.op_line_at),
    mention: wrap(ops.op_mention), findUp: wrap(ops.op_find_up), selects: wrap(ops.op_selects), ask: wrap(ops.op_ask),
  };
}";

/// Fields drop in order, and handles must go before their isolate.
struct V8 {
    realms: BTreeMap<u64, Realm>,
    /// By scene, with whether each run gets them as a new list.
    arguments: Vec<Vec<(Held, bool)>>,
    ops: v8::Global<v8::Value>,
    runtime: JsRuntime,
    exhausted: Rc<Cell<bool>>,
}

/// Values that last for many runs. Making a local handle to each for every run would cost more than most runs do.
struct Held {
    slots: Vec<NonNull<v8::Value>>,
    _globals: Vec<v8::Global<v8::Value>>,
}

#[expect(unsafe_code, reason = "the `v8` crate lends a global handle only as a reference")]
impl Held {
    fn new(scope: &v8::PinScope<'_, '_>, values: Vec<v8::Local<'_, v8::Value>>) -> Self {
        let globals: Vec<_> = values.into_iter().map(|value| v8::Global::new(scope, value)).collect();
        // SAFETY: the isolate that made the handles is the one that is entered.
        let slots = globals.iter().map(|global| NonNull::from(unsafe { global.get_unchecked() })).collect();
        Self { slots, _globals: globals }
    }

    fn locals(&self) -> &[v8::Local<'_, v8::Value>] {
        // SAFETY: a local handle is the address of a slot that the collector keeps up to date, and nothing more. The
        // global handles keep these slots for as long as `self` is borrowed.
        unsafe { std::slice::from_raw_parts(self.slots.as_ptr().cast(), self.slots.len()) }
    }
}

struct Realm {
    context: v8::Global<v8::Context>,
    run: v8::Global<v8::Function>,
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
    Some(Box::new(V8 { realms: BTreeMap::new(), arguments: Vec::new(), ops, runtime, exhausted }))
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

/// Calls the function that the code evaluates to.
fn apply<'s>(
    scope: &v8::PinScope<'s, '_>,
    name: &str,
    code: &[u8],
    argument: v8::Local<'s, v8::Value>,
) -> Option<v8::Local<'s, v8::Value>> {
    let options =
        if code.len() <= EAGER_BYTES { CompileOptions::EagerCompile } else { CompileOptions::NoCompileOptions };
    let name = v8::String::new(scope, name)?;
    let origin = v8::ScriptOrigin::new(scope, name.into(), 0, 0, false, 0, None, false, false, false, None);
    let mut source = Source::new(v8::String::new_from_utf8(scope, code, v8::NewStringType::Normal)?, Some(&origin));
    let script = script_compiler::compile(scope, &mut source, options, NoCacheReason::NoReason)?;
    let function: v8::Local<v8::Function> = script.run(scope)?.try_into().ok()?;
    function.call(scope, v8::undefined(scope).into(), &[argument])
}

impl V8 {
    fn realm(&mut self, script: &Script) -> Option<Realm> {
        let mut jobs = v8::MicrotaskQueue::new(self.runtime.v8_isolate(), v8::MicrotasksPolicy::Explicit);
        v8::scope!(let scope, self.runtime.v8_isolate());
        let context =
            v8::Context::new(scope, v8::ContextOptions { microtask_queue: Some(&raw mut *jobs), ..Default::default() });
        let scope = &mut v8::ContextScope::new(scope, context);
        v8::tc_scope!(let scope, scope);
        let global = context.global(scope);
        delete_all(scope, global, HIDDEN_GLOBALS)?;
        delete_all(scope, global.get(scope, v8::String::new(scope, "RegExp")?.into())?.try_into().ok()?, LAST_MATCH)?;

        let ops = apply(scope, "ops", WRAP_OPS.as_bytes(), v8::Local::new(scope, &self.ops))?;
        let run = apply(scope, &SCRIPT_NAME.to_string_lossy(), &script.code, ops)?;
        let run: v8::Local<v8::Function> = run.try_into().ok()?;
        Some(Realm { context: v8::Global::new(scope, context), run: v8::Global::new(scope, run), _jobs: jobs })
    }

    fn call(&mut self, script: &Script, scene: usize) -> Result<Option<String>, FailureKind> {
        if !self.realms.contains_key(&script.life.id) {
            let realm = self.realm(script).ok_or(FailureKind::Crashed)?;
            self.realms.insert(script.life.id, realm);
        }
        let realm = &self.realms[&script.life.id];
        v8::scope_with_context!(let scope, self.runtime.v8_isolate(), &realm.context);
        v8::tc_scope!(let scope, scope);
        let arguments = self.arguments[scene].iter().map(|(held, is_list)| match (is_list, script.reads_lines) {
            (true, true) => v8::Array::new_with_elements(scope, held.locals()).into(),
            (true, false) => v8::null(scope).into(),
            (false, _) => held.locals()[0],
        });
        let arguments: Vec<_> = arguments.collect();
        let answer = v8::Local::new(scope, &realm.run).call(scope, v8::undefined(scope).into(), &arguments);
        let answer = answer.ok_or(FailureKind::Threw)?;
        Ok(answer.is_string().then(|| answer.to_rust_string_lossy(scope)))
    }
}

impl Isolate for V8 {
    fn set_arguments(&mut self, scenes: &[Vec<Argument<'_>>]) -> Result<(), FailureKind> {
        deno_core::scope!(scope, self.runtime);
        let text = |text: &str| v8::String::new(scope, text).map(v8::Local::<v8::Value>::from);
        let texts = |all: &[&str]| all.iter().map(|each| text(each)).collect::<Option<Vec<_>>>();
        let number = |number: &u32| v8::Integer::new_from_unsigned(scope, *number).into();
        let list = |items: Vec<_>| vec![v8::Array::new_with_elements(scope, &items).into()];
        let keep = |argument: &Argument<'_>| {
            let values = match argument {
                Argument::Null => vec![v8::null(scope).into()],
                Argument::Flag(flag) => vec![v8::Boolean::new(scope, *flag).into()],
                Argument::Text(one) => vec![text(one)?],
                Argument::Texts(all) => list(texts(all)?),
                Argument::Numbers(all) => list(all.iter().map(number).collect()),
                Argument::Lines(all) => texts(all)?,
            };
            Some((Held::new(scope, values), matches!(argument, Argument::Lines(_))))
        };
        let held = scenes.iter().map(|arguments| arguments.iter().map(keep).collect());
        self.arguments = held.collect::<Option<_>>().ok_or(FailureKind::Crashed)?;
        Ok(())
    }

    fn run(&mut self, script: &Script, scene: usize, _heap: usize) -> Result<Option<String>, FailureKind> {
        let answer = self.call(script, scene);
        // Promise jobs never run, and only go with their realm.
        if script.may_use("Promise") {
            self.forget(script);
        }
        if self.exhausted.get() { Err(FailureKind::Memory) } else { answer }
    }

    fn forget(&mut self, script: &Script) {
        self.realms.remove(&script.life.id);
    }

    fn tidy(&mut self) -> bool {
        self.runtime.v8_isolate().cancel_terminate_execution();
        !self.exhausted.get()
    }
}
