//! What `rquickjs` has no safe wrapper for: built-ins chosen at run time, bytecode for a script that is no module, and
//! arrays made in one step.
#![expect(unsafe_code, reason = "calls into QuickJS")]

use std::ffi::CString;

use rquickjs::{Ctx, Error, Result, Value, qjs};

use crate::script::SCRIPT_NAME;

/// Takes ownership of a value that QuickJS returned.
///
/// # Safety
/// `raw` must be an owned value of this context's runtime.
unsafe fn own<'js>(ctx: &Ctx<'js>, raw: qjs::JSValue) -> Result<Value<'js>> {
    // SAFETY: the caller's promise.
    let value = unsafe { Value::from_raw(ctx.clone(), raw) };
    if value.is_exception() { Err(Error::Exception) } else { Ok(value) }
}

/// Adds each optional group of built-ins that has a wanted global.
pub(super) fn add_built_ins(ctx: &Ctx<'_>, is_wanted: impl Fn(&str) -> bool) -> Result<()> {
    type Add = unsafe extern "C" fn(*mut qjs::JSContext) -> std::ffi::c_int;
    const TYPED: &str = "ArrayBuffer SharedArrayBuffer DataView Int8Array Int16Array Int32Array BigInt64Array Uint8Array \
        Uint8ClampedArray Uint16Array Uint32Array BigUint64Array Float16Array Float32Array Float64Array";
    let groups: [(Add, &str); 6] = [
        (qjs::JS_AddIntrinsicDate, "Date"),
        (qjs::JS_AddIntrinsicProxy, "Proxy"),
        (qjs::JS_AddIntrinsicMapSet, "Map Set WeakMap WeakSet"),
        (qjs::JS_AddIntrinsicTypedArrays, TYPED),
        (qjs::JS_AddIntrinsicPromise, "Promise AsyncDisposableStack"),
        (qjs::JS_AddIntrinsicWeakRef, "WeakRef FinalizationRegistry"),
    ];
    for (add, globals) in groups {
        // SAFETY: the context is live, and has its base objects.
        if globals.split(' ').any(&is_wanted) && unsafe { add(ctx.as_raw().as_ptr()) } != 0 {
            return Err(Error::Exception);
        }
    }
    Ok(())
}

/// Compiles a script without running it. Without its source, `toString` shows no function's text.
pub(super) fn compile(ctx: &Ctx<'_>, code: &str, keep_source: bool) -> Result<Vec<u8>> {
    let (raw, text) = (ctx.as_raw().as_ptr(), CString::new(code)?);
    let strip = if keep_source { 0 } else { qjs::JS_WRITE_OBJ_STRIP_SOURCE };
    let (evaluation, writing) = (qjs::JS_EVAL_FLAG_COMPILE_ONLY, qjs::JS_WRITE_OBJ_BYTECODE | strip);
    // SAFETY: both strings end in a NUL, and the buffer is copied before it is freed by the context that made it.
    unsafe {
        let function =
            qjs::JS_Eval(raw, text.as_ptr(), code.len() as _, SCRIPT_NAME.as_ptr(), evaluation.cast_signed());
        let (function, mut size) = (own(ctx, function)?, 0);
        let buffer = qjs::JS_WriteObject(raw, &raw mut size, function.as_raw(), writing.cast_signed());
        if buffer.is_null() {
            return Err(Error::Exception);
        }
        let bytecode = std::slice::from_raw_parts(buffer, usize::try_from(size).unwrap_or(0)).to_vec();
        qjs::js_free(raw, buffer.cast());
        Ok(bytecode)
    }
}

/// Runs a script that [`compile`] compiled.
pub(super) fn evaluate<'js>(ctx: &Ctx<'js>, bytecode: &[u8]) -> Result<Value<'js>> {
    let (raw, flags) = (ctx.as_raw().as_ptr(), qjs::JS_READ_OBJ_BYTECODE.cast_signed());
    // SAFETY: QuickJS trusts bytecode. Ours was written by this very binary, and has at most been through the user's
    // own cache, under a checksum. `JS_EvalFunction` consumes the function.
    unsafe {
        let function = qjs::JS_ReadObject(raw, bytecode.as_ptr(), bytecode.len() as _, flags);
        if qjs::JS_IsException(function) {
            Err(Error::Exception)
        } else {
            own(ctx, qjs::JS_EvalFunction(raw, function))
        }
    }
}

/// Values that several realms are given. They keep their runtime's memory, so they must go before it does.
pub(super) struct Shared {
    runtime: *mut qjs::JSRuntime,
    values: Vec<qjs::JSValue>,
}

impl Shared {
    pub fn new<'js>(ctx: &Ctx<'js>, values: impl IntoIterator<Item = Result<Value<'js>>>) -> Result<Self> {
        let raw = ctx.as_raw().as_ptr();
        // SAFETY: the context is live.
        let mut shared = Self { runtime: unsafe { qjs::JS_GetRuntime(raw) }, values: Vec::new() };
        for value in values {
            // SAFETY: the value is live, and the new reference is released on drop.
            shared.values.push(unsafe { qjs::JS_DupValue(raw, value?.as_raw()) });
        }
        Ok(shared)
    }

    /// The first value, for a context of the same runtime.
    pub fn first<'js>(&self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        // SAFETY: the value is live, and the result owns the new reference.
        unsafe { own(ctx, qjs::JS_DupValue(ctx.as_raw().as_ptr(), self.values[0])) }
    }

    /// A new array of all the values, in a context of the same runtime.
    fn array<'js>(&self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        let (raw, count) = (ctx.as_raw().as_ptr(), i32::try_from(self.values.len()).map_err(|_| Error::Allocation)?);
        // SAFETY: the values are live, and `JS_NewArrayFrom` consumes one new reference to each.
        unsafe {
            for value in &self.values {
                qjs::JS_DupValue(raw, *value);
            }
            own(ctx, qjs::JS_NewArrayFrom(raw, count, self.values.as_ptr()))
        }
    }
}

/// Calls a function. Each argument is a first value, or where it says so a list: a new array of all the values if
/// `wants_lists`, and otherwise `null`.
pub(super) fn call<'js>(
    ctx: &Ctx<'js>,
    function: &Shared,
    arguments: &[(Shared, bool)],
    wants_lists: bool,
) -> Result<Value<'js>> {
    let (mut values, mut arrays) = (Vec::with_capacity(arguments.len()), Vec::new());
    for (shared, is_list) in arguments {
        values.push(match (is_list, wants_lists) {
            (true, true) => arrays.push_mut(shared.array(ctx)?).as_raw(),
            (true, false) => qjs::JS_NULL,
            (false, _) => shared.values[0],
        });
    }
    let (raw, count) = (ctx.as_raw().as_ptr(), i32::try_from(values.len()).map_err(|_| Error::Allocation)?);
    // SAFETY: every value outlives the call, which only borrows them.
    unsafe { own(ctx, qjs::JS_Call(raw, function.values[0], qjs::JS_UNDEFINED, count, values.as_mut_ptr())) }
}

impl Drop for Shared {
    fn drop(&mut self) {
        for value in &self.values {
            // SAFETY: we hold this reference, and the runtime is still there.
            unsafe { qjs::JS_FreeValueRT(self.runtime, *value) };
        }
    }
}
