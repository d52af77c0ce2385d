"""The workbench in a browser. It fills forms and shows folders; commands do all the work."""
