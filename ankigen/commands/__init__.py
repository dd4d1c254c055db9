"""One module for each command. None prints."""
