//! QuickJS's allocator, which enforces the heap limit and helps with the time limit.
//!
//! QuickJS polls for an interrupt by counting bytecode steps, so a loop around a slow built-in can go on for seconds.
//! Such built-ins allocate in proportion to their work, and refusing them ends it.

use std::cell::Cell;
use std::ptr::null_mut;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use rquickjs::allocator::Allocator;

use super::pool::Pool;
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

pub(super) struct Heap {
    pub usage: Rc<Usage>,
    pub pool: Pool,
}

impl Heap {
    /// Takes a block of `size` bytes in place of `freed` ones, if the run may have it, and counts it.
    fn take(&mut self, size: usize, freed: usize, allocate: impl FnOnce(&mut Pool) -> *mut u8) -> *mut u8 {
        let block = if size <= freed || self.usage.allows(size, freed) { allocate(&mut self.pool) } else { null_mut() };
        if !block.is_null() {
            self.usage.used.set(self.usage.used.get() - freed + size);
        }
        block
    }
}

#[expect(unsafe_code, reason = "allocators deal in raw pointers")]
// SAFETY: every block comes from the pool and goes back to it; a refusal is a null pointer.
unsafe impl Allocator for Heap {
    fn alloc(&mut self, size: usize) -> *mut u8 {
        self.take(size, 0, |pool| pool.take(size))
    }

    fn calloc(&mut self, count: usize, size: usize) -> *mut u8 {
        let block = self.alloc(count.saturating_mul(size));
        if !block.is_null() {
            // SAFETY: the block has this size.
            unsafe { block.write_bytes(0, count * size) };
        }
        block
    }

    unsafe fn dealloc(&mut self, block: *mut u8) {
        // SAFETY: the caller passes a live block of ours.
        unsafe {
            self.usage.used.set(self.usage.used.get() - Pool::size(block));
            self.pool.give_back(block);
        }
    }

    unsafe fn realloc(&mut self, block: *mut u8, size: usize) -> *mut u8 {
        // SAFETY: the caller passes a live block of ours, or null.
        unsafe { self.take(size, Pool::size(block), |pool| pool.resize(block, size)) }
    }

    unsafe fn usable_size(block: *mut u8) -> usize {
        // SAFETY: the caller passes a live block of ours, or null.
        unsafe { Pool::size(block) }
    }
}
