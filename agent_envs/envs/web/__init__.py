"""Web environments, and the page model, pruning, rendering and generated sites that they share."""
