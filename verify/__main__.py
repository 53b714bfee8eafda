"""`python -m boundcheck.verify` is `boundcheck`."""

from .commands.cli import main

if __name__ == "__main__":
    main()
