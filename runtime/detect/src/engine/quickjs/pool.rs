//! The memory of one QuickJS runtime, which can be saved and put back as a whole.
//!
//! Blocks are cut one after another from a region, so that all of them lie in one stretch that a copy takes
//! microseconds for. A freed block waits for the next request of its class of sizes. Large blocks, and all once the
//! region is full, come from the system.
#![expect(unsafe_code, reason = "allocators deal in raw pointers")]

use std::alloc::{self, Layout};
use std::collections::HashSet;
use std::ptr::{self, NonNull};

use memmap2::{MmapMut, MmapRaw};

const REGION_BYTES: usize = 16 * 1024 * 1024;
/// With its header.
const LARGEST_IN_REGION: usize = 1024 * 1024;
/// Each block follows its size. In a freed block, the place of the next freed one stands there.
const HEADER: usize = size_of::<u64>();
const CLASSES: usize = class_of(LARGEST_IN_REGION).0 + 1;
/// Ends a list of freed blocks.
const NONE: usize = usize::MAX;

pub(super) struct Pool {
    /// The start of `_mapping`.
    region: *mut u8,
    books: Books,
    /// The live blocks that came from the system.
    outside: HashSet<*mut u8>,
    _mapping: MmapRaw,
}

/// Places are offsets in the region.
#[derive(Clone)]
struct Books {
    /// Where the part that was never given out begins.
    top: usize,
    /// The sizes of all live blocks together.
    used: usize,
    /// For each class, the first freed block.
    freed: [usize; CLASSES],
}

/// All that a pool held at one moment.
pub(super) struct Image {
    bytes: Vec<u8>,
    books: Books,
}

impl Image {
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// As [`Pool::used`].
    pub fn used(&self) -> usize {
        self.books.used
    }
}

/// The class for so many bytes, and how many its blocks have: multiples of 16 up to 512, and from there on 16 classes
/// to each doubling.
const fn class_of(bytes: usize) -> (usize, usize) {
    let doublings = ((bytes - 1) | 256).ilog2() as usize - 8;
    let steps = bytes.div_ceil(16 << doublings);
    (16 * doublings + steps, steps * (16 << doublings))
}

fn layout(size: usize) -> Option<Layout> {
    Layout::from_size_align(size.checked_add(HEADER)?, HEADER).ok()
}

impl Pool {
    pub fn new() -> Option<Self> {
        let mapping = MmapRaw::from(MmapMut::map_anon(REGION_BYTES).ok()?);
        // Every realm fills this much, and one call for all of its pages costs less than a fault for each.
        #[cfg(target_os = "linux")]
        mapping.advise_range(memmap2::Advice::PopulateWrite, 0, 384 * 1024).ok();
        let books = Books { top: 0, used: 0, freed: [NONE; CLASSES] };
        Some(Self { region: mapping.as_mut_ptr(), books, outside: HashSet::new(), _mapping: mapping })
    }

    /// The sizes of all live blocks together.
    pub fn used(&self) -> usize {
        self.books.used
    }

    /// A block of this size, or null.
    pub fn take(&mut self, size: usize) -> *mut u8 {
        let Some(layout) = layout(size) else { return ptr::null_mut() };
        let inside = self.cut(layout.size());
        // SAFETY: the layout is not empty, and the memory has it.
        unsafe {
            let Some(start) = NonNull::new(inside.unwrap_or_else(|| alloc::alloc(layout))) else {
                return ptr::null_mut();
            };
            start.cast::<usize>().write(size);
            let block = start.add(HEADER).as_ptr();
            if inside.is_none() {
                self.outside.insert(block);
            }
            self.books.used += size;
            block
        }
    }

    /// So many bytes of the region, if it has them.
    fn cut(&mut self, bytes: usize) -> Option<*mut u8> {
        if bytes > LARGEST_IN_REGION {
            return None;
        }
        let ((class, capacity), books) = (class_of(bytes), &mut self.books);
        if books.freed[class] != NONE {
            let start = self.region.wrapping_add(books.freed[class]);
            // SAFETY: it is a freed block of the region, whose header `give_back` wrote.
            books.freed[class] = unsafe { NonNull::new(start)?.cast().read() };
            return Some(start);
        }
        if books.top + capacity > REGION_BYTES {
            return None;
        }
        books.top += capacity;
        Some(self.region.wrapping_add(books.top - capacity))
    }

    /// # Safety
    /// `block` must be a live block of some pool, or null.
    pub unsafe fn size(block: *mut u8) -> usize {
        // SAFETY: the caller's promise.
        NonNull::new(block).map_or(0, |block| unsafe { block.sub(HEADER).cast().read() })
    }

    /// Where a block's header is, if it is in the region.
    fn place(&self, block: *mut u8) -> Option<usize> {
        block.addr().checked_sub(self.region.addr() + HEADER).filter(|place| *place < REGION_BYTES)
    }

    /// # Safety
    /// `block` must be a live block of this pool, or null.
    pub unsafe fn give_back(&mut self, block: *mut u8) {
        // SAFETY: the caller's promise, and where a block lies tells who gave it.
        unsafe {
            let size = Self::size(block);
            let (Some(live), Some(layout)) = (NonNull::new(block), layout(size)) else { return };
            self.books.used -= size;
            if let Some(place) = self.place(block) {
                let first = &mut self.books.freed[class_of(layout.size()).0];
                live.sub(HEADER).cast::<usize>().write(std::mem::replace(first, place));
            } else {
                self.outside.remove(&block);
                alloc::dealloc(live.sub(HEADER).as_ptr(), layout);
            }
        }
    }

    /// A block of this size with the old one's content, or null with the old one untouched.
    ///
    /// # Safety
    /// `block` must be a live block of this pool, or null.
    pub unsafe fn resize(&mut self, block: *mut u8, size: usize) -> *mut u8 {
        // SAFETY: the caller's promise. A block has room for every size of its class, and a copy fits into both.
        unsafe {
            let old_size = Self::size(block);
            let Some(live) = NonNull::new(block) else { return self.take(size) };
            if self.place(block).is_some()
                && size < LARGEST_IN_REGION
                && class_of(size + HEADER) == class_of(old_size + HEADER)
            {
                live.sub(HEADER).cast::<usize>().write(size);
                self.books.used = self.books.used - old_size + size;
                return block;
            }
            let moved = self.take(size);
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, old_size.min(size));
                self.give_back(block);
            }
            moved
        }
    }

    /// A copy of all live blocks, unless some came from the system.
    pub fn save(&self) -> Option<Image> {
        // SAFETY: the region is mapped memory, and nothing writes to it during this call.
        let bytes = unsafe { std::slice::from_raw_parts(self.region, self.books.top) };
        self.outside.is_empty().then(|| Image { bytes: bytes.to_vec(), books: self.books.clone() })
    }

    /// Makes the blocks of an image the live ones, with what they held then.
    ///
    /// # Safety
    /// The image must be of this pool, and no block that is live now may be used as it was before this call.
    pub unsafe fn restore(&mut self, image: &Image) {
        self.free_outside();
        // SAFETY: the bytes came from the start of the region.
        unsafe { self.region.copy_from_nonoverlapping(image.bytes.as_ptr(), image.bytes.len()) };
        self.books.clone_from(&image.books);
    }

    fn free_outside(&mut self) {
        if self.outside.is_empty() {
            return;
        }
        for block in std::mem::take(&mut self.outside) {
            // SAFETY: it was live, and its user is gone.
            unsafe { self.give_back(block) };
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.free_outside();
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn each_class_has_one_capacity_that_holds_its_sizes() {
        let mut last = (0, 0);
        for bytes in HEADER..=LARGEST_IN_REGION {
            let (class, capacity) = class_of(bytes);
            assert!(capacity >= bytes && capacity % 16 == 0 && class < CLASSES);
            assert!((class, capacity) == last || (class == last.0 + 1 && bytes > last.1), "{bytes}");
            last = (class, capacity);
        }
    }

    /// Resizes blocks that are each filled with their own number.
    fn churn(pool: &mut Pool, blocks: &mut [*mut u8; 8], steps: &[(u8, usize)]) {
        for &(mark, size) in steps {
            let block = &mut blocks[usize::from(mark)];
            // SAFETY: each block is live, and is used within its size.
            unsafe {
                let kept = Pool::size(*block).min(size);
                *block = pool.resize(*block, size);
                assert_eq!(Pool::size(*block), size);
                assert!(std::slice::from_raw_parts(*block, kept) == vec![mark; kept]);
                block.write_bytes(mark, size);
            }
        }
    }

    fn steps(largest: usize) -> impl Strategy<Value = Vec<(u8, usize)>> {
        prop::collection::vec((0u8..8, prop_oneof![0..600usize, 0..largest]), 50)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 16, ..ProptestConfig::default() })]

        #[test]
        fn blocks_keep_their_content_and_get_it_back_from_an_image(
            before in steps(5000),
            between in steps(2 * LARGEST_IN_REGION),
            after in steps(5000),
            is_filled: bool,
        ) {
            let (mut pool, mut blocks) = (Pool::new().unwrap(), [ptr::null_mut(); 8]);
            churn(&mut pool, &mut blocks, &before);
            let (image, used) = (pool.save().unwrap(), pool.used());
            if is_filled {
                for _ in 0..REGION_BYTES / 5000 {
                    pool.take(5000);
                }
                prop_assert!(pool.save().is_none());
            }
            churn(&mut pool, &mut blocks.clone(), &between);
            // SAFETY: only the blocks of the image are used from here on.
            unsafe { pool.restore(&image) };
            prop_assert_eq!(pool.used(), used);
            churn(&mut pool, &mut blocks, &after);
        }
    }
}
