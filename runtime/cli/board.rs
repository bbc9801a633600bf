//! The built-in principles, which the binary embeds.

/// The files of the built-in principles, by their paths in `detectors/`.
pub const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/built_in.rs"));

pub fn built_in_ids() -> impl Iterator<Item = &'static str> + Clone {
    backseat_config::Setup { built_in: BUILT_IN, ..Default::default() }.built_in_ids()
}
