//! What `rquickjs` has no safe wrapper for: bytecode for a script that is no module, and making many objects
//! quickly.
#![expect(unsafe_code, reason = "calls into QuickJS")]

use std::ffi::{CStr, CString};

use rquickjs::{Ctx, Error, Result, Value, qjs};

/// Takes ownership of a value that QuickJS returned.
///
/// # Safety
/// `raw` must be an owned value of this context's runtime.
unsafe fn own<'js>(ctx: &Ctx<'js>, raw: qjs::JSValue) -> Result<Value<'js>> {
    // SAFETY: the caller's promise.
    let value = unsafe { Value::from_raw(ctx.clone(), raw) };
    if value.is_exception() { Err(Error::Exception) } else { Ok(value) }
}

/// Compiles a script without running it. The source is left out, so `toString` shows no function's text. Without
/// a `name`, so are the lines that a stack trace would give.
pub(super) fn compile(ctx: &Ctx<'_>, code: &str, name: Option<&CStr>) -> Result<Vec<u8>> {
    let (raw, text) = (ctx.as_raw().as_ptr(), CString::new(code)?);
    let (name, lines) = name.map_or((c"", qjs::JS_WRITE_OBJ_STRIP_DEBUG), |name| (name, 0));
    let (evaluation, writing) =
        (qjs::JS_EVAL_FLAG_COMPILE_ONLY, qjs::JS_WRITE_OBJ_BYTECODE | qjs::JS_WRITE_OBJ_STRIP_SOURCE | lines);
    // SAFETY: both strings end in a NUL, and the buffer is copied before it is freed by the context that made it.
    unsafe {
        let function = qjs::JS_Eval(raw, text.as_ptr(), code.len() as _, name.as_ptr(), evaluation.cast_signed());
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

/// An array of `{ line, text }`, with `removed: true` too if they are. Most detectors start by asking for one.
pub(super) fn lines<'js, 'a>(
    ctx: &Ctx<'js>,
    lines: impl Iterator<Item = (u32, &'a str)>,
    are_removed: bool,
) -> Result<Value<'js>> {
    let (raw, flags) = (ctx.as_raw().as_ptr(), qjs::JS_PROP_C_W_E.cast_signed());
    // SAFETY: each value is owned once, by `own` or by the call that defines it as a property. A string is copied, and
    // the keys are freed after their last use.
    unsafe {
        let keys = [c"line", c"text", c"removed"].map(|name| qjs::JS_NewAtom(raw, name.as_ptr()));
        let define = |object: &Value<'js>, key, value| {
            let is_done = key != qjs::JS_ATOM_NULL
                && !qjs::JS_IsException(value)
                && qjs::JS_DefinePropertyValue(raw, object.as_raw(), key, value, flags) >= 0;
            is_done.then_some(()).ok_or(Error::Exception)
        };
        let fill = || {
            let mut objects = Vec::with_capacity(lines.size_hint().0);
            for (line, text) in lines {
                let object = own(ctx, qjs::JS_NewObject(raw))?;
                define(&object, keys[0], Value::new_number(ctx.clone(), line.into()).as_raw())?;
                define(&object, keys[1], qjs::JS_NewStringLen(raw, text.as_ptr().cast(), text.len() as _))?;
                if are_removed {
                    define(&object, keys[2], qjs::JS_TRUE)?;
                }
                objects.push(object);
            }
            let count = i32::try_from(objects.len()).map_err(|_| Error::Allocation)?;
            let values: Vec<_> = objects.iter().map(|object| qjs::JS_DupValue(raw, object.as_raw())).collect();
            own(ctx, qjs::JS_NewArrayFrom(raw, count, values.as_ptr()))
        };
        let array = fill();
        for key in keys {
            qjs::JS_FreeAtom(raw, key);
        }
        array
    }
}
