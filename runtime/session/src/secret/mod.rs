//! Finding secrets by their value, wherever they turn up.
//!
//! Keys of well-known issuers are known by their shape. Other values are known once a secret principle has flagged
//! them, and are remembered only as salted hashes.

mod issued;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub(crate) use self::issued::private_keys;

/// What stands in place of a secret.
pub const MASK: &str = "[masked]";

/// A shorter value has twins everywhere.
const LEAST_BYTES: usize = 4;
/// Values are sorted into this many buckets by their first bytes, so that a text is hashed only where one may begin.
const BUCKETS: usize = 4096;

/// The secrets of one session. It holds no value, so it may be stored.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Masker {
    salt: u64,
    /// Each value's bucket, length and hash.
    values: BTreeSet<(u16, u32, u64)>,
    /// A bit for each bucket that is in use. Empty while there are no values.
    used: Vec<u64>,
}

impl Masker {
    /// Remembers a value, and tells whether it is new.
    pub fn learn(&mut self, value: &str) -> bool {
        let is_issued = issued::find(value).first() == Some(&(0..value.len()));
        let Some(length) = u32::try_from(value.len()).ok().filter(|_| value.len() >= LEAST_BYTES && !is_issued) else {
            return false;
        };
        if self.values.is_empty() {
            (self.salt, self.used) = (RandomState::new().hash_one(0), vec![0; BUCKETS / 64]);
        }
        let bucket = self.bucket(value.as_bytes());
        self.used[usize::from(bucket / 64)] |= 1 << (bucket % 64);
        self.values.insert((bucket, length, self.hash(value.as_bytes())))
    }

    /// Whether a text holds a secret.
    pub fn finds(&self, text: &str) -> bool {
        !self.places(text).is_empty()
    }

    /// The text with [`MASK`] in place of each secret.
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.replace(text, false)
    }

    /// The same, but with as many lines as before.
    pub fn mask_lines<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.replace(text, true)
    }

    fn replace<'a>(&self, text: &'a str, keeps_lines: bool) -> Cow<'a, str> {
        let mut places = self.places(text);
        if places.is_empty() {
            return text.into();
        }
        places.sort_by_key(|place| place.start);
        let (mut masked, mut done) = (String::new(), 0);
        for place in places {
            if place.start >= done {
                masked.extend([&text[done..place.start], MASK]);
            }
            if keeps_lines {
                let lines = text.get(done.max(place.start)..place.end).unwrap_or_default().matches('\n');
                masked.extend(lines.flat_map(|newline| [newline, MASK]));
            }
            done = done.max(place.end);
        }
        (masked + &text[done..]).into()
    }

    fn places(&self, text: &str) -> Vec<Range<usize>> {
        let mut places = issued::find(text);
        if self.values.is_empty() {
            return places;
        }
        let bytes = text.as_bytes();
        for (start, first) in bytes.windows(LEAST_BYTES).enumerate() {
            let bucket = self.bucket(first);
            if self.used.get(usize::from(bucket / 64)).is_none_or(|bits| bits & (1 << (bucket % 64)) == 0) {
                continue;
            }
            // Values that begin alike are hashed once for each length.
            let mut least = 0;
            while let Some(&(_, length, _)) = self.values.range((bucket, least, 0)..(bucket + 1, 0, 0)).next() {
                let place = start..start + length as usize;
                let is_known = |value: &str| self.values.contains(&(bucket, length, self.hash(value.as_bytes())));
                if text.get(place.clone()).is_some_and(is_known) {
                    places.push(place);
                }
                least = length + 1;
            }
        }
        places
    }

    fn bucket(&self, bytes: &[u8]) -> u16 {
        let first = u64::from(u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]));
        let mixed = (first ^ self.salt).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        u16::try_from(mixed >> (u64::BITS - BUCKETS.ilog2())).unwrap_or_default()
    }

    fn hash(&self, value: &[u8]) -> u64 {
        let digest = Sha256::new().chain_update(self.salt.to_le_bytes()).chain_update(value).finalize();
        u64::from_le_bytes(std::array::from_fn(|at| digest[at]))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn keys_are_masked_by_their_shape() {
        let key = format!("ghp_{}", "a1B2".repeat(9));
        let masker = Masker::default();
        assert_eq!(masker.mask(&format!("Bearer {key}\" x\\n{key}")), "Bearer [masked]\" x\\n[masked]");
        for plain in ["task-of-the-day-with-a-very-long-name-for-a-branch", "ghp_short", "npm_config_registry"] {
            assert_eq!(masker.mask(plain), plain);
        }
        let pem = "a\n-----BEGIN RSA PRIVATE KEY-----\nMIIEow+/=\nabc\n-----END RSA PRIVATE KEY-----\nb";
        assert_eq!(masker.mask(pem), "a\n[masked]\nb");
    }

    #[test]
    fn what_is_stored_holds_no_value() {
        let mut masker = Masker::default();
        assert!(masker.learn("tr0ub4dor&3") && !masker.learn("tr0ub4dor&3"));
        let stored = postcard::to_stdvec(&masker).unwrap();
        assert!(!String::from_utf8_lossy(&stored).contains("tr0u"));
        let masker: Masker = postcard::from_bytes(&stored).unwrap();
        assert_eq!(masker.mask("mysql -ptr0ub4dor&3 tr0ub4dor"), "mysql -p[masked] tr0ub4dor");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_value_is_left(values in prop::collection::vec("[xyé]{4,7}", 1..4), text in "[xyé ]{0,60}") {
            let mut masker = Masker::default();
            for value in &values {
                masker.learn(value);
            }
            let left = masker.mask(&text);
            prop_assert!(values.iter().all(|value| !left.contains(value)));
            prop_assert_eq!(left == text, values.iter().all(|value| !text.contains(value)));
        }
    }
}
