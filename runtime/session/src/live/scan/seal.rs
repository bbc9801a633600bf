//! Encrypts what the store keeps.
//!
//! Any line of any file may be a secret, and a diff needs every line back, so masking would not do. The key is in the
//! user's temporary folder and never in the state folder. A backup or a bug report of the state thus holds no file's
//! content, and once the system has cleared that folder nobody can read it.

use std::io::{self, Read, Seek, Write};

use backseat_platform::{open_private, private_temp_folder};
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, MAX_TAG_LEN, NONCE_LEN, Nonce, UnboundKey};
use ring::hmac;
use ring::rand::{SecureRandom, SystemRandom};
use xxhash_rust::xxh3::xxh3_128;

/// How much longer than its content a sealed text is.
pub(super) const OVERHEAD: u64 = (MAX_TAG_LEN + NONCE_LEN) as u64;
/// The key of the cipher, and then that of the checksums.
const KEY_BYTES: usize = 64;

pub(super) struct Key {
    cipher: LessSafeKey,
    checksums: hmac::Key,
}

impl Key {
    /// The user's key, which is made if there is none.
    pub fn load() -> io::Result<Self> {
        let mut file = open_private(&private_temp_folder()?.join("store-key"))?;
        file.lock()?;
        let mut bytes = [0; KEY_BYTES];
        if file.read_exact(&mut bytes).is_err() {
            bytes = random()?;
            file.rewind()?;
            file.write_all(&bytes)?;
        }
        Self::new(&bytes)
    }

    pub fn new(bytes: &[u8; KEY_BYTES]) -> io::Result<Self> {
        let (cipher, checksums) = bytes.split_at(CHACHA20_POLY1305.key_len());
        let cipher = LessSafeKey::new(UnboundKey::new(&CHACHA20_POLY1305, cipher).map_err(failed)?);
        Ok(Self { cipher, checksums: hmac::Key::new(hmac::HMAC_SHA256, checksums) })
    }

    /// Tells this key from any other.
    pub fn id(&self) -> u64 {
        self.checksum(&[])
    }

    /// The same for the same content. Without the key, a guess at the content cannot be checked against it.
    pub fn checksum(&self, content: &[u8]) -> u64 {
        let tag = hmac::sign(&self.checksums, &xxh3_128(content).to_le_bytes());
        tag.as_ref().first_chunk().copied().map_or(0, u64::from_le_bytes)
    }

    pub fn seal(&self, mut content: Vec<u8>) -> io::Result<Vec<u8>> {
        let nonce = random()?;
        let unique = Nonce::assume_unique_for_key(nonce);
        self.cipher.seal_in_place_append_tag(unique, Aad::empty(), &mut content).map_err(failed)?;
        content.extend(nonce);
        Ok(content)
    }

    /// The content, unless it was damaged or sealed with another key.
    pub fn open(&self, mut sealed: Vec<u8>) -> Option<Vec<u8>> {
        let (text, nonce) = sealed.split_last_chunk_mut()?;
        let length = self.cipher.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::empty(), text).ok()?.len();
        sealed.truncate(length);
        Some(sealed)
    }
}

fn random<const N: usize>() -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    SystemRandom::new().fill(&mut bytes).map_err(failed)?;
    Ok(bytes)
}

fn failed(_: ring::error::Unspecified) -> io::Error {
    io::Error::other("encryption failed")
}
