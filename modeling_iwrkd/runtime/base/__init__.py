"""Errors, labels, language codes, devices and the config."""
