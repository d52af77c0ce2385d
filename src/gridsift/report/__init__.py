"""Plain data in, HTML and SVG out, in English or Chinese."""
