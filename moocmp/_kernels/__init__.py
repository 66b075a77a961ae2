"""Compiled kernels. They minimize, trust their inputs, run on one thread and release the GIL."""
