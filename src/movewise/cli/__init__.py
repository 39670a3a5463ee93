"""The `movewise` command. Imports are late on purpose, so that `--help` answers at once."""
