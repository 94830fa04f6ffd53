"""The two papers' studies as resumable grids, and their reports."""
