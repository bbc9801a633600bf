//! QuickJS's allocator, which enforces the heap limit and helps with the time limit.
//!
//! QuickJS polls for an interrupt by counting bytecode steps, so a loop around a slow built-in can go on for seconds.
//! Such built-ins allocate in proportion to their work, and refusing them ends it.
//!
//! The memory is mimalloc's, whose huge pages spare a hook thousands of page faults for its realms. It is not the whole
//! program's allocator, because a hook that runs no detector would pay for those pages too.

use std::cell::Cell;
use std::ffi::c_void;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_realloc, mi_usable_size};
use rquickjs::allocator::Allocator;

use crate::engine::supervisor::Watch;

/// Blocks up to this size are still given to a run that must stop, or it could not make the error that stops it.
const SMALL: usize = 8 * 1024;
/// How far past its limit those small blocks may take a run.
const RESERVE: usize = 1024 * 1024;

pub(super) struct Usage {
    pub used: Cell<usize>,
    /// Set during a run.
    pub limit: Cell<Option<usize>>,
    /// Whether the run asked for more than its limit. It fails even if it catches the error.
    pub exhausted: Cell<bool>,
    watch: Arc<Watch>,
}

impl Usage {
    pub fn new(watch: &Arc<Watch>) -> Rc<Self> {
        let watch = Arc::clone(watch);
        Rc::new(Self { used: Cell::new(0), limit: Cell::new(None), exhausted: Cell::new(false), watch })
    }

    pub fn must_stop(&self) -> bool {
        self.exhausted.get() || self.watch.expired.load(Ordering::Relaxed)
    }

    fn allows(&self, size: usize, freed: usize) -> bool {
        let Some(limit) = self.limit.get() else { return true };
        let total = (self.used.get() - freed).saturating_add(size);
        if total > limit {
            self.exhausted.set(true);
        }
        !self.must_stop() || (size <= SMALL && total <= limit + RESERVE)
    }
}

pub(super) struct Heap(pub Rc<Usage>);

#[expect(unsafe_code, reason = "allocators deal in raw pointers")]
impl Heap {
    /// Takes a block of `size` bytes in place of `freed` ones, if the run may have it, and counts it.
    fn take(&self, size: usize, freed: usize, allocate: impl FnOnce() -> *mut c_void) -> *mut u8 {
        let block = if size <= freed || self.0.allows(size, freed) { allocate() } else { std::ptr::null_mut() };
        if !block.is_null() {
            // SAFETY: mimalloc has just returned the block.
            self.0.used.set(self.0.used.get() - freed + unsafe { mi_usable_size(block) });
        }
        block.cast()
    }
}

#[expect(unsafe_code, reason = "allocators deal in raw pointers")]
// SAFETY: every block comes from mimalloc and goes back to it; a refusal is a null pointer.
unsafe impl Allocator for Heap {
    fn alloc(&mut self, size: usize) -> *mut u8 {
        // SAFETY: any size may be asked for.
        self.take(size, 0, || unsafe { mi_malloc(size) })
    }

    fn calloc(&mut self, count: usize, size: usize) -> *mut u8 {
        // SAFETY: any size may be asked for.
        self.take(count.saturating_mul(size), 0, || unsafe { mi_calloc(count, size) })
    }

    unsafe fn dealloc(&mut self, block: *mut u8) {
        // SAFETY: the caller passes a live block of ours.
        unsafe {
            self.0.used.set(self.0.used.get() - Self::usable_size(block));
            mi_free(block.cast());
        }
    }

    unsafe fn realloc(&mut self, block: *mut u8, size: usize) -> *mut u8 {
        // SAFETY: the caller passes a live block of ours, or null, which has no size.
        unsafe { self.take(size, Self::usable_size(block), || mi_realloc(block.cast(), size)) }
    }

    unsafe fn usable_size(block: *mut u8) -> usize {
        // SAFETY: the caller passes a live block of ours, or null.
        unsafe { mi_usable_size(block.cast()) }
    }
}
