//! Every accounting decision, as a pure function of the books and what people decided.
