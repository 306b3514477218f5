"""Instruments' files: the fit is seen first, and then its values are attached."""
