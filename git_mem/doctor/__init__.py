"""Finding what is broken, naming the remedy, and applying those that are safe."""
