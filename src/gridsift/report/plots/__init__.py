"""Charts of lines, bars and labels: as plain data, and as SVG."""
