"""New columns built from a table's own: ratios, shares, conditions and conjunctions."""
