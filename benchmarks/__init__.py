"""Measurements that are too long for the tests. docs/speed.md says how to run them."""
