//! Files that tieout writes for people and for ERPs.
