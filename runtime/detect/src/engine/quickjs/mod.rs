//! QuickJS: one runtime per thread, so that an event's strings are made once, and one context per script.

mod heap;
mod pool;
mod raw;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use rquickjs::context::intrinsic;
use rquickjs::{CatchResultExt, CaughtError, Context, Ctx, Function, IntoJs, Object, Result, Runtime, Value};

use self::heap::{Heap, Usage};
use self::pool::Pool;
use self::raw::Shared;
use super::supervisor::Watch;
use super::{Argument, HIDDEN_GLOBALS, Isolate};
use crate::script::Script;
use crate::{FailureKind, ops};

const STACK_BYTES: usize = 512 * 1024;
/// Cycles are collected between runs, once the heap has grown by this much and by half.
const GARBAGE_BYTES: usize = 8 * 1024 * 1024;

/// Turns linked code into bytecode.
pub(crate) struct Compiler(Context);

/// Why code does not compile.
pub(crate) struct SyntaxError {
    pub message: String,
    pub stack: String,
}

impl Compiler {
    pub fn new() -> Option<Self> {
        Context::full(&Runtime::new().ok()?).ok().map(Self)
    }

    pub fn compile(&self, code: &str, keep_source: bool) -> std::result::Result<Vec<u8>, SyntaxError> {
        self.0.with(|ctx| {
            raw::compile(&ctx, code, keep_source).catch(&ctx).map_err(|error| match error {
                CaughtError::Exception(thrown) => SyntaxError {
                    message: thrown.message().unwrap_or_default(),
                    stack: thrown.stack().unwrap_or_default(),
                },
                other => SyntaxError { message: other.to_string(), stack: String::new() },
            })
        })
    }
}

/// Fields drop in order, and values must go before their runtime.
struct QuickJs {
    realms: BTreeMap<u64, Realm>,
    /// By scene, with whether each run gets them as a new list.
    arguments: Vec<Vec<(Shared, bool)>>,
    ops: Shared,
    /// Where the ops and the arguments are made. No script runs in it.
    neutral: Context,
    runtime: Runtime,
    usage: Rc<Usage>,
    /// The heap's size after the last collection.
    settled: usize,
    /// A run was cut off, and may have left the heap in any state.
    spoiled: bool,
}

struct Realm {
    run: Shared,
    context: Context,
}

pub(super) fn start(watch: &Arc<Watch>) -> Option<Box<dyn Isolate>> {
    let usage = Usage::new(watch);
    let runtime = Runtime::new_with_alloc(Heap { usage: Rc::clone(&usage), pool: Pool::new()? }).ok()?;
    runtime.set_max_stack_size(STACK_BYTES);
    let polled = Rc::clone(&usage);
    runtime.set_interrupt_handler(Some(Box::new(move || polled.must_stop())));
    let neutral = Context::base(&runtime).ok()?;
    let ops = neutral.with(|ctx| Shared::new(&ctx, [bind_ops(&ctx)])).ok()?;
    let (realms, arguments) = (BTreeMap::new(), Vec::new());
    Some(Box::new(QuickJs { realms, arguments, ops, neutral, runtime, usage, settled: 0, spoiled: false }))
}

/// All realms get these same objects, so they are frozen and lead to no other.
fn bind_ops<'js>(ctx: &Ctx<'js>) -> Result<Value<'js>> {
    let freeze: Function = ctx.globals().get::<_, Object>("Object")?.get("freeze")?;
    let seal = |object: Object<'js>| object.set_prototype(None).and_then(|()| freeze.call::<_, Value>((object,)));
    let ops = [
        ("same", Function::new(ctx.clone(), |a: Value<'js>, b: Value<'js>| a == b)),
        ("hold", Function::new(ctx.clone(), ops::hold)),
        ("findWord", Function::new(ctx.clone(), |slot, word: String, from| ops::find_word(slot, &word, from))),
        ("lineAt", Function::new(ctx.clone(), ops::line_at)),
        ("mention", Function::new(ctx.clone(), |slot, name: String| ops::mention(slot, &name))),
        ("findUp", Function::new(ctx.clone(), ops::find_up)),
        ("spans", Function::new(ctx.clone(), |slot, pattern: String| ops::spans(slot, &pattern))),
        ("selects", Function::new(ctx.clone(), |globs: String| ops::selects(&globs))),
        ("ask", Function::new(ctx.clone(), |request: String| ops::ask(&request))),
    ];
    let bound = Object::new(ctx.clone())?;
    for (name, op) in ops {
        bound.set(name, seal(op?.into_inner())?)?;
    }
    seal(bound)
}

impl QuickJs {
    fn realm(&self, script: &Script) -> Result<Realm> {
        // Most of a realm's cost is its built-ins, so it gets only those that its code can get at.
        let context = Context::custom::<(intrinsic::Eval, intrinsic::Json, intrinsic::RegExp)>(&self.runtime)?;
        let run = context.with(|ctx| {
            raw::add_built_ins(&ctx, |name| script.may_use(name))?;
            for name in HIDDEN_GLOBALS.iter().filter(|name| script.may_use(name)) {
                ctx.globals().remove(*name)?;
            }
            let prepare: Function = raw::evaluate(&ctx, &script.bytecode)?.get()?;
            Shared::new(&ctx, [prepare.call((self.ops.first(&ctx)?,))])
        })?;
        Ok(Realm { run, context })
    }

    fn call(&mut self, script: &Script, scene: usize) -> Result<Option<String>> {
        if !self.realms.contains_key(&script.life.id) {
            self.realms.insert(script.life.id, self.realm(script)?);
        }
        let realm = &self.realms[&script.life.id];
        realm.context.with(|ctx| raw::call(&ctx, &realm.run, &self.arguments[scene], script.reads_lines)?.get())
    }
}

impl Isolate for QuickJs {
    fn set_arguments(&mut self, scenes: &[Vec<Argument<'_>>]) -> std::result::Result<(), FailureKind> {
        self.arguments.clear();
        let shared = self.neutral.with(|ctx| {
            let share = |argument: &Argument<'_>| {
                let values = match argument {
                    Argument::Null => Shared::new(&ctx, [rquickjs::Null.into_js(&ctx)]),
                    Argument::Flag(flag) => Shared::new(&ctx, [flag.into_js(&ctx)]),
                    Argument::Text(text) => Shared::new(&ctx, [text.as_ref().into_js(&ctx)]),
                    Argument::Texts(texts) => Shared::new(&ctx, [texts.clone().into_js(&ctx)]),
                    Argument::Numbers(numbers) => Shared::new(&ctx, [numbers.into_js(&ctx)]),
                    Argument::Lines(lines) => Shared::new(&ctx, lines.iter().map(|line| (*line).into_js(&ctx))),
                };
                Ok((values?, matches!(argument, Argument::Lines(_))))
            };
            scenes.iter().map(|arguments| arguments.iter().map(share).collect()).collect::<Result<_>>()
        });
        self.arguments = shared.map_err(|_| FailureKind::Crashed)?;
        Ok(())
    }

    fn run(&mut self, script: &Script, scene: usize, heap: usize) -> std::result::Result<Option<String>, FailureKind> {
        let used = self.usage.used.get();
        self.runtime.set_gc_threshold(used + heap / 2);
        self.usage.limit.set(Some(used + heap));
        let answer = self.call(script, scene);
        self.usage.limit.set(None);
        self.spoiled = answer.is_err() || self.usage.must_stop();
        if self.usage.exhausted.take() { Err(FailureKind::Memory) } else { answer.map_err(|_| FailureKind::Threw) }
    }

    fn forget(&mut self, script: &Script) {
        self.realms.remove(&script.life.id);
    }

    fn tidy(&mut self) -> bool {
        if self.usage.used.get() > self.settled + GARBAGE_BYTES.max(self.settled / 2) {
            // Promise jobs never run, and only a new runtime lets go of them.
            if self.runtime.is_job_pending() && self.settled > 0 {
                return false;
            }
            self.runtime.run_gc();
            self.settled = self.usage.used.get();
        }
        !self.spoiled
    }
}
