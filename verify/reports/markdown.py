"""Users' text in Markdown."""

import re


def escaped(text: str) -> str:
    return re.sub(r"[\\`*_{}\[\]<>&$#|~\n]", lambda match: f"&#{ord(match[0])};", text).replace("&#36;", r"\$")
