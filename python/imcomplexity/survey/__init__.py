"""Scoring files into a table: finding them, measuring, selecting, resuming and reporting."""
