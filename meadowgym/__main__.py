"""`python -m meadowgym` runs the command line."""

from .cli import main

main()
