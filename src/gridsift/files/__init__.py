"""Reading tables, and writing results safely."""
