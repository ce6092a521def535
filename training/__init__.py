"""Measuring labelled pages and fitting the models of detection. docs/refitting.md says how."""
