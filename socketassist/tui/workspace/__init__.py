"""An open case: a view of its `Workbench`, with a file for each tab."""
