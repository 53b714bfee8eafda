"""What the text round a manuscript's displays says: its environments, and the facts in force at each step."""
