//! Keys whose issuers gave them a shape of their own.

use std::ops::Range;

use memchr::memmem;

/// How a key begins, the least number of characters that follow, and which those may be besides letters and digits.
#[rustfmt::skip]
const SHAPES: &[(&str, usize, &str)] = &[
    ("AKIA", 16, ""), ("ASIA", 16, ""), ("AIza", 35, "_-"), ("GOCSPX-", 24, "_-"), ("ya29.", 40, "_-"),
    ("ghp_", 36, ""), ("gho_", 36, ""), ("ghu_", 36, ""), ("ghs_", 36, ""), ("ghr_", 36, ""),
    ("github_pat_", 60, "_"), ("glpat-", 20, "_-"), ("gsk_", 48, ""),
    ("xoxa-", 20, "-"), ("xoxb-", 20, "-"), ("xoxp-", 20, "-"), ("xoxr-", 20, "-"), ("xoxs-", 20, "-"),
    ("xapp-", 40, "-"), ("xai-", 60, ""),
    ("sk_live_", 20, ""), ("rk_live_", 20, ""), ("whsec_", 32, ""), ("shpat_", 32, ""), ("SG.", 64, "_-."),
    ("sk-ant-", 40, "_-"), ("sk-proj-", 40, "_-"), ("sk-svcacct-", 40, "_-"), ("sk-or-v1-", 40, ""), ("sk-", 32, ""),
    ("npm_", 36, ""), ("hf_", 34, ""), ("pypi-AgE", 50, "_-"), ("dop_v1_", 64, ""), ("dckr_pat_", 27, "_-"),
];

/// For each byte, a bit for each byte that follows it at the start of some key.
const BEGINS: [u128; 256] = {
    let (mut begins, mut at) = ([0; 256], 0);
    while at < SHAPES.len() {
        let prefix = SHAPES[at].0.as_bytes();
        begins[prefix[0] as usize] |= 1 << prefix[1];
        at += 1;
    }
    begins
};

/// Where a text holds such keys, or private keys.
pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let (bytes, mut places, mut end) = (text.as_bytes(), private_keys(text), 0);
    for (at, pair) in bytes.windows(2).enumerate() {
        let may_begin = BEGINS[usize::from(pair[0])] >> (pair[1] % 128) & 1 == 1;
        if may_begin && at >= end && begins_word(bytes, at) {
            end = at + key_length(&bytes[at..]);
            places.extend((end > at).then_some(at..end));
        }
    }
    places
}

/// A word also begins after an escape, such as `\n` or `%3D`.
fn begins_word(bytes: &[u8], at: usize) -> bool {
    match bytes[..at] {
        [] | [.., b'\\', _] | [.., b'%', _, _] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}

/// The length of the key that these bytes begin with, or 0.
fn key_length(bytes: &[u8]) -> usize {
    let of_shape = |&(prefix, least, others): &(&str, usize, &str)| {
        let rest = bytes.strip_prefix(prefix.as_bytes())?;
        let body = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || others.as_bytes().contains(byte));
        Some(prefix.len() + body.count()).filter(|length| *length >= prefix.len() + least)
    };
    SHAPES.iter().filter(|(prefix, ..)| prefix.as_bytes().get(2) == bytes.get(2)).find_map(of_shape).unwrap_or(0)
}

/// Where a text holds private keys in PEM form: from `BEGIN` to `END`, or as far as the key's lines go if it is cut off.
pub(crate) fn private_keys(text: &str) -> Vec<Range<usize>> {
    const BEGIN: &str = "-----BEGIN ";
    const DASHES: &str = "-----";
    /// More than the longest key takes.
    const MOST_BYTES: usize = 20_000;
    let mut places: Vec<Range<usize>> = Vec::new();
    for start in memmem::find_iter(text.as_bytes(), BEGIN) {
        let rest = &text[start + BEGIN.len()..text.floor_char_boundary(start + MOST_BYTES)];
        let Some((label, body)) = rest.split_once(DASHES).filter(|(label, _)| label.contains("PRIVATE KEY")) else {
            continue;
        };
        let is_key_text = |c: char| c.is_ascii_alphanumeric() || "+/=\\\r\n".contains(c);
        let end = format!("END {label}{DASHES}");
        let length = match body.split_once(DASHES) {
            Some((key, after)) if after.starts_with(&end) => key.len() + DASHES.len() + end.len(),
            _ => body
                .trim_start()
                .find(|c| !is_key_text(c))
                .map_or(body.len(), |at| body.len() - body.trim_start().len() + at),
        };
        places.push(start..start + BEGIN.len() + label.len() + DASHES.len() + length);
    }
    places
}
