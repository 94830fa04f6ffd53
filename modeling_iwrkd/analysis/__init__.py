"""Word order, morphological richness and drawn trees."""
