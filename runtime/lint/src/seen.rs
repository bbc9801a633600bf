//! A set of hashes that takes little more than their own bytes.

const SHARD_BITS: u32 = 12;

/// The keys that a run has met, which are all that grows with its input.
///
/// A `HashSet` would take up to three times the room while it doubles. Hashes spread evenly, so their first bits can
/// choose a sorted list that stays short.
pub struct Seen(Vec<Vec<u64>>);

impl Default for Seen {
    fn default() -> Self {
        Self(vec![Vec::new(); 1 << SHARD_BITS])
    }
}

impl Seen {
    pub fn contains(&self, hash: u64) -> bool {
        self.0[shard(hash)].binary_search(&hash).is_ok()
    }

    /// Adds a hash, and tells whether it is new.
    pub fn insert(&mut self, hash: u64) -> bool {
        let shard = &mut self.0[shard(hash)];
        let Err(at) = shard.binary_search(&hash) else { return false };
        if shard.len() == shard.capacity() {
            shard.reserve_exact(shard.len() / 8 + 4);
        }
        shard.insert(at, hash);
        true
    }
}

fn shard(hash: u64) -> usize {
    (hash >> (u64::BITS - SHARD_BITS)) as usize
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn it_is_a_set(hashes in prop::collection::vec(prop_oneof![0..40_u64, any::<u64>(), Just(u64::MAX)], 0..99)) {
            let (mut seen, mut set) = (Seen::default(), HashSet::new());
            for hash in hashes {
                prop_assert_eq!(seen.contains(hash), set.contains(&hash));
                prop_assert_eq!(seen.insert(hash), set.insert(hash));
            }
        }
    }
}
