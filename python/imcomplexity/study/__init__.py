"""Collecting votes on a web page, after Betke (2021), section 5."""
