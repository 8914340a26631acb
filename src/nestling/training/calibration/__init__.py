"""Fitting the calibration of confidence, and the out-of-scope detector, on dev data."""
