"""Scoring files into a table: finding them, measuring, selecting, writing, and resuming."""
