//! Made-up companies with planted faults and an answer key.
