"""Adding and removing columns one at a time, as a judge advises."""
