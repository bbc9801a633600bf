//! Long lists of a host's names for its tools and records.

/// Names that are separated by spaces, which keeps a long list to a few lines.
pub(crate) struct Names(pub &'static str);

impl Names {
    pub fn has(&self, name: &str) -> bool {
        self.0.split(' ').any(|known| known == name)
    }
}
