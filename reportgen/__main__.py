"""Run the command as `python -m reportgen`."""

from reportgen.cli import program

if __name__ == "__main__":
    program()
