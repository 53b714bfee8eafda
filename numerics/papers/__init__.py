"""The papers' constructions and measurements."""
