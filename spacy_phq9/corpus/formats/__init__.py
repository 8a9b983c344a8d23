"""A reader for each kind of file. It yields `Record`s, and raises if it cannot go on."""
