"""`python -m movewise` is the `movewise` command."""

from movewise.cli.main import main

main()
