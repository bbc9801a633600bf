//! Internal to Backseat: from an agent's actions to events, and from findings to advice.
