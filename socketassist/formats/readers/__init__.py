"""One reader for each kind of mesh file. Each gives `Part`s, which `load_scan` joins into a scan."""
