//! Internal to Backseat: principles, their build, and the engines that run detectors.
