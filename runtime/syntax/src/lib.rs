//! Searching the syntax tree of a source file. Internal: its interface may change in any release.
