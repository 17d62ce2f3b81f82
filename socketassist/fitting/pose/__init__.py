"""Finding a limb's joint in a scan: its units, where it is and which way it faces."""
