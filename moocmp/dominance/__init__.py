"""Pareto dominance between points and between sets."""
