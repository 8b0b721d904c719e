mod payables;
