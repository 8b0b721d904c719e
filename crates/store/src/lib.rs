//! The hash-chained log and the source files.
