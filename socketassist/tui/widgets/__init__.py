"""The widgets and dialogs that the screens share."""
