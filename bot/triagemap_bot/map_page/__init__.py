"""The map page: one HTML file made from a model, and the routes that serve it with live answers."""
