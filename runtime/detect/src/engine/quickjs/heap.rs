//! QuickJS's allocator, which enforces the heap limit and helps with the time limit.
//!
//! QuickJS polls for an interrupt by counting bytecode steps, so a loop around a slow built-in can go on for seconds.
//! Such built-ins allocate in proportion to their work, and refusing them ends it.

use std::cell::{Cell, RefCell};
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

pub(super) struct Heap {
    pub pool: RefCell<Pool>,
    /// Set during a run.
    pub limit: Cell<Option<usize>>,
    /// Whether the run asked for more than its limit. It fails even if it catches the error.
    pub exhausted: Cell<bool>,
    watch: Arc<Watch>,
}

impl Heap {
    pub fn new(watch: &Arc<Watch>) -> Option<Rc<Self>> {
        let (pool, watch) = (RefCell::new(Pool::new()?), Arc::clone(watch));
        Some(Rc::new(Self { pool, limit: Cell::new(None), exhausted: Cell::new(false), watch }))
    }

    pub fn must_stop(&self) -> bool {
        self.exhausted.get() || self.watch.expired.load(Ordering::Relaxed)
    }

    /// Whether the run may have a block of `size` bytes in place of `freed` ones.
    fn allows(&self, size: usize, freed: usize) -> bool {
        let Some(limit) = self.limit.get().filter(|_| size > freed) else { return true };
        let total = (self.pool.borrow().used() - freed).saturating_add(size);
        if total > limit {
            self.exhausted.set(true);
        }
        !self.must_stop() || (size <= SMALL && total <= limit + RESERVE)
    }
}

/// The runtime's hold on its heap.
pub(super) struct HeapAllocator(pub Rc<Heap>);

#[expect(unsafe_code, reason = "allocators deal in raw pointers")]
// SAFETY: every block comes from the pool and goes back to it; a refusal is a null pointer.
unsafe impl Allocator for HeapAllocator {
    fn alloc(&mut self, size: usize) -> *mut u8 {
        if self.0.allows(size, 0) { self.0.pool.borrow_mut().take(size) } else { null_mut() }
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
        unsafe { self.0.pool.borrow_mut().give_back(block) }
    }

    unsafe fn realloc(&mut self, block: *mut u8, size: usize) -> *mut u8 {
        // SAFETY: the caller passes a live block of ours, or null.
        unsafe {
            if self.0.allows(size, Pool::size(block)) {
                self.0.pool.borrow_mut().resize(block, size)
            } else {
                null_mut()
            }
        }
    }

    unsafe fn usable_size(block: *mut u8) -> usize {
        // SAFETY: the caller passes a live block of ours, or null.
        unsafe { Pool::size(block) }
    }
}
