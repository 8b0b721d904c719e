mod coding;
mod payables;
