"""The commands. Each module has one function of its own name, and imports what it needs only when that is called."""

COMMANDS = (
    "check",
    "review",
    "verify",
    "show",
    "lemmas",
    "best",
    "encdec",
    "kernel",
    "figure",
    "table",
    "recheck",
)
