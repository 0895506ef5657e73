"""What runs have found: results, their causes, the support record and its history."""
