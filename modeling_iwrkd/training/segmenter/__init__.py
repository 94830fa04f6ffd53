"""Learning a segmenter from treebanks."""
