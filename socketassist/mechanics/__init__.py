"""The load estimate: a finite-element model of the limb in its socket."""
