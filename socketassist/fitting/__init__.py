"""From a scan to a `Limb`: its pose, landmarks, bones and neighbours."""
