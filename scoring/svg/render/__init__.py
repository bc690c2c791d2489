"""Draw an SVG as a browser would, reading nothing that it names."""
