"""What an interlinear gloss and its labels say."""
