"""The command line, the Python API and the pytest plugin."""
