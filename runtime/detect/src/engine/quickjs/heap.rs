//! QuickJS's allocator, which enforces the heap limit and helps with the time limit.
//!
//! QuickJS polls for an interrupt by counting bytecode steps, so a loop around a slow built-in can go on for seconds.
//! Such built-ins allocate in proportion to their work, and refusing them ends it.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use rquickjs::allocator::{Allocator, RustAllocator};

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
    /// Counts a block that [`RustAllocator`] just returned in place of `freed` bytes.
    fn count(&self, block: *mut u8, freed: usize) -> *mut u8 {
        if !block.is_null() {
            // SAFETY: the block is live, and that allocator's.
            self.0.used.set(self.0.used.get() - freed + unsafe { RustAllocator::usable_size(block) });
        }
        block
    }
}

#[expect(unsafe_code, reason = "allocators deal in raw pointers")]
// SAFETY: every block comes from `RustAllocator` and goes back to it; a refusal is a null pointer.
unsafe impl Allocator for Heap {
    fn alloc(&mut self, size: usize) -> *mut u8 {
        if self.0.allows(size, 0) { self.count(RustAllocator.alloc(size), 0) } else { std::ptr::null_mut() }
    }

    fn calloc(&mut self, count: usize, size: usize) -> *mut u8 {
        let allowed = self.0.allows(count.saturating_mul(size), 0);
        if allowed { self.count(RustAllocator.calloc(count, size), 0) } else { std::ptr::null_mut() }
    }

    unsafe fn dealloc(&mut self, block: *mut u8) {
        // SAFETY: the caller passes a live block of ours.
        unsafe {
            self.0.used.set(self.0.used.get() - RustAllocator::usable_size(block));
            RustAllocator.dealloc(block);
        }
    }

    unsafe fn realloc(&mut self, block: *mut u8, size: usize) -> *mut u8 {
        if block.is_null() {
            return self.alloc(size);
        }
        // SAFETY: the caller passes a live block of ours.
        unsafe {
            let freed = RustAllocator::usable_size(block);
            let allowed = size <= freed || self.0.allows(size, freed);
            if allowed { self.count(RustAllocator.realloc(block, size), freed) } else { std::ptr::null_mut() }
        }
    }

    unsafe fn usable_size(block: *mut u8) -> usize {
        // SAFETY: the caller passes a live block of ours.
        unsafe { RustAllocator::usable_size(block) }
    }
}
