"""From a `Limb` to a `Design`: depths, sizing and the prosthetist's edits."""
