"""The one flat folder that travels with a checkpoint as its remote code."""
