"""The files that users write, and the cases that follow from them."""
