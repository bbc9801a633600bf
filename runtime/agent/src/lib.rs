//! Internal to Backseat: model providers, the tool loop and permissions.
