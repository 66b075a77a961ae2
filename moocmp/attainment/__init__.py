"""Empirical attainment functions and what derives from them."""
