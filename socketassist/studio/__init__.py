"""The 3D workspace in the browser: a view of the workbench."""
