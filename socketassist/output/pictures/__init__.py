"""Pictures of limbs and sockets, drawn once for every front end."""
