"""Measures the figures of the docs, and writes their tables and chart."""
