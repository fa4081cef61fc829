"""Tests of the examples, checks of other runtimes, and the data that they and the benchmark use."""
