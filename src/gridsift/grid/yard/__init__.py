"""One voltage level's structure: its busbars, its cells, their roles and its features."""
