"""What is made from an arm's socket: the hollow forearm, and what a hand or a hook needs on it."""
