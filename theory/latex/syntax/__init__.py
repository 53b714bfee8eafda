"""From files to displays: tokens, macros and layout."""
