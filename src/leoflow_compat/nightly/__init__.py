"""The steps of the nightly workflow."""
