//! The spellings of paths, and file names that are not UTF-8.
//!
//! On Unix a name is any bytes, while we keep paths as text. So each stray byte stands as a character of its own from
//! the end of Unicode's private area, and the text leads back to the very same file.

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};

/// A stray byte stands as the character at this code point plus the byte.
const STAND_INS: u32 = 0x10_FE00;

/// An absolute path with no link in it. Unlike [`Path::canonicalize`], it has Windows' prefix `\\?\` only where it
/// must, so that it equals the path that others give, and other programs take it.
pub fn real_path(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    dunce::canonicalize(path)
}

/// A path as text, with `/` between its names.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Whether the system may take this name for another. Windows drops a final dot or space, and reads what follows a
/// colon as a stream of the file, or as a path on a drive.
pub fn is_alias(name: &std::ffi::OsStr) -> bool {
    let name = name.as_encoded_bytes();
    cfg!(windows) && (name.contains(&b':') || matches!(name.last(), Some(b'.' | b' ')))
}

/// The path that a program such as git printed as these bytes.
pub fn from_bytes(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(windows)]
    return String::from_utf8_lossy(bytes).into_owned().into();
}

/// A name as text that [`from_text`] turns back. It is for looking files up, not for showing.
pub fn to_text(name: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = std::str::from_utf8(name)
        && !has_stand_in(text)
    {
        return text.into();
    }
    let stand_in = |byte: &u8| char::from_u32(STAND_INS + u32::from(*byte));
    let mut text = String::new();
    for chunk in name.utf8_chunks() {
        for each in chunk.valid().chars() {
            if byte_of(each).is_some() {
                text.extend(each.to_string().as_bytes().iter().filter_map(stand_in));
            } else {
                text.push(each);
            }
        }
        text.extend(chunk.invalid().iter().filter_map(stand_in));
    }
    text.into()
}

/// The path that a text stands for.
pub fn from_text(text: &str) -> Cow<'_, Path> {
    if !has_stand_in(text) {
        return Path::new(text).into();
    }
    let mut bytes = Vec::new();
    for each in text.chars() {
        match byte_of(each) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(each.to_string().bytes()),
        }
    }
    from_bytes(&bytes).into()
}

fn has_stand_in(text: &str) -> bool {
    !text.is_ascii() && text.chars().any(|each| byte_of(each).is_some())
}

fn byte_of(stand_in: char) -> Option<u8> {
    u8::try_from(u32::from(stand_in).checked_sub(STAND_INS)?).ok().filter(|byte| !byte.is_ascii())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn any_name_comes_back_as_it_was() {
        for name in [&b"a/b.js"[..], "é日本".as_bytes(), b"caf\xe9.js", b"\xff\xc3", "\u{10FEE9}".as_bytes()] {
            assert_eq!(from_text(&to_text(name)).as_os_str().as_encoded_bytes(), name);
        }
        assert_eq!(to_text("é日本".as_bytes()), "é日本");
    }
}
