"""Judges values by the rules of `keep`. The job decides what follows from a verdict."""
