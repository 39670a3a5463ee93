"""The functions behind the commands. Import them from `movewise` itself."""
