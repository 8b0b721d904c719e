//! Bytes to records, with their source positions and proofs.
