//! Internal to Backseat: runnable Markdown.
