"""Translates inline PTX to C++, as the PTX ISA defines it. What it does not know, it refuses."""
