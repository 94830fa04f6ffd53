"""The other parsers that the benchmarks run, and the tables that set ours beside them."""
