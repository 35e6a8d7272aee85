"""Saves values in segments, and reads them back. The job says which segments count."""
