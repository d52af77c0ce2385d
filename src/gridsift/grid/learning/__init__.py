"""How a recogniser learns: its sample, what it has seen, and the user's corrections."""
