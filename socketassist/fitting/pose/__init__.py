"""Finding a limb's pose in a scan. Start at `locate.locate`; `flags` says how far to trust it."""
