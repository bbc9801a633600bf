//! The memory of one QuickJS runtime.
//!
//! A hook's realms would take a thousand page faults, so small blocks come from a region that asks for huge pages.
//! Large blocks, and all once the region is full, come from the system.
#![expect(unsafe_code, reason = "allocators deal in raw pointers")]

use std::alloc::{self, Layout};
use std::ptr::{self, NonNull};

use memmap2::MmapMut;
use rlsf::Tlsf;

const HUGE_PAGE: usize = 2 * 1024 * 1024;
const REGION_BYTES: usize = 8 * HUGE_PAGE;
const LARGEST_SMALL: usize = 64 * 1024;
/// Each block follows its size.
const HEADER: usize = size_of::<u64>();

pub(super) struct Pool {
    small: Box<Tlsf<'static, u32, u16, 20, 16>>,
    region: MmapMut,
}

fn layout(size: usize) -> Option<Layout> {
    Layout::from_size_align(size.checked_add(HEADER)?, HEADER).ok()
}

/// Writes the header of new memory, and returns the block behind it. Null stays null.
///
/// # Safety
/// `start` must be null or have the [`layout`] of `size`.
unsafe fn label(start: *mut u8, size: usize) -> *mut u8 {
    // SAFETY: the caller's promise.
    NonNull::new(start).map_or(start, |start| unsafe {
        start.cast::<usize>().write(size);
        start.add(HEADER).as_ptr()
    })
}

impl Pool {
    pub fn new() -> Option<Self> {
        let mut region = MmapMut::map_anon(REGION_BYTES + 2 * HUGE_PAGE).ok()?;
        let skipped = region.as_ptr().align_offset(HUGE_PAGE);
        // The allocator marks the end of what it is given, which must not cost a huge page of its own.
        #[cfg(target_os = "linux")]
        region.advise_range(memmap2::Advice::HugePage, skipped, REGION_BYTES).ok();
        let usable = NonNull::from(&mut region[skipped..]);
        let mut small = Box::new(Tlsf::new());
        // SAFETY: the region is used for nothing else, and lasts as long as its allocator.
        unsafe { small.insert_free_block_ptr(usable) }?;
        Some(Self { small, region })
    }

    /// A block of this size, or null.
    pub fn take(&mut self, size: usize) -> *mut u8 {
        let Some(layout) = layout(size) else { return ptr::null_mut() };
        let small = if size <= LARGEST_SMALL { self.small.allocate(layout) } else { None };
        // SAFETY: the layout is not empty, and the memory has it.
        unsafe { label(small.map_or_else(|| alloc::alloc(layout), NonNull::as_ptr), size) }
    }

    /// # Safety
    /// `block` must be a live block of some pool, or null.
    pub unsafe fn size(block: *mut u8) -> usize {
        // SAFETY: the caller's promise.
        NonNull::new(block).map_or(0, |block| unsafe { block.sub(HEADER).cast().read() })
    }

    /// # Safety
    /// `block` must be a live block of this pool, or null.
    pub unsafe fn give_back(&mut self, block: *mut u8) {
        // SAFETY: the caller's promise, and where a block lies tells who gave it.
        unsafe {
            let (Some(block), Some(layout)) = (NonNull::new(block), layout(Self::size(block))) else { return };
            if self.is_small(block.as_ptr()) {
                self.small.deallocate(block.sub(HEADER), HEADER);
            } else {
                alloc::dealloc(block.sub(HEADER).as_ptr(), layout);
            }
        }
    }

    /// A block of this size with the old one's content, or null with the old one untouched.
    ///
    /// # Safety
    /// `block` must be a live block of this pool, or null.
    pub unsafe fn resize(&mut self, block: *mut u8, size: usize) -> *mut u8 {
        // SAFETY: the caller's promise, and the copy fits into both blocks.
        unsafe {
            let old_size = Self::size(block);
            let (Some(old), Some(new)) = (layout(old_size), layout(size)) else { return ptr::null_mut() };
            if old_size > LARGEST_SMALL {
                return label(alloc::realloc(block.sub(HEADER), old, new.size()), size);
            }
            let moved = self.take(size);
            if !moved.is_null() && !block.is_null() {
                moved.copy_from_nonoverlapping(block, old_size.min(size));
                self.give_back(block);
            }
            moved
        }
    }

    fn is_small(&self, block: *mut u8) -> bool {
        self.region.as_ptr_range().contains(&block.cast_const())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 32, ..ProptestConfig::default() })]

        #[test]
        fn blocks_keep_their_content(steps in prop::collection::vec((0u8..8, 0..2 * LARGEST_SMALL), 100), is_full: bool) {
            let (mut pool, mut blocks) = (Pool::new().unwrap(), [ptr::null_mut(); 8]);
            let fillers = if is_full { (REGION_BYTES + 2 * HUGE_PAGE) / LARGEST_SMALL } else { 0 };
            let fillers: Vec<_> = (0..fillers).map(|_| pool.take(LARGEST_SMALL)).collect();
            // SAFETY: each block is live, and is used within its size.
            unsafe {
                for (mark, size) in steps {
                    let block = &mut blocks[usize::from(mark)];
                    let kept = Pool::size(*block).min(size);
                    *block = pool.resize(*block, size);
                    prop_assert_eq!(Pool::size(*block), size);
                    prop_assert!(std::slice::from_raw_parts(*block, kept) == vec![mark; kept]);
                    block.write_bytes(mark, size);
                }
                blocks.into_iter().chain(fillers).for_each(|block| pool.give_back(block));
            }
        }
    }
}
