//! A QuickJS runtime with its one realm, which can be taken back to an earlier moment.
//!
//! QuickJS keeps all of its state in the memory that it allocates. So a copy of that memory is the whole runtime, and
//! putting the copy back undoes whatever a run did: nothing about the run's code has to be known.

use std::rc::Rc;
use std::sync::Arc;

use rquickjs::context::intrinsic;
use rquickjs::{Array, Context, Ctx, Function, Object, Persistent, Result, Runtime, Value};

use super::heap::{Heap, HeapAllocator};
use super::pool::Image;
use super::raw;
use crate::build::Prelude;
use crate::engine::HIDDEN_GLOBALS;
use crate::engine::supervisor::Watch;
use crate::{FailureKind, ops};

const STACK_BYTES: usize = 512 * 1024;

/// The places in [`Realm::held`].
const START: usize = 0;
const RUN: usize = 1;

type BuiltIns = (
    intrinsic::Date,
    intrinsic::Eval,
    intrinsic::Json,
    intrinsic::MapSet,
    intrinsic::Promise,
    intrinsic::Proxy,
    intrinsic::RegExp,
    intrinsic::TypedArrays,
    intrinsic::WeakRef,
);

/// Fields drop in order, and values must go before their runtime.
pub(super) struct Realm {
    /// The prelude's `start`, the script's `run`, and then each native function. No script can reach this list.
    ///
    /// It is all that Rust holds in the heap, and is older than every image. A native function owns memory outside
    /// the heap, which no image could bring back, so the list keeps it from ever being freed.
    held: Persistent<Array<'static>>,
    context: Context,
    runtime: Runtime,
    heap: Rc<Heap>,
    /// The realm with the prelude, before any script.
    blank: Image,
}

/// A realm at one moment between calls.
pub(super) struct Moment {
    image: Image,
    heap: Rc<Heap>,
}

impl Moment {
    pub fn size(&self) -> usize {
        self.image.size()
    }
}

fn native_functions<'js>(ctx: &Ctx<'js>) -> [(&'static str, Result<Function<'js>>); 17] {
    let field =
        |ctx: Ctx<'js>, name: String| ops::field(&name).map(|text| rquickjs::String::from_str(ctx, &text)).transpose();
    let commands = |ctx: Ctx<'js>, text: String| rquickjs::String::from_str(ctx, &ops::commands(&text));
    let checks = |ctx: Ctx<'js>, index| rquickjs::String::from_str(ctx, &ops::step_checks(index));
    let lines = |ctx: Ctx<'js>, name: String, step: Option<u32>| match step {
        Some(index) => raw::lines(&ctx, ops::unpack(&ops::step_field(index, &name).unwrap_or_default()), false),
        None => raw::lines(&ctx, ops::unpack(&ops::field(&name).unwrap_or_default()), name == "removed"),
    };
    [
        ("same", Function::new(ctx.clone(), |a: Value<'js>, b: Value<'js>| a == b)),
        ("hold", Function::new(ctx.clone(), ops::hold)),
        ("findWord", Function::new(ctx.clone(), |slot, word: String, from| ops::find_word(slot, &word, from))),
        ("lineAt", Function::new(ctx.clone(), ops::line_at)),
        ("mention", Function::new(ctx.clone(), |slot, name: String| ops::mention(slot, &name))),
        ("findUp", Function::new(ctx.clone(), ops::find_up)),
        ("spans", Function::new(ctx.clone(), |slot, pattern: String| ops::spans(slot, &pattern))),
        ("wants", Function::new(ctx.clone(), |globs: String, when: String| ops::wants(&globs, &when))),
        ("field", Function::new(ctx.clone(), field)),
        ("stepField", Function::new(ctx.clone(), |index, name: String| ops::step_field(index, &name))),
        ("lines", Function::new(ctx.clone(), lines)),
        ("steps", Function::new(ctx.clone(), ops::steps)),
        ("stepChecks", Function::new(ctx.clone(), checks)),
        ("commands", Function::new(ctx.clone(), commands)),
        ("noteClock", Function::new(ctx.clone(), ops::note_clock)),
        ("ask", Function::new(ctx.clone(), |request: String| ops::ask(&request))),
        ("random", Function::new(ctx.clone(), ops::random).and_then(|random| random.with_name("random"))),
    ]
}

/// Sets the globals up, runs the prelude, and returns [`Realm::held`].
fn furnish<'js>(ctx: &Ctx<'js>, prelude: &Prelude) -> Result<Array<'js>> {
    let (held, bound) = (Array::new(ctx.clone())?, Object::new(ctx.clone())?);
    held.set(START, rquickjs::Null)?;
    held.set(RUN, rquickjs::Null)?;
    for (name, function) in native_functions(ctx) {
        let function = function?;
        held.set(held.len(), function.clone())?;
        bound.set(name, function)?;
    }
    ctx.globals().get::<_, Object>("Math")?.set("random", bound.get::<_, Function>("random")?)?;
    for name in HIDDEN_GLOBALS {
        ctx.globals().remove(*name)?;
    }
    let boot: Function = raw::evaluate(ctx, &prelude.bytecode)?.get()?;
    held.set(START, boot.call::<_, Value>((bound,))?)?;
    Ok(held)
}

impl Realm {
    pub fn new(watch: &Arc<Watch>) -> Option<Self> {
        let (heap, prelude) = (Heap::new(watch)?, Prelude::get()?);
        let runtime = Runtime::new_with_alloc(HeapAllocator(Rc::clone(&heap))).ok()?;
        runtime.set_max_stack_size(STACK_BYTES);
        let polled = Rc::clone(&heap);
        runtime.set_interrupt_handler(Some(Box::new(move || polled.must_stop())));
        let context = Context::custom::<BuiltIns>(&runtime).ok()?;
        let held = context.with(|ctx| furnish(&ctx, prelude).map(|held| Persistent::save(&ctx, held))).ok()?;
        let blank = heap.pool.borrow().save()?;
        Some(Self { held, context, runtime, heap, blank })
    }

    /// The realm as it is now, unless its heap is too large to copy.
    pub fn save(&self) -> Option<Moment> {
        Some(Moment { image: self.heap.pool.borrow().save()?, heap: Rc::clone(&self.heap) })
    }

    /// Takes the realm back to one of its moments, or to before any script.
    #[expect(unsafe_code, reason = "it replaces the memory of a live runtime")]
    pub fn restore(&mut self, moment: Option<&Moment>) {
        assert!(moment.is_none_or(|moment| Rc::ptr_eq(&moment.heap, &self.heap)), "the moment is another realm's");
        // SAFETY: the image is of this pool, and was taken between calls, as now. Between calls, Rust and `rquickjs`
        // point only to what was there before the first image, and hold as many references to it as they did then.
        unsafe { self.heap.pool.borrow_mut().restore(moment.map_or(&self.blank, |moment| &moment.image)) };
    }

    /// Loads a script into a blank realm, and runs its top level. It may use `heap` bytes.
    pub fn load(&self, bytecode: &[u8], heap: usize) -> std::result::Result<Option<String>, FailureKind> {
        self.within(heap, |ctx, held| {
            let script: Function = raw::evaluate(ctx, bytecode)?.get()?;
            let run: Function = script.call((held.get::<Value>(START)?,))?;
            held.set(RUN, run.clone())?;
            run.call(("load",))
        })
    }

    /// Calls the loaded script. With what its top level keeps, it may use `heap` bytes.
    pub fn call(&self, call: &str, heap: usize) -> std::result::Result<Option<String>, FailureKind> {
        self.within(heap, |_, held| held.get::<Function>(RUN)?.call((call,)))
    }

    fn within(
        &self,
        heap: usize,
        work: impl for<'js> FnOnce(&Ctx<'js>, &Array<'js>) -> Result<Option<String>>,
    ) -> std::result::Result<Option<String>, FailureKind> {
        self.runtime.set_gc_threshold(self.blank.used() + heap / 2);
        self.heap.limit.set(Some(self.blank.used() + heap));
        let answer = self.context.with(|ctx| work(&ctx, &self.held.clone().restore(&ctx)?));
        self.heap.limit.set(None);
        let was_stopped = self.heap.must_stop();
        match answer {
            _ if self.heap.exhausted.take() => Err(FailureKind::Memory),
            _ if was_stopped => Err(FailureKind::Time),
            answer => answer.map_err(|_| FailureKind::Threw),
        }
    }
}

impl Drop for Realm {
    /// A run that was cut off may have left the heap in any state.
    fn drop(&mut self) {
        self.restore(None);
    }
}
