"""An open case: edits, undo, versions, recovery, saving and export. It has no UI code."""
