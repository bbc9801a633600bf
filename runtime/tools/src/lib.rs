//! Nine coding tools for an agent, confined to a workspace.
