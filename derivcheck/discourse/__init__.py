"""Turns a document's chains into steps, each ready to be judged."""
