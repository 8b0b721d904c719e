//! The one write path: load, decide, append, then act.
