"""Scores of annotation against gold trees."""

from pathlib import Path

ATTACHMENT_METRIC = str(Path(__file__).with_name("attachment_scores.py"))
"""The path that `evaluate.load` takes."""
