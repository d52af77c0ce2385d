"""From a grid model to the busbar scheme of each voltage level."""
