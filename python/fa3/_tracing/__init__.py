"""Turns Python functions on scores and positions into the regions of an attention."""
