"""Labelled yards to learn from: a scheme's plan, made irregular, and built of switches."""
