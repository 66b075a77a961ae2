"""Quality indicators of fronts and of pairs of fronts."""
